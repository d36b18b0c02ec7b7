// The events of docs/trace-format.md, as a tree under the lines of the user's program.
//
// An event's `id` is the viewer's clock. An event covers the ids up to its `last`, so "has this
// happened yet?" is a comparison, and any panel can draw any moment without replaying the trace.
"use strict";

const FORMAT_VERSIONS = [1, 2];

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
    if (!FORMAT_VERSIONS.includes(this.about.version)) {
      const known = FORMAT_VERSIONS.join(" or ");
      throw new Error(`its format is version ${this.about.version}, not ${known}`);
    }
    this.answers = json.answers ?? [];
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

  /** In a trace of several processes, the one that an event is from. */
  rankOf({ tid }) {
    return this.threads.get(tid).rank;
  }

  /** The last event of a kind, up to the id `now`, in the same process as `event`. */
  latest(kind, now, event, test = () => true) {
    const all = this.ofKind(kind);
    let i = countUpTo(all, now, ({ id }) => id) - 1;
    while (all[i] && !(this.rankOf(all[i]) === this.rankOf(event) && test(all[i]))) i--;
    return all[i];
  }

  #thread(tid) {
    return entryOf(this.threads, tid, () => ({ tid, name: `thread ${tid}`, top: [] }));
  }

  #add({ name, cat, ts, dur = 0, pid, tid, args }) {
    const event = new TraceEvent(this.events.length, args.kind, name, cat, ts, dur, tid, args);
    const parent = args.parent === undefined ? undefined : this.events[args.parent];
    if (parent) parent.adopt(event);
    else Object.assign(this.#thread(tid), { rank: pid - 1 }).top.push(event);
    if (args.site !== undefined) event.site = this.about.sites[args.site];
    else if (parent && !SCOPES.has(parent.kind)) event.site = parent.site;
    this.events.push(event);
    entryOf(this.byKind, event.kind, () => []).push(event);
    if (ts < this.start) this.start = ts;
    if (ts + dur > this.end) this.end = ts + dur;
  }

  // The first thread's rows are the roots, and each other thread is one more root.
  #plant() {
    const outline = new Outline();
    const holdsSteps = ({ kind, args, last }) =>
      kind === "region" && args.step !== this.events[last].args.step;
    for (const scope of [...SCOPES, "backward"].flatMap((kind) => this.ofKind(kind))) {
      const [inside, path] = [scope.children ?? [], scope.args.module ?? ""];
      if (holdsSteps(scope)) scope.children = outline.underSteps(inside, path, holdsSteps);
      else scope.children = outline.underModules(inside, path, scope.kind !== "backward");
      for (const child of scope.children) child.parent = scope;
    }
    const rowsOf = (thread) => outline.underSteps(thread?.top ?? [], "", holdsSteps);
    const threads = [...this.threads.values()].sort((a, b) => a.tid - b.tid);
    const [first, ...others] = (this.busyThreads = threads.filter(({ top }) => top.length));
    this.roots = [
      ...rowsOf(first),
      ...others.map((thread) => outline.group("thread", thread.name, rowsOf(thread))),
    ];
    for (const [kind, groups] of groupedBy(outline.groups, (group) => group.kind)) {
      this.byKind.set(
        kind,
        this.ofKind(kind)
          .concat(groups)
          .sort((a, b) => a.id - b.id),
      );
    }
  }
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
    walk(args.written, "written");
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
  ["role", ["target"]],
  ["note", ["target"]],
  ["tangent", ["result", "tangent"]],
]);
