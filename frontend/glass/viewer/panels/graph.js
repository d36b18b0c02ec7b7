// The autograd graph. Forward adds nodes from the top down, and backward lights them on its way up.
"use strict";

const NODE = { width: 146, height: 34, across: 164, down: 50 };
const MOST_NODES = 120;

/** The node that the chosen event is about, or else the latest to be recorded or run. */
function nodeInFocus() {
  const { event } = cursor;
  if (event.args.node) return objects.node(event.args.node);
  const latest = (kind) =>
    trace.ofKind(kind)[countUpTo(trace.ofKind(kind), cursor.now, ({ id }) => id) - 1];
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
  const runs = trace.ofKind("node_run");
  for (let i = countUpTo(runs, cursor.now, ({ id }) => id); i-- > 0; ) {
    if (objects.node(runs[i].args.node).graph) return objects.node(runs[i].args.node);
  }
  return [...objects.nodes.values()].find((other) => other.next.includes(node));
}

function nodeState(node, graph) {
  const start = graph[0].born;
  const run = node.runs.findLast(({ id }) => start <= id && id <= cursor.now);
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

function drawNode(node, { x, y }, state) {
  const title = node.leaf ? nameOfLeaf(node) : shortName(node.name);
  const isReleased = node.saves.length > 0 && node.saves.every(({ until }) => until <= cursor.now);
  // A first click goes to where it is recorded, and the next to where it runs.
  const run = node.runs.find(({ id }) => id > cursor.event.id) ?? node.runs[0];
  const onclick = () => select(node.event && cursor.event !== node.event ? node.event : run);
  const squeeze = title.length > 17 && {
    textLength: NODE.width - 10,
    lengthAdjust: "spacingAndGlyphs",
  };
  return svg(
    `g.node.${state}`,
    { transform: `translate(${x} ${y})`, onclick, classes: [node.leaf && "leaf"] },
    svg("title", `${title}\n${nodeRemark(node)}`),
    svg("rect", {
      x: -NODE.width / 2,
      width: NODE.width,
      height: NODE.height,
      rx: node.leaf ? 17 : 5,
    }),
    svg(
      "text.name",
      { y: 14 },
      squeeze,
      title.length > 26 ? clipped(title.replace("Backward", "…"), 26) : title,
    ),
    svg(
      "text.remark",
      { y: 27, classes: [isReleased && "released"] },
      clipped(nodeRemark(node), 26),
    ),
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

  /** Of a large graph, the nodes that were recorded around the one in focus. */
  layOut(inner) {
    const { graph } = inner;
    const wanted =
      Math.round((graph.indexOf(inner) - MOST_NODES / 2) / (MOST_NODES / 3)) * (MOST_NODES / 3);
    const first = clamp(wanted, 0, Math.max(0, graph.length - MOST_NODES));
    if (graph === this.graph && first === this.first) return;
    const places = placeNodes(graph.slice(first, first + MOST_NODES));
    const least = (field) =>
      [...places.values()].reduce((low, place) => Math.min(low, place[field]), 0);
    const [top, left] = [least("row"), least("column")];
    Object.assign(this, { graph, first, places, width: 0, height: 0 });
    for (const place of places.values()) {
      place.x = (place.column - left + 0.5) * NODE.across + 2;
      place.y = (place.row - top) * NODE.down + 2;
      this.width = Math.max(this.width, place.x + NODE.across / 2 + 2);
      this.height = Math.max(this.height, place.y + NODE.height + 2);
    }
  },

  draw(body, tools) {
    const focus = nodeInFocus();
    const inner = innerNodeNear(focus);
    if (!inner) return setChildren(body, nothingToShow("The graph is a single leaf."));
    this.layOut(inner);
    const { graph, places, width, height } = this;
    const part = graph.length > MOST_NODES && `${MOST_NODES} of ${grouped(graph.length)} nodes`;
    tools.append(
      part ? html("small", part) : "",
      legend([
        ["operator", "recorded"],
        ["autograd", "run"],
      ]),
    );

    const states = new Map([...places.keys()].map((node) => [node, nodeState(node, graph)]));
    const edges = [...places].map(([node, from]) =>
      node.next
        .filter((next) => places.has(next))
        .map((next) => drawEdge(from, places.get(next), states.get(node))),
    );
    const nodes = [...places].map(([node, place]) => drawNode(node, place, states.get(node)));
    const scale = clamp((body.clientWidth - 24) / width, 0.75, 1);
    const size = {
      width: width * scale,
      height: height * scale,
      viewBox: `0 0 ${width} ${height}`,
    };
    setChildren(body, svg("svg.graph", size, arrowhead("flows"), edges, nodes));

    const { x, y } = places.get(focus) ?? places.get(inner);
    const keepInSight = (scroll, at, room) => clamp(scroll, at + 110 - room, at - 80);
    body.scrollTop = keepInSight(body.scrollTop, y * scale, body.clientHeight);
    body.scrollLeft = keepInSight(body.scrollLeft, x * scale, body.clientWidth);
  },
});
