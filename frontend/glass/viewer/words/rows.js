// Each event in a few words, for the call tree and for search.
"use strict";

/** An argument or a result. A tensor is its shape, after its name if the user gave it one. */
function valueText(value) {
  if (Array.isArray(value)) {
    return listText([...value.slice(0, 8).map(valueText), ...(value.length > 8 ? ["…"] : [])]);
  }
  if (!value?.strides) return value === null ? "None" : String(value);
  if (value.number) return "number";
  const { label, gradientOf, name } = objects.tensor(value.tensor);
  return label || gradientOf?.label ? name : shapeText(value);
}

function callText({ inputs, positional, outputs = [] }) {
  const spell = ([name, value], i) => (i < positional ? "" : `${name}=`) + valueText(value);
  const results = outputs.map(valueText).join(", ");
  return `(${Object.entries(inputs).map(spell).join(", ")})${results && ` → ${results}`}`;
}

const nameOfTensor = (tensor) => (tensor ? objects.tensor(tensor.tensor ?? tensor).name : "None");
const collectiveText = ({ label, bytes }) => (label ? `${label}, ` : "") + byteText(bytes);
const streamText = ({ device, stream }) => `${device} stream ${stream}`;

/** A module's path from the module around it, and its class. A bare number keeps its list's name. */
function moduleWords({ name, parent }) {
  const outer = parent?.enclosing("module")?.name;
  let own = outer && pathBelow(outer, name) ? name.slice(outer.length + 1) : name;
  if (/^\d+$/.test(own)) own = name.split(".").slice(-2).join(".");
  return [own, typeOfModule(name) === own ? "" : (typeOfModule(name) ?? "")];
}

/** As much of the end of a path as fits, since the end tells most. */
function pathEnd(path, room) {
  while (path.length > room && path.includes(".")) path = path.slice(path.indexOf(".") + 1);
  return clipped(path, room);
}

/** What an event's box on the timeline says, in at most `room` letters. */
function boxText({ kind, name, args }, room) {
  if (kind === "module") return pathEnd(name, room);
  const text = {
    sync: "synchronize",
    step: `step ${name}`,
    collective: args.label,
    collective_wait: "wait",
  }[kind];
  return clipped(text ?? shortName(name), room);
}

// For each kind, a title and a remark.
const ROW_WORDS = new Map(
  Object.entries({
    line: (a, { site }) => [site.text?.trim() || siteText(site), site.text ? siteText(site) : ""],
    step: (a, { name }) => [`step ${name}`, ""],
    module: (a, event) => moduleWords(event),
    optimizer: (a, { name }) => [`${name}.step`, ""],
    role: (a, { name }) => [a.role.replace("_", " "), a.key ? `${name}, ${a.key}` : name],
    note: (a, { name }) => ["note", name],
    collective: (a, { name }) => [name, collectiveText(a)],
    collective_issue: (a, { name }) => [`start ${name}`, collectiveText(a)],
    collective_wait: (a, { name }) => [`wait for ${name}`, collectiveText(a)],
    bucket: (a, { name }) => [name, byteText(a.bytes)],
    op: (a, { name }) => [shortName(name), callText(a)],
    fallback: (a, { name }) => ["on the CPU instead", name],
    transform: (a, { name }) => [name, `level ${a.level}`],
    rule: (a, { name }) => ["batching rule", name],
    key: (a, { name }) => [name, a.origin === "kernel" ? "" : a.origin],
    kernel: (a, { name }) => [name, a.target ?? ""],
    parallel: (a) => ["parallel_for", counted(a.threads, "thread")],
    segment: (a) => ["segment", counted(a.operators.length, "call")],
    program: (a, event) => ["program", counted(kernelsOf(event).length, "fused kernel")],
    compile: (a, { name }) => [a.cache === "read" ? "read from the cache" : "compile", name],
    load: (a, { name }) => [`load the ${name}`, a.path],
    plan: (a, { name }) => [name, `loop ${listText(a.loop)} of ${a.dtype}`],
    tensor_new: (a) => ["new TensorImpl", nameOfTensor(a.tensor)],
    tensor_free: (a) => ["free TensorImpl", nameOfTensor(a.tensor)],
    view: (a) => ["view", `${nameOfTensor(a.view)} of ${nameOfTensor(a.base)}`],
    write: (a) => ["write", `${nameOfTensor(a.target)}, version ${a.target.version ?? 0}`],
    copy: (a, { name }) => ["hidden copy", `${name}, ${byteText(a.bytes)}`],
    storage_new: (a) => ["allocate", `s${a.storage}, ${byteText(a.bytes)}`],
    storage_grow: (a) => ["grow", `s${a.storage} to ${byteText(a.bytes)}`],
    storage_free: (a) => ["free", `s${a.storage}, ${byteText(a.bytes)}`],
    segment_new: (a) => ["new segment", byteText(a.bytes)],
    segment_free: (a) => ["free segment", byteText(a.bytes)],
    block_new: (a) => ["take block", byteText(a.bytes)],
    block_defer: (a) => ["defer block", byteText(a.bytes)],
    block_free: (a) => ["return block", byteText(a.bytes)],
    count: (a, { name }) => [
      name,
      `${a.tensor ? nameOfTensor(a.tensor) : `s${a.storage}`} → ${a.count}`,
    ],
    node: (a, { name }) => ["record", shortName(name)],
    save: (a, { name }) => [`save ${name}`, valueText(a.saved)],
    unsave: (a, { name }) => ["release saved", shortName(name)],
    node_free: (a) => ["free node", shortName(objects.node(a.node).name)],
    backward: (a) => ["backward", counted(a.nodes, "node")],
    node_run: (a, { name }) => [shortName(name), nameOfLeaf(objects.node(a.node))],
    tangent: (a) => [`tangent of ${nameOfTensor(a.result)}`, a.how],
    grad: (a) => [`${nameOfTensor(a.leaf)}.grad`, a.how],
    cast: (a) => ["autocast", `${valueText(a.source)} to ${a.to}`],
    batch: (a, { name }) => [name, String(a.batch)],
    batch_wait: (a, { name }) => [name, String(a.batch)],
    enqueue: (a, { name }) => [`queue ${name}`, streamText(a)],
    work: (a, { name }) => [name, streamText(a)],
    event_record: (a) => ["record event", streamText(a)],
    event_done: (a) => ["event reached", streamText(a)],
    event_wait: (a) => ["wait for event", streamText(a)],
    stall: (a) => ["stalled", streamText(a)],
    sync: (a, { name }) => [`synchronize ${name}`, a.device],
    capture_begin: (a) => [`begin graph ${a.graph}`, streamText(a)],
    capture: (a, { name }) => [`capture ${name}`, streamText(a)],
    capture_end: (a) => [`end graph ${a.graph}`, counted(a.nodes, "node")],
    replay: (a) => [`replay graph ${a.graph}`, streamText(a)],
    race: (a) => ["race", a.message],
    label: (a, { name }) => ["label", name],
  }),
);

function nameOfLeaf({ leaf }) {
  if (!leaf) return "";
  return leaf.label ?? `${leaf.name} ${listText(leaf.sightings[0].tensor.sizes)}`;
}

function rowWords(event) {
  return ROW_WORDS.get(event.kind)?.(event.args, event) ?? [event.name, ""];
}
