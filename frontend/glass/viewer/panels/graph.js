// The autograd graph. Forward adds nodes from the top down, and backward lights them on its way up.
"use strict";

const NODE = {
  width: 146,
  across: 164,
  get height() {
    return hasValues() ? 47 : 34;
  },
  get down() {
    return this.height + 16;
  },
};
const MOST_NODES = 120;
const MOST_UNFOLDED = 40; // A larger graph opens folded by module.

/** The node that the chosen event is about, or else the latest to be recorded or run. */
function nodeInFocus() {
  const { event } = cursor;
  if (event.args.node) return objects.node(event.args.node);
  const latest = (kind) => trace.latest(kind, cursor.now, event);
  const [newest] = largestFirst(
    [latest("node"), latest("node_run")].filter(Boolean),
    ({ id }) => id,
  );
  const found =
    event.enclosing("node_run") ?? newest ?? trace.ofKind("node")[0] ?? trace.ofKind("node_run")[0];
  return objects.node(found.args.node);
}

/** A leaf belongs to many graphs, so the node that ran or was recorded just before it decides. */
function innerNodeNear(node) {
  if ((node.wrapper ?? node).graph) return node.wrapper ?? node;
  const run = trace.latest(
    "node_run",
    cursor.now,
    cursor.event,
    ({ args }) => objects.node(args.node).graph,
  );
  if (run) return objects.node(run.args.node);
  return [...objects.nodes.values()].find((other) => other.next.includes(node));
}

const runSoFar = (node, graph) =>
  node.runs.findLast(({ id }) => graph[0].born <= id && id <= cursor.now);

function nodeState(node, graph) {
  const run = runSoFar(node, graph);
  if (run && (cursor.covers(run.id) || cursor.now <= run.last)) return "running";
  if (run) return "ran";
  if (node.born > cursor.now) return "future";
  if (node.died <= cursor.now) return "dead";
  return cursor.covers(node.born) ? "new" : "recorded";
}

function nodeRemark(node) {
  if (node.leaf) return "AccumulateGrad";
  const names = [...new Set(node.saves.map(({ name }) => name))];
  if (names.length) return `saves ${names.join(", ")}`;
  return node.event?.args.result ? shapeText(node.event.args.result) : "";
}

/** A folded module is as far on as its nodes are. */
function boxState({ nodes }, graph) {
  const states = new Set(nodes.map((node) => nodeState(node, graph)));
  return ["running", "ran", "new", "recorded", "dead", "future"].find((state) => states.has(state));
}

/** The row of the call tree for the call of a module, in the pass that the cursor is in. */
function callOfModule({ nodes }, path) {
  const pass = cursor.event.enclosing("backward");
  const runs = nodes
    .flatMap((node) => node.runs)
    .filter((run) => run.enclosing("backward") === pass);
  const start = runs.at(-1) ?? nodes[0].event;
  let row = start;
  while (row && !(row.kind === "module" && row.name === path)) row = row.parent;
  return row ?? start;
}

/** What a node's result was, and the gradient that reached it once it has run. */
function valueLines(node, state, graph) {
  const value = node.leaf ? node.leaf.sightingAt(graph[0].born)?.tensor : node.event?.args.result;
  const run = runSoFar(node, graph);
  const result = state !== "future" && glimpseOf(value, 22);
  const gradient = run && glimpseOf(run.args.grads.find(Boolean), 20);
  // A norm or a count has a space in it, and is not the value itself.
  return [
    result && (/^[^[]* /.test(result) ? result : `= ${result}`),
    gradient && `grad ${gradient}`,
  ];
}

function boxWords(box) {
  const [node] = box.nodes;
  if (!box.module) return [node.leaf ? nameOfLeaf(node) : shortName(node.name), nodeRemark(node)];
  const type = typeOfModule(box.module);
  return [box.module, [type, counted(box.nodes.length, "node")].filter(Boolean).join(", ")];
}

function drawBox(box, { x, y }, state, graph) {
  const node = box.nodes.at(-1);
  const [name, remark] = boxWords(box);
  const isPath = box.module || box.leaf?.module;
  const title = isPath
    ? pathEnd(name, 17)
    : name.length > 26
      ? clipped(name.replace("Backward", "…"), 26)
      : name;
  const isReleased =
    !box.module && node.saves.length > 0 && node.saves.every(({ until }) => until <= cursor.now);
  // A first click goes to where it is recorded, and the next to where it runs.
  const go = () => (node.event && cursor.event !== node.event ? node.event : nextAmong(node.runs));
  const onclick = () => select(box.module ? callOfModule(box, box.module) : go());
  const squeeze = title.length > 17 && {
    textLength: NODE.width - 10,
    lengthAdjust: "spacingAndGlyphs",
  };
  const [value, gradient] = hasValues() ? valueLines(node, state, graph) : [];
  const { width, height } = NODE;
  const outline = { x: -width / 2, width, height, rx: box.leaf ? 17 : 5 };
  const said = svg("text.remark", { classes: [isReleased && "released"] }, clipped(remark, 26));
  // The gradient takes the remark's place.
  const lines = [
    value && svg("text.datum", value),
    gradient ? svg("text.gradient", gradient) : said,
  ];
  const isFaulty = /nan|inf/.test(`${value} ${gradient}`);
  return svg(
    `g.node.${state}`,
    { transform: `translate(${x} ${y})`, onclick },
    { classes: [box.leaf && "leaf", box.module && "folded", isFaulty && "faulty"] },
    svg("title", `${name}\n${remark}`),
    box.module && svg("rect", outline, { transform: "translate(3 3)" }),
    svg("rect", outline),
    svg("text.name", { y: 14 }, squeeze, title),
    lines.filter(Boolean).map((line, i) => fill(line, [], [{ y: 27 + 13 * i }])),
  );
}

/** From a node up to one that its gradient goes to. A long edge runs between the columns. */
function drawEdge(from, to, state) {
  const gap = NODE.down - NODE.height;
  const bend = (x1, y1, x2, y2) => `C${x1} ${(y1 + y2) / 2} ${x2} ${(y1 + y2) / 2 + 3} ${x2} ${y2}`;
  const end = to.y + NODE.height;
  const start = from.x + Math.sign(to.x - from.x) * 24;
  let d = `M${start} ${from.y}`;
  if (from.y - end <= gap) {
    d += bend(start, from.y, to.x, end);
  } else {
    const side = Math.sign(from.x - to.x) || 1;
    const gutter = to.x + (side * NODE.across) / 2;
    d += `${bend(start, from.y, gutter, from.y - gap)}V${end + gap}`;
    d += bend(gutter, end + gap, to.x + side * 40, end);
  }
  return svg(`path.edge.${state}`, { d, "marker-end": "url(#flows)" });
}

definePanel("lower", "Graph", {
  isWanted: () => trace.ofKind("node").length + trace.ofKind("node_run").length > 0,

  /** Of a large graph, the boxes that were recorded around the node in focus. */
  layOut(inner, open) {
    const { graph } = inner;
    if (graph !== this.graph || open !== this.open) {
      Object.assign(this, { graph, open, boxes: foldGraph(graph, open), first: undefined });
    }
    const { boxes } = this;
    const place = boxes.findIndex(({ nodes }) => nodes.includes(inner));
    const wanted = Math.round((place - MOST_NODES / 2) / (MOST_NODES / 3)) * (MOST_NODES / 3);
    const first = clamp(wanted, 0, Math.max(0, boxes.length - MOST_NODES));
    if (first === this.first) return;
    const places = placeNodes(boxes.slice(first, first + MOST_NODES));
    const least = (field) =>
      [...places.values()].reduce((low, place) => Math.min(low, place[field]), 0);
    const [top, left] = [least("row"), least("column")];
    Object.assign(this, { first, places, width: 0, height: 0 });
    for (const place of places.values()) {
      place.x = (place.column - left + 0.5) * NODE.across + 2;
      place.y = (place.row - top) * NODE.down + 2;
      this.width = Math.max(this.width, place.x + NODE.across / 2 + 2);
      this.height = Math.max(this.height, place.y + NODE.height + 5);
    }
  },

  /** The module to show the inside of, or undefined to fold nothing. */
  openModule(inner) {
    const { graph } = inner;
    const hasModules = graph.some((node) => node.event?.args.module);
    if (!hasModules || !(this.isFolded ?? graph.length > MOST_UNFOLDED)) return undefined;
    const { kind, args } = cursor.event;
    if (kind === "module") return args.module;
    return kind === "step" || kind === "backward" ? "" : (inner.event?.args.module ?? "");
  },

  tools({ graph, boxes, open }) {
    const fold = (name) => {
      this.isFolded = name === "Folded";
      redraw();
    };
    const noun = open === undefined ? "nodes" : "boxes";
    const colours = [
      ["operator", "recorded"],
      ["autograd", "run"],
    ];
    return [
      boxes.length > MOST_NODES &&
        html("small", `${MOST_NODES} of ${grouped(boxes.length)} ${noun}`),
      graph.some((node) => node.event?.args.module)
        ? chooser(["Folded", "Flat"], open === undefined ? "Flat" : "Folded", fold)
        : legend(colours),
    ];
  },

  /** The modules that are open. A click on one folds those below it. */
  trail(inner) {
    const names = this.open ? this.open.split(".") : [];
    const crumb = (name, i) => {
      const path = names.slice(0, i + 1).join(".");
      return [i > 0 && " › ", link(name, () => select(callOfModule({ nodes: [inner] }, path)))];
    };
    return names.length > 0 && html("nav.trail", names.map(crumb));
  },

  draw(body, tools) {
    const focus = nodeInFocus();
    const inner = innerNodeNear(focus);
    if (!inner) return setChildren(body, nothingToShow("The graph is a single leaf."));
    this.layOut(inner, this.openModule(inner));
    const { graph, places, width, height } = this;
    setChildren(tools, this.tools(this));

    const states = new Map([...places.keys()].map((box) => [box, boxState(box, graph)]));
    const edges = [...places].map(([box, from]) =>
      box.next
        .filter((next) => places.has(next))
        .map((next) => drawEdge(from, places.get(next), states.get(box))),
    );
    const nodes = [...places].map(([box, place]) => drawBox(box, place, states.get(box), graph));
    const scale = clamp((body.clientWidth - 24) / width, 0.75, 1);
    const size = {
      width: width * scale,
      height: height * scale,
      viewBox: `0 0 ${width} ${height}`,
    };
    setChildren(body, this.trail(inner), svg("svg.graph", size, arrowhead("flows"), edges, nodes));

    const placeOf = (node) => [...places].find(([box]) => box.nodes.includes(node))?.[1];
    const { x, y } = placeOf(focus) ?? placeOf(inner);
    const keepInSight = (scroll, at, room) => clamp(scroll, at + 110 - room, at - 80);
    body.scrollTop = keepInSight(body.scrollTop, y * scale, body.clientHeight);
    body.scrollLeft = keepInSight(body.scrollLeft, x * scale, body.clientWidth);
  },
});
