// Where the reader is. Every panel draws from this, which is what keeps them in step.
"use strict";

let trace; // See model/events.js.
let objects; // See model/objects.js.
let memories; // See model/memory.js.

const DETAILS = ["Operators", "Inside", "Everything"];
const OUTLINE = ["thread", "line", "region", "op", "backward", "node_run", "copy", "cast", "race"];
OUTLINE.push("batch", "batch_wait", "sync", "event_record", "event_wait", "work", "stall");
OUTLINE.push("step", "module", "optimizer", "note", "bucket");
OUTLINE.push("collective", "collective_issue", "collective_wait");
const MINUTIAE = [
  "tensor_new",
  "tensor_free",
  "count",
  "node_free",
  "unsave",
  "event_done",
  "role",
];
const detailOfKind = new Map([...OUTLINE.map((k) => [k, 0]), ...MINUTIAE.map((k) => [k, 2])]);
const detailOf = (event) => detailOfKind.get(event.kind) ?? 1;

const cursor = {
  event: undefined,
  tensor: undefined, // A TensorRecord that the reader has picked, until the next move.
  detail: 1, // An index into DETAILS.

  /** Panels show things as they are once the chosen event is over. */
  get now() {
    return this.event.last;
  },

  /** Whether the event with this id happens during the chosen one. */
  covers(id) {
    return this.event.id <= id && id <= this.event.last;
  },
};

const isShown = (event) => detailOf(event) <= cursor.detail;

function select(event, tensor) {
  if (!event) return;
  cursor.event = event;
  cursor.tensor = tensor;
  cursor.detail = Math.max(cursor.detail, detailOf(event));
  revealInTree(event);
  axis.follow(event);
  if (panes.words.current.name === "Overview") choosePanel("This step");
  if (event.kind === "note") tour.arriveAt(event);
  redraw();
}

/** The first of the sorted `events` after the chosen one, or else the first of all. */
const nextAmong = (events) =>
  events[countUpTo(events, cursor.event.id, ({ id }) => id)] ?? events[0];

/** The nearest event of the same thread, in that direction, for which `test` holds. */
function neighbour(direction, test) {
  const isGroup = trace.events[cursor.event.id] !== cursor.event;
  let id = cursor.event.id + (isGroup && direction > 0 ? 0 : direction);
  const fits = (event) => event.tid === cursor.event.tid && test(event);
  while (trace.events[id] && !fits(trace.events[id])) id += direction;
  return trace.events[id];
}

/** The event that is running on the first thread at a place on the axis, or the last before it. */
function eventAtPlace(place) {
  let id = Math.max(0, axis.begunAt(trace.events, place) - 1);
  const [{ tid }] = trace.busyThreads;
  while (id > 0 && (trace.events[id].tid !== tid || detailOf(trace.events[id]) > 0)) id--;
  return trace.events[id];
}

/** The tensors that the chosen event is about: [TensorRecord, role]. */
function tensorsInFocus() {
  const found = new Map();
  const add = (id, role) => found.has(objects.tensor(id)) || found.set(objects.tensor(id), role);
  const addFrom = (event) => event && forEachTensor(event, (seen, role) => add(seen.tensor, role));
  const { event } = cursor;
  addFrom(event);
  addFrom(event.enclosing("op"));
  if (event.args.tensor) add(event.args.tensor);
  if (event.kind.startsWith("storage_")) {
    for (const tensor of objects.storage(event.args.storage).tensors.slice(0, 4)) add(tensor.id);
  }
  if (event.kind === "node_run" || event.kind === "unsave") {
    for (const { tensor } of objects.node(event.args.node).saves) add(tensor.id);
    event.own("grad").forEach(addFrom);
    for (const made of event.own("op").flatMap(({ args }) => args.outputs?.flat() ?? [])) {
      if (made?.strides && objects.tensor(made.tensor).isAliveAt(cursor.now)) add(made.tensor);
    }
  }
  if (!found.size) {
    const inside = event.kind === "backward" ? event.own("grad") : event.own("op");
    for (const part of inside.slice(-4)) forEachTensor(part, (seen) => add(seen.tensor));
  }
  if (cursor.tensor) add(cursor.tensor.id);
  return [...found].filter(([tensor]) => tensor.born <= cursor.now);
}
