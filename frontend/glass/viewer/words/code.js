// Source code, with line numbers and a little colour.
"use strict";

const KEYWORDS = `auto bool break case catch class const constexpr continue default double else enum
  explicit false final float for if inline int namespace nullptr override private public return static
  struct switch template this throw true try using virtual void while`.split(/\s+/);
const CPP_TOKENS = new RegExp(
  String.raw`(//.*|/\*.*?\*/)|("(?:\\.|[^"\\])*")|\b(${KEYWORDS.join("|")})\b|\b(\d[\w.]*)`,
  "g",
);
const YAML_TOKENS = /(^\s*#.*)|("[^"]*")|(^[- ] [\w, ]+:)/g;

function coloured(line, tokens) {
  const pieces = [];
  let done = 0;
  for (const match of line.matchAll(tokens)) {
    const kind = ["comment", "string", "keyword", "string"][match.slice(1).findIndex(Boolean)];
    pieces.push(line.slice(done, match.index), html(`span.${kind}`, match[0]));
    done = match.index + match[0].length;
  }
  return [pieces, line.slice(done)];
}

function listing({ file, line }, [first, last]) {
  const tokens = file.endsWith(".yaml") ? YAML_TOKENS : CPP_TOKENS;
  const row = (text, i) =>
    html("div", { "data-line": first + i, classes: [first + i === line && "marked"] }, coloured(text, tokens));
  return html("div.listing", library.linesOf(file).slice(first - 1, last).map(row));
}

function showFile(place) {
  const whole = listing(place, [1, Infinity]);
  showDialog(place.file, whole);
  whole.querySelector(".marked")?.scrollIntoView({ block: "center" });
}

function excerpt(place) {
  const path = link(`${place.file}:${place.line}`, () => showFile(place));
  path.title = "Show the whole file";
  return html("figure.excerpt", html("figcaption", path), listing(place, library.extentAround(place)));
}
