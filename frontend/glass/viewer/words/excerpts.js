// Which parts of our source go with an event.
"use strict";

const OPERATORS = /native_functions\.yaml$/;

/** The YAML entry of an operator. An in-place or out= form is a field of another's entry. */
function declarationOf(op) {
  const name = literally(op.name.replace("aten::", ""));
  if (!op.name.startsWith("aten::")) return null;
  return library.find(OPERATORS, new RegExp(`^- func: ${name}\\(|^  (inplace|out): ${name}$`, "m"));
}

function entryText(place) {
  const [first, last] = library.extentAround(place);
  return library
    .linesOf(place.file)
    .slice(first - 1, last)
    .join("\n");
}

/** The name of the entry that an operator belongs to: "add.Tensor" for "aten::add_.Tensor". */
function declaredName(op) {
  const place = declarationOf(op);
  return place && entryText(place).match(/- func: ([\w.]+)/)?.[1];
}

function descriptionOf(op) {
  const place = declarationOf(op);
  const found = place && entryText(place).match(/^ {2}doc: (?:>\n)?(.*(?:\n {4}.*)*)/m);
  return found ? found[1].split("`").map((piece, i) => (i % 2 ? code(piece) : piece)) : null;
}

/**
 * The function that is written by hand, in the folder of the operator's family: meta for a
 * structured one. Overloads share a name, and differ in their parameters' names.
 */
function implementationOf(op) {
  const place = declarationOf(op);
  if (!place) return null;
  const [, name, parameters] = entryText(place).match(/- func: (\w+)[^(]*\((.*)\) ->/);
  const named = [...parameters.matchAll(/(\w+)\S* (\w+)(?:=[^,]*)?(?:, |$)/g)];
  const parameter = ([, type, word]) =>
    `${/^(Tensor|Scalar)$/.test(type) ? `${type}[^,(){]*` : ""}\\b${word}\\b`;
  const attempts = [
    `${named.map(parameter).join("[^{;]*")}(,\\s+Output& \\w+)*\\)`,
    named.slice(0, 2).map(parameter).join("[^{;]*"),
    "",
  ];
  const family = new RegExp(`^${literally(place.file.replace(OPERATORS, ""))}\\w+\\.cpp$`);
  const listed = entryText(place).match(/^ {2}dispatch:\n.*: (\w+)/m)?.[1] ?? name;
  for (const own of [op.name.match(/::(\w+)/)[1], name, listed]) {
    for (const rest of attempts) {
      const pattern = new RegExp(`^[\\w:<][^\\n(=]*[ &:]${own}\\([^{;]*${rest}[^{;]*\\{`, "m");
      const found = library.find(family, pattern);
      if (found) return found;
    }
  }
  return null;
}

function formulaOf(op) {
  const name = op && declaredName(op);
  return (
    name && library.find(/derivatives\.yaml$/, new RegExp(`^- name: ${literally(name)}$`, "m"))
  );
}

function generated(pattern) {
  return library.find(/^generated\//, new RegExp(pattern, "m"));
}

function wrapperOf(key, op) {
  const identifier = literally(op.name.replace("aten::", "").replace(".", "_"));
  return generated(
    `^\\S.* ${key.startsWith("Autograd") ? "Autograd" : literally(key)}_${identifier}\\(`,
  );
}

function nodeExcerpts(node) {
  const own = literally(shortName(node.name));
  const type = node.leaf
    ? library.find(/AccumulateGrad\.cpp$/, /^variable_list AccumulateGrad::apply/m)
    : generated(`^struct ${own} final`);
  return [
    ["Formula", formulaOf(node.event?.enclosing("op"))],
    ["Node", type],
  ];
}

/** [title, {file, line}] for each piece, the most telling first. */
function excerptsFor(event) {
  const op = event.enclosing("op");
  const pieces = [];
  if (event.kind === "op") {
    pieces.push(
      ["Function", implementationOf(op)],
      ["Schema", declarationOf(op)],
      ["Gradient", formulaOf(op)],
    );
  } else if (event.kind === "key" && op) {
    const isImplementation =
      event.args.origin.startsWith("Composite") || /^(CPU|CUDA|Meta|Priv)/.test(event.name);
    pieces.push(["Kernel", isImplementation ? implementationOf(op) : wrapperOf(event.name, op)]);
  } else if (["node", "node_run", "save"].includes(event.kind)) {
    pieces.push(...nodeExcerpts(objects.node(event.args.node)));
  }
  pieces.push([
    event.kind === "kernel" ? "Kernel" : "Reported by",
    trace.about.sources?.[event.args.src],
  ]);
  return pieces.filter(([, place]) => place && library.files.has(place.file));
}
