// The details under an event's sentence: arguments, key arithmetic, a loop's plan, a node's edges.
"use strict";

const section = (title, ...content) => [html("h3", title), content];

function argumentRows(name, value) {
  const holdsTensors = Array.isArray(value) && value.some((item) => item?.strides);
  if (holdsTensors) return value.slice(0, 12).map((item, i) => argumentRows(`${name}[${i}]`, item));
  if (!value?.strides)
    return html("tr", html("td.faint", name), html("td.mono", { colspan: 3 }, valueText(value)));
  const notes = [
    value.device,
    value.requires_grad && "requires grad",
    value.number && "a wrapped number",
  ];
  return html(
    "tr",
    html("td.faint", name),
    html("td", tensorLink(value)),
    html(
      "td",
      html("span.mono", shapeText(value)),
      " ",
      html("small", notes.filter(Boolean).join(", ")),
    ),
    html("td.mono", listText(value.strides)),
  );
}

function argumentTable({ inputs, outputs = [] }) {
  const rows = Object.entries(inputs).map(([name, value]) => argumentRows(name, value));
  return table(
    ["", "tensor", "sizes", "strides"],
    [rows, outputs.map((value) => argumentRows("→", value))],
  );
}

/** Keys in the order in which they run. */
function keyChips(keys, classesOf = () => []) {
  const names = keys ? keys.split(", ").reverse() : [];
  return names.length
    ? names.map((key) => html("span.chip", { classes: classesOf(key) }, key))
    : "none";
}

function keyArithmetic(op, current) {
  const { from_tensors, included, excluded, keys } = op.args;
  if (keys === undefined) return [];
  const left = (current?.args.keys ?? keys).split(", ");
  const state = (key) => [key === current?.name && "current", !left.includes(key) && "spent"];
  const row = (sign, text, chips) =>
    html("tr", html("td.sign", sign), html("td.faint", text), html("td", chips));
  const rows = [
    row("", "the tensors' keys", keyChips(from_tensors)),
    row("+", "this thread adds", keyChips(included)),
    row("−", "this thread removes", keyChips(excluded)),
    row("=", "those with work to do", keyChips(keys, state)),
  ];
  return section("Dispatch keys", html("table.keys", html("tbody", rows)));
}

function planTable({ operands }) {
  const roles = { zero_dim: "0-dim input", number: "number", tensor: "input", unpromoted: "input" };
  const row = (operand) =>
    html(
      "tr",
      html("td.faint", roles[operand.role] ?? operand.role),
      html("td", operand.tensor ? tensorLink(operand.tensor) : ""),
      html("td.mono", shapeText(operand)),
      html("td.mono", listText(operand.steps ?? [])),
    );
  return section("Operands", table(["", "tensor", "sizes", "bytes per step"], operands.map(row)));
}

function nodeFacts(node) {
  const target = (next) => (next.leaf ? say`the leaf ${tensorLink(next.leaf.id)}` : nodeLink(next));
  const saved = ({ name, tensor }) => say`${code(name)} as ${tensorLink(tensor.id)}`;
  const facts = [
    node.next.length > 0 && say`Its gradients go to ${listed(node.next.slice(0, 12).map(target))}.`,
    node.saves.length > 0 && say`It saved ${listed(node.saves.slice(0, 12).map(saved))}.`,
    node.event &&
      cursor.event !== node.event &&
      eventLink(node.event, "Go to where it was recorded"),
    node.runs.length > 0 &&
      cursor.event.kind !== "node_run" &&
      eventLink(node.runs[0], "Go to where it runs"),
  ].filter(Boolean);
  return facts.length
    ? section(
        "The node",
        html(
          "ul",
          facts.map((fact) => html("li", fact)),
        ),
      )
    : [];
}

/** The modules, operators and nodes that a row of the tree holds, with no others between. */
function partsOf({ children = [] }) {
  return children.flatMap((child) =>
    child.kind === "line" ? partsOf(child) : child.dur ? child : [],
  );
}

function callsInside(event) {
  const parts = partsOf(event);
  const longest = parts.reduce((most, { dur }) => Math.max(most, dur), 0);
  const row = (part) => {
    const style = `width: ${(100 * part.dur) / longest}%; background: var(--${colourOf(part)})`;
    return html(
      "tr.pick",
      { onclick: () => select(part) },
      html("td.mono.cut", rowWords(part)[0]),
      html("td.share", html("i", { style })),
      html("td.number", timeText(part.dur)),
    );
  };
  const more =
    parts.length > 24 && html("tr", html("td.faint", `and ${grouped(parts.length - 24)} more`));
  return parts.length
    ? section("It called", html("table", html("tbody", parts.slice(0, 24).map(row), more)))
    : [];
}

function detailsFor(event) {
  const { kind, args } = event;
  if (kind === "op") {
    const recorded = event.own("node").map((node) => mathematicsOf(objects.node(node.args.node)));
    return [argumentTable(args), recorded[0], keyArithmetic(event)];
  }
  if (kind === "key" && event.enclosing("op")) return keyArithmetic(event.enclosing("op"), event);
  if (kind === "plan") return planTable(args);
  if (kind === "node" || kind === "node_run") {
    return [mathematicsOf(objects.node(args.node)), nodeFacts(objects.node(args.node))];
  }
  if (kind === "save") return mathematicsOf(objects.node(args.node));
  return kind === "line" || kind === "step" || SCOPES.has(kind) ? callsInside(event) : [];
}
