// The strip across the top: what ran when. It is the viewer's scroll bar through time.
"use strict";

const timeline = {
  LANE: 15,

  build() {
    // A lane holds events that cannot overlap: the outermost of some kinds, on one thread.
    const outermost = (tid, ...kinds) => {
      const all = kinds.flatMap((kind) => trace.ofKind(kind)).filter((event) => event.tid === tid);
      let covered = -1;
      return all
        .sort((a, b) => a.id - b.id)
        .filter((e) => e.id > covered && (covered = e.last) >= 0);
    };
    const [first, ...others] = [...trace.threads.values()].filter(({ top }) => top.length);
    const lanes = [
      ["region"],
      ["backward", "batch", "batch_wait", "sync"],
      ["node_run"],
      ["op"],
      ["kernel"],
    ];
    this.lanes = lanes.map((kinds) => outermost(first.tid, ...kinds));
    const busy = others.map(({ tid }) => outermost(tid, "batch", "backward", "op", "work"));
    this.lanes.push(...busy.filter((lane) => lane.length).slice(0, 3));
    this.lanes = this.lanes.filter((lane) => lane.length);

    this.canvas = html("canvas", { "aria-label": "Timeline" });
    byId("timeline").append(this.canvas);
    byId("zoom").onclick = () => this.toggleZoom();
    axis.attach(this.canvas, (ts, y) => {
      const lane = this.lanes[Math.floor((y - this.LANE) / this.LANE)] ?? [];
      return axis.boxAt(lane, ts, this.canvas.clientWidth) ?? eventAtTime(ts);
    });
  },

  toggleZoom() {
    if (axis.isZoomed) axis.showAll();
    else axis.showAround(cursor.event);
    redraw();
  },

  draw() {
    const width = byId("timeline").clientWidth;
    const height = (Math.max(this.lanes.length, 2) + 1) * this.LANE;
    const pen = penFor(this.canvas, width, height);
    axis.drawTicks(pen, width, 7);
    this.lanes.forEach((lane, i) => {
      axis.drawBoxes(pen, lane, width, (i + 1) * this.LANE, this.LANE - 1, colourOf);
    });
    axis.drawCursor(pen, width, height);
    byId("zoom").textContent = axis.isZoomed ? "show all" : "zoom in";
    const { id } = cursor.event;
    byId("position").textContent = `${grouped(id + 1)} of ${grouped(trace.events.length)} ·`;
  },
};
