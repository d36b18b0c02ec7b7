// What calls cost: the time that their kernels took, and their place under the roofline.
"use strict";

let worksByNumber;

/** The `enqueue` or the `work` of the same piece of work as an event. */
function sameWork(kind, { args }) {
  const key = (of, { device, work }) => `${of} ${device} ${work}`;
  worksByNumber ??= new Map(
    [...trace.ofKind("enqueue"), ...trace.ofKind("work")].map((it) => [key(it.kind, it.args), it]),
  );
  return worksByNumber.get(key(kind, args));
}
const runOf = (event) => sameWork("work", event);
const queuingOf = (event) => sameWork("enqueue", event);

/** The call that carries the cost of an event: itself, or one around it. */
function primitiveAround(event) {
  while (event && !event.args.primitive) event = event.parent;
  return event;
}

/** The costliest of the calls that an operator or a node comes down to. */
function primitiveInside(event) {
  if (event.kind !== "op" && event.kind !== "node_run") return undefined;
  const calls = trace.events
    .slice(event.id, event.last + 1)
    .filter(({ tid, args }) => tid === event.tid && args.flops);
  return largestFirst(calls, ({ args }) => args.flops)[0];
}

/** On a stream, a call takes as long as the work that it queued. */
function busyTime(op) {
  const inside = trace.events.slice(op.id, op.last + 1);
  const queued = inside.filter(({ kind, tid }) => kind === "enqueue" && tid === op.tid);
  return queued.length ? sum(queued, (event) => runOf(event)?.dur ?? 0) : op.dur;
}

let likeCalls;

/** The calls that compute, gathered where they do the same work, the slowest in all first. */
function callsByCost() {
  if (likeCalls) return likeCalls;
  const groups = new Map();
  for (const op of trace.ofKind("op")) {
    const { flops, traffic, roofline, bound } = op.args;
    const time = flops && traffic && busyTime(op);
    if (!time) continue;
    let operand;
    forEachTensor(
      op,
      (tensor, role) => (operand = role === "result" ? tensor : (operand ?? tensor)),
    );
    const { device = "cpu", dtype } = operand ?? {};
    const key = `${op.name} ${flops} ${traffic} ${device} ${dtype}`;
    const make = () => ({ name: op.name, flops, traffic, device, dtype, bound, calls: [] });
    const group = entryOf(groups, key, () => ({ ...make(), time: 0, leastTime: 0 }));
    group.calls.push(op);
    group.time += time;
    group.leastTime += time * (roofline ?? 0);
  }
  for (const group of groups.values()) {
    group.intensity = group.flops / group.traffic;
    group.rate = (1e6 * group.flops * group.calls.length) / group.time;
  }
  return (likeCalls = largestFirst(groups.values(), ({ time }) => time));
}
