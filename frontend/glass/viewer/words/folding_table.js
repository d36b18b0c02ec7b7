// A table of numbers whose rows are a tree, such as memory by module.
"use strict";

const UNIT_TEXTS = {
  bytes: byteText,
  ns: (ns) => timeText(ns / 1e3),
  count: grouped,
  flops: (flops) => metricText(flops, ""),
};
// Columns that are parts of the first number, and their colours in its bar.
const PART_COLOURS = new Map([
  ["parameters", "parameter"],
  ["gradients", "gradient"],
  ["optimizer", "state"],
  ["activations", "saved"],
  ["temporaries", "other"],
  ["other", "idle"],
]);
const MOST_ROWS_AT_FIRST = 24;

/** The rows as {row, parent, children, isOpen}. Whole levels are open, as far as they fit. */
function rowTree(rows) {
  const path = [];
  const items = rows.map((row) => {
    while (path.length && path.at(-1).row.depth >= (row.depth ?? 0)) path.pop();
    const item = { row: { depth: 0, ...row }, parent: path.at(-1), children: [], isOpen: false };
    item.parent?.children.push(item);
    path.push(item);
    return item;
  });
  let level = items.filter(({ parent }) => !parent);
  for (let shown = level.length; level.length; ) {
    const below = level.flatMap(({ children }) => children);
    if ((shown += below.length) > MOST_ROWS_AT_FIRST && level.length > 1) break;
    for (const item of level) item.isOpen = true;
    level = below;
  }
  return items;
}

/**
 * A column is {name, unit, colour}, and a row {cells, depth, event, module}. A click goes to the
 * row's event, or to the next call of its module.
 */
function foldingTable({ columns: all, rows }) {
  const colourOf = ({ name, colour }) => colour ?? PART_COLOURS.get(name.split(" ")[0]);
  const columns = all
    .map((column, i) => ({ ...column, i, text: UNIT_TEXTS[column.unit] }))
    .filter(({ i }) => i === 0 || rows.some(({ cells }) => cells[i]));
  const numbers = columns.filter(({ text }) => text);
  const stacked = numbers.filter((column) => column.colour !== false && colourOf(column));
  const parts = stacked.length > 1 ? stacked : numbers.slice(0, 1);
  const most = rows.reduce(
    (top, { cells }) =>
      Math.max(
        top,
        sum(parts, ({ i }) => cells[i]),
      ),
    0,
  );
  const bar = (cells) =>
    parts.map((part) => {
      const colour = `var(--${colourOf(part) || "operator"})`;
      return html("i", { style: `width: ${(100 * cells[part.i]) / most}%; background: ${colour}` });
    });

  const items = rowTree(rows);
  const element = html("div.folding");
  const drawRow = (item) => {
    const { cells, depth, event, module } = item.row;
    const toggle = (click) => {
      click.stopPropagation();
      item.isOpen = !item.isOpen;
      draw();
    };
    const canOpen = item.children.length > 0;
    const canGo = eventWithId(event) || moduleCalls(module).length > 0;
    const go = () => select(eventWithId(event) ?? nextAmong(moduleCalls(module)));
    const cell = ({ i, text }) =>
      text ? html("td.number", cells[i] ? text(cells[i]) : "") : html("td", String(cells[i]));
    const [own, outer] = [String(cells[0]), item.parent ? `${item.parent.row.cells[0]}.` : ""];
    const name = html(
      "div",
      { style: `padding-left: ${depth * 9}px`, "aria-expanded": canOpen && String(item.isOpen) },
      html("span.twisty", canOpen && { onclick: toggle }),
      own.startsWith(outer) ? own.slice(outer.length) : own,
    );
    return [
      html(
        "tr",
        { "data-module": module, "data-event": event, title: module },
        canGo && { classes: ["pick"], onclick: go },
        html("td.name", name, most > 0 && html("div.parts", bar(cells))),
        columns.slice(1).map(cell),
      ),
      item.isOpen && item.children.map(drawRow),
    ];
  };
  const draw = () => {
    const headings = columns.map(({ name, text }) => (text ? "#" : "") + name);
    setChildren(element, table(headings, items.filter(({ parent }) => !parent).map(drawRow)));
  };
  draw();
  return [parts.length > 1 && legend(parts.map((part) => [colourOf(part), part.name])), element];
}
