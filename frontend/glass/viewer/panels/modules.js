// Time, arithmetic and memory by module.
"use strict";

const MODULE_COLUMNS = [
  ["forward_ns", { name: "forward", unit: "ns", colour: "operator" }],
  ["backward_ns", { name: "backward", unit: "ns", colour: "autograd" }],
  ["device_ns", { name: "on device", unit: "ns" }],
  ["flops", { name: "FLOPs", unit: "flops" }],
  ["traffic", { name: "traffic", unit: "bytes" }],
  ["saved", { name: "saved", unit: "bytes" }],
  ["allocated", { name: "allocated", unit: "bytes" }],
  ["parameters", { name: "parameters", unit: "bytes", colour: false }],
];

let callsOfModules;

/** The rows of the call tree that stand for a module, forward and backward. */
function moduleCalls(path) {
  callsOfModules ??= groupedBy(trace.ofKind("module"), ({ name }) => name);
  return callsOfModules.get(path) ?? [];
}

const typeOfModule = (path) => moduleCalls(path).find(({ args }) => args.type)?.args.type;

function moduleFinding() {
  const rows = trace.about.modules ?? [];
  const timeOf = (row) => (row.forward_ns ?? 0) + (row.backward_ns ?? 0);
  const parents = new Set(rows.map(({ path }) => parentPath(path)));
  const [slowest] = largestFirst(
    rows.filter(({ path }) => !parents.has(path)),
    timeOf,
  );
  if (!slowest) return null;
  const answer = say`Of the innermost modules, ${code(slowest.path)} takes longest:
    ${timeText(timeOf(slowest) / 1e3)}.`;
  return finding("What does each module cost?", answer, moduleCalls(slowest.path)[0], "Modules");
}

definePanel("lower", "Modules", {
  isWanted: () => trace.about.modules?.length > 0,

  fill(body) {
    const depths = new Map();
    const rows = trace.about.modules.map((row) => {
      let above = parentPath(row.path);
      while (above && !depths.has(above)) above = parentPath(above);
      depths.set(row.path, above ? depths.get(above) + 1 : 0);
      const name = row.path.slice(above ? above.length + 1 : 0);
      const cells = [name, ...MODULE_COLUMNS.map(([field]) => row[field] ?? 0)];
      return { cells, depth: depths.get(row.path), module: row.path };
    });
    const columns = [{ name: "module" }, ...MODULE_COLUMNS.map(([, column]) => column)];
    const note = `Each row includes those below it, over all that the trace kept. Traffic is the
      bytes that its operators must read and write, and saved is what it kept for backward.`;
    setChildren(body, foldingTable({ columns, rows }), html("p.faint", note));
  },

  draw(body) {
    if (!body.firstChild) this.fill(body);
    body.querySelector(".current")?.classList.remove("current");
    const path = cursor.event.args.module ?? "";
    const rows = [...body.querySelectorAll("[data-module]")];
    rows.findLast((row) => isWithin(path, row.dataset.module))?.classList.add("current");
  },
});
