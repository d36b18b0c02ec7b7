// Source code, with line numbers and a little colour.
"use strict";

const KEYWORDS = `auto bool break case catch class const constexpr continue default double else enum
  explicit false final float for if inline int namespace nullptr override private public return
  static struct switch template this throw true try using virtual void while`.split(/\s+/);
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

function listing({ file, line }, [first, last], isNarrow) {
  const tokens = file.endsWith(".yaml") ? YAML_TOKENS : CPP_TOKENS;
  let above; // The indent of the line before.
  const row = (text, i) => {
    // A line that is aligned under a bracket has no room for that in a narrow pane.
    const own = Math.max(0, text.search(/\S/));
    const indent = isNarrow && own > above + 4 ? above + 4 : own;
    if (indent === own && text) above = own;
    const look = {
      "data-line": first + i,
      style: `--indent: ${indent}`,
      classes: [first + i === line && "marked"],
    };
    return html("div", look, coloured(text.slice(own - indent), tokens));
  };
  return html(
    "div.listing",
    library
      .linesOf(file)
      .slice(first - 1, last)
      .map(row),
  );
}

function showFile(place) {
  const whole = listing(place, [1, Infinity]);
  showDialog(place.file, whole);
  whole.querySelector(".marked")?.scrollIntoView({ block: "center" });
}

function excerpt(place) {
  const path = link(`${place.file}:${place.line}`, () => showFile(place));
  path.title = "Show the whole file";
  return html(
    "figure.excerpt",
    html("figcaption", path),
    listing(place, library.extentAround(place), true),
  );
}
