// Names for things, which take the reader to them.
"use strict";

const LAYER_COLOURS = new Map([
  ["operator", "operator"],
  ["dispatch", "dispatch"],
  ["autocast", "dispatch"],
  ["kernel", "kernel"],
  ["iterator", "kernel"],
  ["tensor", "object"],
  ["memory", "object"],
  ["counts", "object"],
  ["autograd", "autograd"],
  ["stream", "stream"],
  ["data", "stream"],
  ["distributed", "stream"],
  ["module", "module"],
]);

function colourOf(event) {
  if (event.args.failed || event.kind === "copy" || event.kind === "race") return "alarm";
  if (event.kind === "step") return "user";
  if (["sync", "batch_wait", "collective_wait"].includes(event.kind)) return "idle";
  return LAYER_COLOURS.get(event.layer) ?? "user";
}

/** The event with this id, if it lies within the trace. */
const eventWithId = (id) => trace.events[id];

function link(content, action) {
  const onclick = (click) => {
    click.stopPropagation();
    action();
  };
  return html("button.link", { onclick }, content);
}

function eventLink(event, content = code(event.name), tensor = undefined) {
  return event ? link(content, () => select(event, tensor)) : content;
}

/** The operator that made a tensor or a storage, or failing that its birth. */
function makerOf(record) {
  const birth = eventWithId(record.born);
  let maker = birth?.enclosing("op");
  // An operator that works through others, such as `empty`, is the one that a reader knows.
  for (let key = maker?.parent?.enclosing("key"); key; key = key.parent.enclosing("key")) {
    if (key.args.origin === "CompositeImplicitAutograd") break;
    maker = key.enclosing("op") ?? maker;
  }
  return maker ?? birth;
}

/** Shows a tensor in the pictures, without moving in time. */
function pickTensor(record) {
  cursor.tensor = record;
  redraw();
}

/** Takes a TENSOR, or the number of a TensorImpl. */
function tensorLink(tensor) {
  if (!tensor) return "an undefined tensor";
  const record = objects.tensor(tensor.tensor ?? tensor);
  return link(code(record.name), () => pickTensor(record));
}

function tensorPhrase(tensor) {
  return tensor ? say`${tensorLink(tensor)} (${shapeText(tensor)})` : tensorLink(tensor);
}

function storageLink(id) {
  return eventLink(eventWithId(objects.storage(id).born), code(`s${id}`));
}

function nodeLink(node) {
  return eventLink(node.event ?? node.wrapper?.event ?? node.runs[0], code(shortName(node.name)));
}

/** What holds a tensor, in two or three words. */
function holdText({ kind, owner, name }) {
  if (kind === "saved") return `${shortName(owner.name)}.${name}`;
  if (kind === "base") return `base of ${owner.name}`;
  return kind === "grad" ? `${owner.name}.grad` : "AccumulateGrad";
}
