// Sets a parsed formula as MathML, and finds the formulas of a call.
"use strict";

const SIGNS = { "-": "−", "==": "=", "<=": "≤", ">=": "≥", "*": "·" };

function mathml(tag, ...children) {
  return fill(document.createElementNS("http://www.w3.org/1998/Math/MathML", tag), [], children);
}

/** `isSmall` is for an exponent or an index, where a fraction stays on its line. */
function typeset([head, ...parts], isSmall = false) {
  const row = (...items) => mathml("mrow", items);
  const sign = (text, look = {}) => mathml("mo", look, SIGNS[text] ?? text);
  const set = (part) => typeset(part, isSmall);
  const bare = (part, small = isSmall) => typeset(part[0] === "()" ? part[1] : part, small);
  const isTall = (part) => /(^|,)(\/|sum)(,|$)/.test(part) && !isSmall;
  const fenced = (open, inside, close) => {
    const look = { stretchy: String(isTall(parts)) };
    return row(sign(open, look), inside, sign(close, look));
  };
  const commas = (items, small) => items.map((it, i) => [i > 0 && sign(","), typeset(it, small)]);
  const thinSpace = () => mathml("mspace", { width: "0.17em" });
  const [first, second] = parts;
  switch (head) {
    case "number":
      return mathml("mn", first);
    case "name":
      return mathml("mi", first);
    case "at":
      return mathml("msub", mathml("mi", first), row(commas(parts.slice(1), true)));
    case "∂": {
      const partial = (of) => row(mathml("mi", { mathvariant: "normal" }, "∂"), of);
      return mathml("mfrac", partial(mathml("mi", "L")), partial(set(first)));
    }
    case "()": // A fraction needs no brackets.
      return first[0] === "/" && !isSmall ? set(first) : fenced("(", set(first), ")");
    case "[]":
      return fenced("[", set(first), "]");
    case "negative":
      return row(sign("-", { form: "prefix" }), set(first));
    case "'":
      return mathml("msup", set(first), mathml("mi", { mathvariant: "normal" }, "T"));
    case "^":
      return mathml("msup", set(first), bare(second, true));
    case "@":
      return row(set(first), thinSpace(), set(second));
    case "call": {
      const [name, ...args] = parts;
      if (name === "sqrt") return mathml("msqrt", set(args[0]));
      if (name === "abs") return fenced("|", set(args[0]), "|");
      if (name !== "sum") return row(mathml("mi", name), fenced("(", commas(args, isSmall), ")"));
      return row(
        mathml("munder", sign("∑"), row(commas(args.slice(0, -1), true))),
        set(args.at(-1)),
      );
    }
  }
  if (head === "/" && !isSmall) return mathml("mfrac", bare(first), bare(second));
  if (head === "*" && first[0] === "number") return row(set(first), thinSpace(), set(second));
  return row(set(first), sign(head), set(second));
}

let derivatives;

/** The entry of derivatives.js that holds for a call. An in-place form shares its operator's. */
function derivativeOf({ name, args: { inputs } }) {
  if (Object.values(inputs).some((value) => value?.dtype?.startsWith("Complex"))) return undefined;
  const operator = shortName(name).replace(/_(?=\.|$)/, "");
  const holds = ([argument, value]) => String(inputs[argument] ?? "None") === value;
  return (derivatives ??= parseDerivatives(DERIVATIVES)).find(
    ({ operators, conditions }) =>
      operators.includes(operator) && Object.entries(conditions).every(holds),
  );
}

/** An entry's formulas, less what this call lacks and the gradients that it does not need. */
function formulasFor({ symbols, formulas }, inputs) {
  const isAbsent = (argument) =>
    /^(alpha|beta)$/.test(argument) ? (inputs[argument] ?? 1) === 1 : inputs[argument] === null;
  const absent = new Set(Object.keys(symbols).filter((symbol) => isAbsent(symbols[symbol])));
  const isNeeded = ([, left]) => left[0] !== "∂" || inputs[symbols[left[1][1]]]?.requires_grad;
  return formulas.filter(isNeeded).map((formula) => leavingOut(absent, formula));
}

/** What the call that recorded a node computes, and what the node does about it. */
function mathematicsOf(node) {
  const op = node.event?.enclosing("op");
  const entry = op && derivativeOf(op);
  if (!entry) return [];
  const { inputs, outputs: [result] = [] } = op.args;
  const formulas = formulasFor(entry, inputs);
  const turn = formulas.findIndex(([, left]) => /^[yY]$/.test(left[1])) + 1;
  const used = new Set(formulas.flatMap(symbolsIn));
  const inline = (text) => mathml("math", typeset(parseFormula(text)));
  const line = (formula) => mathml("math", { displaystyle: "true" }, typeset(formula));
  const bound = Object.entries(entry.symbols)
    .filter(([symbol]) => used.has(symbol))
    .sort();
  const meaning = ([symbol, argument]) => {
    const value = inputs[argument];
    const what = value?.strides ? tensorLink(value) : valueText(value);
    return say`${inline(symbol)} is ${code(argument)} ${html("span.together", "(", what, ")")}`;
  };
  // A gradient that is written for all elements at once has the result's sizes, unless a matmul made it.
  const isBroadcast = formulas.some(([, [head, target], right]) => {
    if (head !== "∂" || target[0] !== "name" || String(right).includes("@")) return false;
    return numelOf(inputs[entry.symbols[target[1]]].sizes) < numelOf(result?.sizes ?? []);
  });
  return section(
    "The derivative",
    html(
      "div.mathematics",
      html("small", "forward"),
      html("div", formulas.slice(0, turn).map(line)),
      html("small", "backward"),
      html("div", formulas.slice(turn).map(line)),
    ),
    html(
      "p.faint",
      say`${listed(bound.map(meaning))}. ${inline(used.has("G") ? "G" : "g")} is the gradient of
        the loss ${inline("L")} at the result. ${entry.remark}`,
      String(formulas).includes("[]") && " Square brackets are 1 where they hold, and else 0.",
      isBroadcast && " The gradient of what was broadcast is summed over its copies.",
    ),
  );
}
