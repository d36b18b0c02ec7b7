// Finds the backward graph that a node belongs to, and places its nodes in rows and columns.
"use strict";

/** Gives each node its `graph`: a list of nodes, oldest first. Leaves do not join two graphs. */
function findGraphs(objects) {
  const inner = [...objects.nodes.values()].filter((node) => !node.leaf && !node.wrapper);
  const neighbours = new Map(inner.map((node) => [node, []]));
  for (const node of inner) {
    for (const next of node.next.filter((other) => neighbours.has(other))) {
      neighbours.get(node).push(next);
      neighbours.get(next).push(node);
    }
  }
  for (const start of inner) {
    if (start.graph) continue;
    const graph = (start.graph = [start]);
    for (const node of graph) {
      for (const other of neighbours.get(node)) {
        if (!other.graph) (other.graph = graph).push(other);
      }
    }
    graph.sort((a, b) => a.born - b.born || a.id - b.id);
  }
}

/**
 * A Map from each of `inner`, and each of their leaves, to {row, column}. A node stands just above
 * the highest node that uses it, and the longest chain runs straight down.
 */
function placeNodes(inner) {
  const members = new Set(inner);
  const order = [];
  const places = new Map();
  const add = (node, depth) => {
    if (!places.has(node)) order.push(node);
    entryOf(places, node, () => ({ row: 0, column: 0, depth, users: [] }));
  };
  for (const node of inner) {
    const earlier = node.next.filter((next) => next.leaf || members.has(next));
    for (const next of earlier) add(next, 0);
    for (const next of earlier) places.get(next).users.push(node);
    add(node, 1 + earlier.reduce((most, next) => Math.max(most, places.get(next).depth), 0));
  }

  for (const node of order.reverse()) {
    const place = places.get(node);
    place.row = place.users.reduce((row, user) => Math.min(row, places.get(user).row - 1), 0);
  }

  const rows = groupedBy(places.values(), (place) => place.row);
  for (const row of largestFirst(rows.keys(), (number) => number)) {
    const taken = new Set();
    for (const place of largestFirst(rows.get(row), ({ depth }) => depth)) {
      const below = place.users.map((user) => places.get(user)).filter((p) => p.row === row + 1);
      const wanted = Math.trunc(sum(below, ({ column }) => column) / (below.length || 1));
      const outwards = wanted < 0 ? -1 : 1;
      let step = 0;
      while (taken.has(wanted + step * outwards)) step = step > 0 ? -step : 1 - step;
      taken.add((place.column = wanted + step * outwards));
    }
  }
  return places;
}

/**
 * A graph as a list of boxes {nodes, module, next}. The modules on the way to `open` are shown
 * inside, and each call of any other is one box, which hides its parameters. Only neighbours in the
 * order of recording are joined, so a module that is called twice makes no cycle.
 */
function foldGraph(graph, open) {
  const foldOf = (node) => {
    const path = node.event?.args.module;
    if (open === undefined || !path) return node;
    let outer = pathBelow("", path);
    while (outer && isWithin(open, outer)) outer = pathBelow(outer, path);
    return outer ?? node;
  };
  const boxOf = new Map();
  const boxes = runsOf(graph, foldOf).map(({ key, members: nodes }) => {
    const box = { nodes, module: typeof key === "string" ? key : undefined };
    for (const node of nodes) boxOf.set(node, box);
    return box;
  });
  const leafBox = (node) => ({ nodes: [node], leaf: node.leaf, next: [] });
  for (const box of boxes) {
    const isShown = (node) => (node.leaf ? !(box.module && node.leaf.module) : boxOf.has(node));
    const targets = box.nodes.flatMap((node) => node.next).filter(isShown);
    box.next = [...new Set(targets.map((node) => entryOf(boxOf, node, leafBox)))].filter(
      (next) => next !== box,
    );
  }
  return boxes;
}
