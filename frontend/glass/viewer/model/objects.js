// The life of each TensorImpl, storage and node, and who holds whom.
//
// `born` and `died` are ids of events: -1 is before the trace, and Infinity after it.
"use strict";

class Lifetime {
  born = -1;
  died = Infinity;

  constructor(id) {
    this.id = id;
  }

  isAliveAt(now) {
    return this.born <= now && now < this.died;
  }
}

class TensorRecord extends Lifetime {
  storage = undefined;
  dtype = "";
  label = undefined;
  original = undefined; // The tensor that this is a saved or detached alias of.
  base = undefined;
  gradientOf = undefined;
  gradientHold = undefined; // Of a leaf, on its latest gradient.
  isParameter = false;
  module = undefined; // The path of the one that owns it.
  sightings = []; // {at, event, tensor}: each TENSOR that describes it.
  counts = undefined; // Its `count` events.
  holds = []; // {kind, owner, from, until, name}: references that the library keeps to it.

  get name() {
    return this.label ?? (this.gradientOf ? `${this.gradientOf.name}.grad` : `t${this.id}`);
  }

  /** The latest sighting, or failing that the first. */
  sightingAt(now) {
    return this.sightings[Math.max(0, countUpTo(this.sightings, now, (seen) => seen.at) - 1)];
  }

  holdsAt(now) {
    return this.holds.filter(({ from, until, owner }) => {
      return from <= now && now < Math.min(until, owner.died);
    });
  }

  /** The owners that no hold accounts for. It is exact only if counts were recorded. */
  otherHandlesAt(now) {
    const count = this.counts?.[countUpTo(this.counts, now, (event) => event.id) - 1];
    if (count) return Math.max(0, count.args.count - this.holdsAt(now).length);
    const seen = this.sightingAt(now);
    const others = seen ? seen.tensor.count - this.holdsAt(seen.at).length : 1;
    return Math.max(others, this.holdsAt(now).length ? 0 : 1);
  }
}

class StorageRecord extends Lifetime {
  bytes = 0; // At first.
  device = "cpu";
  role = undefined;
  event = undefined; // One that involves it.
  tensors = [];
  growth = undefined; // Its `storage_grow` events.

  bytesAt(now) {
    return this.growth?.findLast((event) => event.id <= now)?.args.bytes ?? this.bytes;
  }

  /** The tensor by which a reader would know it. */
  get namesake() {
    const named = this.tensors.find((tensor) => tensor.label || tensor.gradientOf);
    return named ?? this.tensors.find((tensor) => tensor.sightings.length) ?? this.tensors[0];
  }
}

class NodeRecord extends Lifetime {
  name = "Node";
  event = undefined; // Where it was recorded.
  next = []; // The nodes that its gradients go to.
  leaf = undefined; // For an AccumulateGrad.
  saves = []; // Holds, each with its `tensor`.
  runs = [];
  wrapper = undefined; // The CopySlices that stands for it in the graph.
  graph = undefined; // See graph_layout.js.
}

class Objects {
  tensors = new Map();
  storages = new Map();
  nodes = new Map();

  constructor(trace) {
    for (const event of trace.events) {
      forEachTensor(event, (tensor, role) => this.#see(tensor, event, role));
      this.#apply(event, event.args);
    }
    for (const { sightings } of this.tensors.values()) {
      if (sightings.length > 1) sightings.sort((a, b) => a.at - b.at);
    }
  }

  tensor = (id) => entryOf(this.tensors, id, () => new TensorRecord(id));
  storage = (id) => entryOf(this.storages, id, () => new StorageRecord(id));
  node = (id) => entryOf(this.nodes, id, () => new NodeRecord(id));

  #attach(record, storageId) {
    if (storageId === undefined || record.storage?.id === storageId) return;
    record.storage = this.storage(storageId);
    record.storage.tensors.push(record);
  }

  #see(tensor, event, role) {
    const record = this.tensor(tensor.tensor);
    const isResult = event.kind === "op" && (role === "result" || role === "written");
    record.sightings.push({ at: isResult ? event.last : event.id, event, tensor });
    record.dtype = tensor.dtype;
    this.#attach(record, tensor.storage);
    const { storage } = record;
    if (storage) storage.event ??= event;
    if (storage && storage.born < 0 && !storage.growth) {
      storage.bytes = tensor.bytes;
      storage.device = tensor.device ?? "cpu";
    }
  }

  #hold(tensor, kind, owner, event, name) {
    const hold = { tensor, kind, owner, from: event.id, until: Infinity, name };
    tensor.holds.push(hold);
    return hold;
  }

  #recordNode(event, { node: id, edges, wraps }) {
    const node = Object.assign(this.node(id), { name: event.name, event });
    if (node.born < 0) node.born = event.id;
    if (wraps) {
      this.node(wraps).wrapper = node;
      node.saves = this.node(wraps).saves;
    }
    for (const edge of edges.filter(Boolean)) {
      const target = this.node(edge.node);
      target.name = edge.name;
      node.next.push(target);
      if (!edge.leaf || target.leaf) continue;
      target.leaf = Object.assign(this.tensor(edge.leaf.tensor), { isParameter: true });
      target.born = node.born;
      this.#hold(target.leaf, "leaf", target, event);
    }
  }

  #recordGradient(event, args) {
    const [leaf, gradient] = [this.tensor(args.leaf.tensor), this.tensor(args.grad.tensor)];
    leaf.isParameter = true;
    if (gradient.gradientOf || gradient === leaf) return;
    gradient.gradientOf = leaf;
    if (leaf.gradientHold) leaf.gradientHold.until = event.id;
    leaf.gradientHold = this.#hold(gradient, "grad", leaf, event);
  }

  /** A parameter or a buffer goes by its path, unless the program labels it. */
  #recordRole({ name }, { target, role, of, key, module }) {
    const record = Object.assign(this.tensor(target.tensor), { module });
    if (record.storage) record.storage.role = role;
    if (role === "gradient") record.gradientOf ??= this.tensor(of);
    else if (role === "optimizer_state") record.label ??= `${this.tensor(of).name}.${key}`;
    else if (name.includes(".")) record.label ??= name.slice(name.indexOf(".") + 1);
  }

  #apply(event, args) {
    const { id } = event;
    switch (event.kind) {
      case "tensor_new": {
        const record = Object.assign(this.tensor(args.tensor), { born: id, dtype: args.dtype });
        if (args.alias_of) record.original = this.tensor(args.alias_of);
        return this.#attach(record, args.storage);
      }
      case "tensor_free":
        return (this.tensor(args.tensor).died = id);
      case "storage_new": {
        const { bytes, device, role } = args;
        return Object.assign(this.storage(args.storage), { born: id, bytes, device, role, event });
      }
      case "storage_grow": {
        const storage = this.storage(args.storage);
        if (!storage.growth) Object.assign(storage, { bytes: args.old_bytes, growth: [] });
        return storage.growth.push(event);
      }
      case "storage_free": {
        const storage = Object.assign(this.storage(args.storage), { died: id, event });
        return storage.growth || (storage.bytes = args.bytes);
      }
      case "count":
        return args.tensor && (this.tensor(args.tensor).counts ??= []).push(event);
      case "view": {
        const view = this.tensor(args.view.tensor);
        view.base = this.tensor(args.base.tensor);
        return this.#hold(view.base, "base", view, event);
      }
      case "label":
        return args.target && (this.tensor(args.target.tensor).label = event.name);
      case "role":
        return args.target && this.#recordRole(event, args);
      case "node":
        return this.#recordNode(event, args);
      case "save": {
        const node = Object.assign(this.node(args.node), { name: args.node_name });
        if (node.born < 0) node.born = id;
        if (!args.saved) return;
        const tensor = this.tensor(args.saved.tensor);
        return node.saves.push(this.#hold(tensor, "saved", node, event, event.name));
      }
      case "unsave":
        return this.node(args.node).saves.forEach(
          (hold) => (hold.until = Math.min(hold.until, id)),
        );
      case "node_run":
        return Object.assign(this.node(args.node), { name: event.name }).runs.push(event);
      case "node_free":
        return (this.node(args.node).died = id);
      case "grad":
        return args.grad && this.#recordGradient(event, args);
    }
  }
}
