// The numbers that the chosen event read and made. In backward: the gradient in, and those out.
"use strict";

/** [heading, [role, TENSOR]...] for what a node took, kept and passed on. */
function gradientFlow(run) {
  const node = objects.node(run.args.node);
  const arriving = ["Arrives", run.args.grads.map((tensor) => ["gradient", tensor])];
  if (node.leaf) {
    const named = ({ args }) => [
      ["leaf", args.leaf],
      ["its grad", args.grad],
    ];
    return [arriving, ["Afterwards", run.own("grad").flatMap(named)]];
  }
  const saved = node.saves.map(({ name, from }) => [name, trace.events[from].args.saved]);
  // The engine adds up all that goes to one node, and only the sum is in the trace. So then
  // the results of the node's last calls are shown too, among which is its own share.
  const edges = (other) => other.event?.args.edges.filter(Boolean) ?? [];
  let isAnySum = false;
  const onward = edges(node).map((edge) => {
    const next = objects.node(edge.node);
    const isSame = (other) => other.node === edge.node && other.input === edge.input;
    const isSum = (node.graph ?? []).flatMap(edges).filter(isSame).length > 1;
    isAnySum ||= isSum;
    const later = next.runs.find(
      (it) => it.id > run.id && it.enclosing("backward") === run.enclosing("backward"),
    );
    const name = next.leaf ? next.leaf.name : shortName(next.name);
    return [`to ${name}${isSum ? ", in all" : ""}`, later?.args.grads[edge.input]];
  });
  const results = run.own("op").map(({ name, args }) => [shortName(name), args.outputs?.[0]]);
  const working = isAnySum ? results.filter(([, result]) => result?.strides).slice(-3) : [];
  return [arriving, ["Was saved", saved], ["Works out", working], ["Goes on", onward]];
}

function valuesAround(event) {
  const named = (from, wanted = () => true) => {
    const found = [];
    forEachTensor(from, (tensor, role) => wanted(role) && found.push([role, tensor]));
    return found;
  };
  const op = event.enclosing("op") ?? (event.kind !== "node_run" && event.own("op").at(-1));
  if (event.kind !== "backward" && op) {
    const isResult = (role) => role === "result" || role === "written";
    return [
      ["In", named(op, (role) => !isResult(role))],
      ["Out", named(op, isResult)],
    ];
  }
  if (event.enclosing("node_run")) return gradientFlow(event.enclosing("node_run"));
  if (event.kind !== "backward") return [["", named(event)]];
  return [["Gradients", event.own("grad").map(({ args }) => ["of a leaf", args.grad])]];
}

definePanel("upper", "Values", {
  isWanted: hasValues,

  draw(body) {
    const picked = cursor.event.kind !== "note" && cursor.tensor?.sightingAt(cursor.now)?.tensor;
    const columns = [["Picked", picked ? [["", picked]] : []], ...valuesAround(cursor.event)]
      .map(([heading, tensors]) => [heading, tensors.slice(0, 12).map((it) => valueFigure(...it))])
      .filter(([, figures]) => figures.some(Boolean))
      .map(([heading, figures]) => html("div", heading && html("h3", heading), figures));
    setChildren(
      body,
      columns.length ? html("div.flow", columns) : nothingToShow("No value was recorded here."),
    );
  },
});
