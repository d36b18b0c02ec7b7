// The strip across the top: what ran when. It is the viewer's scroll bar through the trace.
"use strict";

const timeline = {
  LANE: 15,
  NAMES: 136, // The width of the threads' names, which are shown if several have lanes.
  WIDEST_MODULE: 150, // A wider one gives way to the modules inside it.

  build() {
    // A lane holds events that cannot overlap: the outermost of some kinds, on one thread.
    const lane = ({ tid, name }, ...kinds) => {
      const all = kinds.flatMap((kind) => trace.ofKind(kind)).filter((event) => event.tid === tid);
      let covered = -1;
      all.sort((a, b) => a.id - b.id || b.last - a.last);
      return { name, events: all.filter((e) => e.id > covered && (covered = e.last) >= 0) };
    };
    const isUsed = ({ events }) => events.length > 0;
    const [first, ...others] = trace.busyThreads;
    const phases = ["backward", "optimizer", "batch", "batch_wait", "sync"];
    const own = [
      ["step"],
      ["region"],
      phases,
      ["module"],
      ["node_run"],
      ["op", "segment", "collective_wait"],
      ["kernel"],
    ];
    const busy = others.map((thread) => {
      const work = lane(thread, "work");
      return isUsed(work) ? work : lane(thread, ...phases, "module", "op", "collective");
    });
    const shown = busy.filter(isUsed).slice(0, trace.about.ranks ? 15 : 4);
    this.lanes = [...own.map((kinds) => lane(first, ...kinds)).filter(isUsed), ...shown];
    this.modules = this.lanes.find(
      ({ name, events }) => name === first.name && events[0].kind === "module",
    );
    this.left = shown.length ? this.NAMES : 0;

    this.canvas = html("canvas", { "aria-label": "Timeline" });
    byId("timeline").append(this.canvas);
    byId("zoom").onclick = () => this.toggleZoom();
    const pick = (place, y) => {
      const lane = this.lanes[Math.floor((y - this.LANE) / this.LANE)];
      return (lane && axis.boxAt(this.boxesOf(lane), place, this.width)) ?? eventAtPlace(place);
    };
    axis.attach(this.canvas, pick, this.left);
    this.buildSteps();
  },

  buildSteps() {
    const { steps = [], steps_seen: seen } = trace.about;
    const menu = byId("step-menu");
    menu.hidden = !steps.length;
    const option = ({ step, whole }) =>
      html("option", { value: step }, `Step ${step}${whole ? "" : ", in part"}`);
    const whole = steps.filter((step) => step.whole).length;
    const all = whole < seen ? `${whole} of ${counted(seen, "step")}` : "All steps";
    setChildren(menu, html("option", { value: "" }, all), steps.map(option));
    menu.onchange = () => {
      const rows = trace.ofKind("step").filter(({ name }) => name === menu.value);
      const ends = rows.flatMap((row) => [axis.startOf(row), axis.endOf(row)]);
      if (rows.length) axis.show(Math.min(...ends), Math.max(...ends));
      else axis.showAll();
      menu.blur();
      select(rows[0] ?? cursor.event);
    };
  },

  boxesOf(lane) {
    if (lane !== this.modules) return lane.events;
    const refined = (module) => {
      const [left, right] = [axis.startOf(module), axis.endOf(module)].map((at) =>
        axis.x(at, this.width),
      );
      if (right < 0 || left > this.width) return [];
      const inside = right - left > this.WIDEST_MODULE ? module.own("module") : [];
      return inside.length ? inside.flatMap(refined) : [module];
    };
    return lane.events.flatMap(refined);
  },

  toggleZoom() {
    if (axis.isZoomed) axis.showAll();
    else axis.showAround(cursor.event);
    redraw();
  },

  drawControls() {
    const measure = (by) => {
      axis.measureBy(by);
      redraw();
    };
    setChildren(byId("axis"), chooser(AXES, axis.by, measure));
    byId("zoom").textContent = axis.isZoomed ? "show all" : "zoom in";
    const { id, args } = cursor.event;
    byId("position").textContent = `${grouped(id + 1)} of ${grouped(trace.events.length)} ·`;
    byId("step-menu").value = (axis.isZoomed && args.step) || "";
  },

  draw() {
    this.drawControls();
    const width = (this.width = byId("timeline").clientWidth - this.left);
    const height = (Math.max(this.lanes.length, 2) + 1) * this.LANE;
    const pen = penFor(this.canvas, this.left + width, height);
    pen.fillStyle = pen.colour("faint");
    this.lanes.forEach(({ name }, i) => {
      if (!this.left || name === this.lanes[i - 1]?.name) return;
      pen.fillText(clipped(name, 24), 0, (i + 1.5) * this.LANE, this.left - 6);
    });
    pen.translate(this.left, 0);
    pen.rect(0, 0, width, height);
    pen.clip();
    axis.drawTicks(pen, width, 7);
    this.lanes.forEach((lane, i) => {
      axis.drawBoxes(pen, this.boxesOf(lane), width, (i + 1) * this.LANE, this.LANE - 1, colourOf);
    });
    axis.drawCursor(pen, width, height);
  },
};
