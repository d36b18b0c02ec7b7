// The events of docs/trace-format.md, as a tree under the lines of the user's program.
//
// An event's `id` is the viewer's clock. An event covers the ids up to its `last`, so "has this
// happened yet?" is a comparison, and any panel can draw any moment without replaying the trace.
"use strict";

const FORMAT_VERSION = 1;

class TraceEvent {
  constructor(id, kind, name, layer, ts, dur, tid, args) {
    this.id = this.last = id;
    this.kind = kind;
    this.name = name;
    this.layer = layer;
    this.ts = ts;
    this.dur = dur;
    this.tid = tid;
    this.args = args;
    this.site = undefined; // The user's line, its own or inherited.
    this.parent = undefined;
    this.children = undefined;
    this.isOpen = false; // In the call tree.
  }

  /** The nearest of itself and its ancestors that is of this kind. */
  enclosing(kind) {
    let event = this;
    while (event && event.kind !== kind) event = event.parent;
    return event;
  }

  /** The events of this kind that are inside it, but not inside another operator. */
  own(kind) {
    return (this.children ?? []).flatMap((child) => {
      if (child.kind === kind) return [child];
      return child.kind === "op" ? [] : child.own(kind);
    });
  }

  adopt(child) {
    (this.children ??= []).push(child);
    child.parent = this;
  }
}

class Trace {
  constructor(json) {
    this.about = json?.otherData;
    if (this.about?.format !== "tensorglass-trace")
      throw new Error("it is not a TensorGlass trace");
    if (this.about.version !== FORMAT_VERSION) {
      throw new Error(`its format is version ${this.about.version}, not ${FORMAT_VERSION}`);
    }
    this.events = [];
    this.byKind = new Map();
    this.threads = new Map();
    this.start = Infinity;
    this.end = 0;
    for (const raw of json.traceEvents) {
      if (raw.ph !== "M") this.#add(raw);
      else if (raw.name === "thread_name") this.#thread(raw.tid).name = raw.args.name;
    }
    this.start = Math.min(this.start, this.end);
    for (let id = this.events.length; id-- > 0; ) {
      const { parent, last } = this.events[id];
      if (parent && last > parent.last) parent.last = last;
    }
    this.#plant();
  }

  ofKind(kind) {
    return this.byKind.get(kind) ?? [];
  }

  #thread(tid) {
    return entryOf(this.threads, tid, () => ({ tid, name: `thread ${tid}`, top: [] }));
  }

  #add({ name, cat, ts, dur = 0, tid, args }) {
    const event = new TraceEvent(this.events.length, args.kind, name, cat, ts, dur, tid, args);
    const parent = args.parent === undefined ? undefined : this.events[args.parent];
    if (parent) parent.adopt(event);
    else this.#thread(tid).top.push(event);
    if (args.site !== undefined) event.site = this.about.sites[args.site];
    else if (parent && parent.kind !== "region") event.site = parent.site;
    this.events.push(event);
    entryOf(this.byKind, event.kind, () => []).push(event);
    if (ts < this.start) this.start = ts;
    if (ts + dur > this.end) this.end = ts + dur;
  }

  // The first thread's lines are the roots, and each other thread is one more root.
  #plant() {
    for (const region of this.ofKind("region")) {
      region.children = underLines(region.children ?? []);
      for (const child of region.children) child.parent = region;
    }
    const [first, ...others] = [...this.threads.values()].filter((thread) => thread.top.length);
    this.roots = [
      ...underLines(first?.top ?? []),
      ...others.map((thread) => groupOf("thread", thread.name, underLines(thread.top))),
    ];
  }
}

/** A row of the tree that stands for no event of its own. */
function groupOf(kind, name, members) {
  const { id, ts, tid } = members[0];
  const group = new TraceEvent(id, kind, name, "user", ts, 0, tid, {});
  for (const member of members) {
    group.adopt(member);
    group.last = Math.max(group.last, member.last);
    group.dur = Math.max(group.dur, member.ts + member.dur - ts);
  }
  return group;
}

/**
 * Gathers neighbours that came from one line. Of the moments that have no line, a free belongs to
 * the call before it, and a birth, such as that of a wrapped number, to the call after it.
 */
function underLines(events) {
  const siteOf = ({ kind, site }) => (kind === "region" ? undefined : site);
  const isPrelude = (event) => !event.site && /_new$|^copy$/.test(event.kind);
  const runs = [];
  let next = 0; // The first event from here on that is no prelude.
  events.forEach((event, i) => {
    for (next = Math.max(next, i); next < events.length - 1 && isPrelude(events[next]); ) next++;
    const run = runs.at(-1);
    const site = siteOf(events[next]) ?? (event.dur === 0 ? run?.site : undefined);
    if (run && site === run.site) run.members.push(event);
    else runs.push({ site, members: [event] });
  });
  return runs.flatMap(({ site, members }) =>
    site ? Object.assign(groupOf("line", siteText(site), members), { site }) : members,
  );
}

/** Calls `visit(tensor, role)` for each TENSOR among an event's fields. */
function forEachTensor(event, visit) {
  const walk = (value, role) => {
    if (Array.isArray(value)) for (const item of value) walk(item, role);
    else if (value?.strides) visit(value, role);
  };
  const { args } = event;
  if (event.kind === "op") {
    for (const name in args.inputs) walk(args.inputs[name], name);
    walk(args.outputs, "result");
  } else if (event.kind === "node") {
    walk(args.result, "result");
    for (const edge of args.edges) walk(edge?.leaf, "leaf");
  } else {
    for (const field of TENSOR_FIELDS.get(event.kind) ?? []) walk(args[field], field);
  }
}

const TENSOR_FIELDS = new Map([
  ["view", ["base", "view"]],
  ["write", ["target"]],
  ["copy", ["source"]],
  ["save", ["saved"]],
  ["node_run", ["grads"]],
  ["grad", ["leaf", "grad"]],
  ["cast", ["source"]],
  ["label", ["target"]],
]);
