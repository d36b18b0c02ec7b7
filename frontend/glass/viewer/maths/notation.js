// A small notation for formulas, and its parser.
//
//   a + b   a - b   a*b   a/b   a^b   f(a, b)    as usual, element by element
//   A@B   A'   A⊙B                               a matmul, a transpose, an elementwise product
//   x[i, j]   sum(i, j, term)                    an element, and a sum over indices
//   [a < b]                                      1 where it holds, and else 0
//   ∂x   g   G                                   the gradients of x, and of the result y or Y
//
// A parsed formula is a list: its head, such as "+", "call" or "name", and then its parts.
"use strict";

const BINDING_POWERS = [["="], ["==", "<=", ">=", "<", ">"], ["+", "-"], ["*", "/", "@", "⊙"]];

function parseFormula(text) {
  const tokens = text.match(/[\d.]+|\p{L}[\p{L}\d]*|[=<>]=|\S/gu);
  const takes = (token) => tokens[0] === token && tokens.shift();
  const listUntil = (closer) => {
    const items = [binary(0)];
    while (takes(",")) items.push(binary(0));
    if (!takes(closer)) throw new Error(`"${closer}" is missing in ${text}`);
    return items;
  };
  const atom = () => {
    if (takes("(")) return ["()", ...listUntil(")")];
    if (takes("[")) return ["[]", ...listUntil("]")];
    if (takes("∂")) return ["∂", atom()];
    const word = tokens.shift();
    if (/^\d/.test(word)) return ["number", word];
    if (takes("(")) return ["call", word, ...listUntil(")")];
    return takes("[") ? ["at", word, ...listUntil("]")] : ["name", word];
  };
  const factor = () => {
    if (takes("-")) return ["negative", factor()];
    const base = atom();
    if (takes("'")) return ["'", base];
    return takes("^") ? ["^", base, atom()] : base;
  };
  const binary = (power) => {
    if (power === BINDING_POWERS.length) return factor();
    let left = binary(power + 1);
    while (BINDING_POWERS[power].includes(tokens[0])) {
      left = [tokens.shift(), left, binary(power + 1)];
    }
    return left;
  };
  const formula = binary(0);
  if (tokens.length) throw new Error(`"${tokens[0]}" is out of place in ${text}`);
  return formula;
}

/** {operators, symbols, conditions, formulas, remark} for each entry of derivatives.js. */
function parseDerivatives(text) {
  const pairs = (words = "") =>
    Object.fromEntries([...words.matchAll(/(\S+)=(\S+)/g)].map((match) => match.slice(1)));
  return text
    .trim()
    .split(/\n+(?=\S)/)
    .map((entry) => {
      const [head, ...lines] = entry.split("\n").map((line) => line.trim());
      const [, names, bound, conditions] = head.match(/^([^:|]+)(?::([^|]+))?(?:\|(.+))?$/);
      const symbols = pairs(bound);
      const remark = lines.at(-1).startsWith("#") ? lines.pop().slice(2) : undefined;
      const formulas = lines.flatMap((line) => line.split(";")).map(parseFormula);
      if (formulas.flatMap(symbolsIn).includes("x")) symbols.x ??= "self";
      const operators = names.trim().split(" ");
      return { operators, symbols, conditions: pairs(conditions), formulas, remark };
    });
}

/** The symbols that a formula uses. */
function symbolsIn([head, ...parts]) {
  const own = head === "name" || head === "at" ? [parts[0]] : [];
  return [...own, ...parts.filter(Array.isArray).flatMap(symbolsIn)];
}

/** A formula without some symbols, each of which is a term of 0 or a factor of 1. */
function leavingOut(absent, formula) {
  if (!Array.isArray(formula)) return formula;
  const [head, ...parts] = formula;
  if (head === "name" || head === "at") return absent.has(parts[0]) ? null : formula;
  const kept = parts.map((part) => leavingOut(absent, part));
  if (head === "*" && String(kept[0]) === "negative,") return ["negative", kept[1]];
  if (head !== "negative" && kept.includes(null)) return kept.find(Boolean) ?? null;
  return [head, ...kept];
}
