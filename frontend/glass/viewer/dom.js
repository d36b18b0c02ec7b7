// Makes elements. Whatever comes from a trace enters the page here, as text and never as markup.
"use strict";

function fill(element, classes, children) {
  if (classes.length) element.setAttribute("class", classes.join(" "));
  for (const child of children.flat(Infinity)) {
    if (child === null || child === undefined || child === false) continue;
    if (child.constructor !== Object) {
      element.append(child);
      continue;
    }
    for (const [name, value] of Object.entries(child)) {
      if (name.startsWith("on")) element[name] = value;
      else if (name === "classes") element.classList.add(...value.filter(Boolean));
      else if (value !== undefined && value !== false) element.setAttribute(name, value);
    }
  }
  return element;
}

/** `html("td.number", {title: "bytes"}, "12")`. A plain object gives attributes and handlers. */
function html(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, children);
}

function svg(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

/** A tagged template whose values may be elements. */
function say(pieces, ...values) {
  return fill(
    new DocumentFragment(),
    [],
    pieces.map((piece, i) => [piece, values[i]]),
  );
}

const byId = (id) => document.getElementById(id);
const code = (text) => html("code", String(text));
const nothingToShow = (...text) => html("p.empty", text);

function setChildren(element, ...children) {
  element.replaceChildren(fill(new DocumentFragment(), [], children));
}

/** "a, b and c". */
function listed(items) {
  return items.map((item, i) => [i === 0 ? "" : i + 1 === items.length ? " and " : ", ", item]);
}

/** A row of buttons, of which one is chosen. */
function chooser(names, chosen, choose) {
  const button = (name) =>
    html("button", { "aria-pressed": String(name === chosen), onclick: () => choose(name) }, name);
  return html("span.chooser", names.map(button));
}

/** A heading that begins with "#" is that of a column of numbers. */
function table(headings, rows) {
  const heading = (text) => html(text.startsWith("#") ? "th.number" : "th", text.replace("#", ""));
  return html("table", html("thead", html("tr", headings.map(heading))), html("tbody", rows));
}

function legend(entries) {
  const entry = ([colour, text]) =>
    html("span", html("i", { style: `background: var(--${colour})` }), text);
  return html("span.legend", entries.map(entry));
}

function arrowhead(id) {
  const box = { id, viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8 };
  const placing = { orient: "auto", markerUnits: "userSpaceOnUse" };
  return svg("defs", svg("marker", box, placing, svg("path.head", { d: "M0 1L8 4L0 7z" })));
}

/** Empties a canvas at the screen's resolution. Its pen has `colour(name)` for the theme's. */
function penFor(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const pen = canvas.getContext("2d");
  const theme = getComputedStyle(document.documentElement);
  const colours = {};
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${theme.getPropertyValue("--sans")}`;
  pen.textBaseline = "middle";
  pen.colour = (name) => (colours[name] ??= theme.getPropertyValue(`--${name}`));
  return pen;
}

function showDialog(title, ...content) {
  const dialog = byId("dialog");
  const close = html("button", { onclick: () => dialog.close() }, "Close");
  setChildren(dialog, html("div.bar", html("b", title), close), html("div.body", content));
  dialog.onclick = (click) => {
    if (click.target === dialog) dialog.close();
  };
  if (!dialog.open) dialog.showModal();
}
