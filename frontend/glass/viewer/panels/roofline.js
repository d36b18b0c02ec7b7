// Each kernel against the machine's two limits: how fast it computes, and how fast its memory is.
"use strict";

const ROOFLINE = { left: 52, right: 10, top: 18, bottom: 32, mostPoints: 300, mostRows: 12 };
const BOUND_COLOURS = { compute: "kernel", memory: "dispatch" };

const percentText = (share) =>
  `${share < 0.1 ? (100 * share).toFixed(1) : Math.round(100 * share)}%`;

/** What a call computes and moves, and how near the roof that brings it. */
function costSentence(op) {
  const { flops, traffic, roofline, bound } = op?.args ?? {};
  if (!flops || !traffic) return null;
  const limit = bound === "memory" ? "memory bandwidth" : "arithmetic";
  const share =
    roofline && link(`${percentText(roofline)} of the roofline`, () => showPanel("Roofline"));
  return html(
    "p.faint",
    `It does ${metricText(flops, "FLOP")} on ${byteText(traffic)}.`,
    share && say` That ran at ${share}, which ${limit} sets here.`,
  );
}

/** A logarithmic scale over whole decades that hold the values. */
function decades(values, from, to) {
  const powers = values.map(Math.log10);
  const low = Math.floor(Math.min(...powers) - 0.05);
  const high = Math.ceil(Math.max(...powers) + 0.1);
  const ticks = Array.from({ length: high - low + 1 }, (_, i) => Number(`1e${low + i}`));
  return { ticks, at: (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from) };
}

definePanel("lower", "Roofline", {
  isWanted: () => trace.about.machine !== undefined,

  grid(x, y, width, height) {
    const { left, right, top, bottom } = ROOFLINE;
    const floor = height - bottom;
    const upright = (value) => [
      svg("path.grid", { d: `M${x.at(value)} ${top}V${floor}` }),
      svg("text.heading", { x: x.at(value), y: floor + 13 }, String(value)),
    ];
    const level = (value) => [
      svg("path.grid", { d: `M${left} ${y.at(value)}H${width - right}` }),
      svg("text.tick", { x: left - 5, y: y.at(value) + 4 }, metricText(value, "")),
    ];
    return [
      x.ticks.map(upright),
      y.ticks.map(level),
      svg("text.tick", { x: left - 5, y: 9 }, "FLOP/s"),
      svg("text.heading", { x: (left + width) / 2, y: height - 4 }, "FLOPs for each byte moved"),
    ];
  },

  /** The slope that bandwidth sets, up to the level that arithmetic sets for each dtype. */
  roofs(bandwidth, peaks, x, y) {
    const start = Math.max(x.ticks[0], y.ticks[0] / bandwidth);
    const end = x.at(x.ticks.at(-1));
    const byPeak = groupedBy(peaks, ([, peak]) => peak);
    const roof = ([peak, dtypes], i) => {
      const d = `M${x.at(start)} ${y.at(start * bandwidth)}L${x.at(peak / bandwidth)} ${y.at(peak)}H${end}`;
      const text = `${dtypes.map(([dtype]) => dtype).join(", ")} ${metricText(peak, "FLOP/s")}`;
      const place = { x: end - 3 - 150 * i, y: y.at(peak) - 5 };
      return [svg("path.roof", { d }), svg("text.tick", place, text)];
    };
    const middle = Math.sqrt((start * Math.min(...byPeak.keys())) / bandwidth);
    const label = { x: x.at(middle) - 8, y: y.at(middle * bandwidth) - 6 };
    return [[...byPeak].map(roof), svg("text.tick", label, metricText(bandwidth, "B/s"))];
  },

  chart(groups, current, width, height) {
    const { bandwidth, flops = {} } = trace.about.machine?.[groups[0].device] ?? {};
    const peaks = Object.entries(flops).filter(([dtype]) =>
      groups.some((it) => it.dtype === dtype),
    );
    const { left, right, top, bottom } = ROOFLINE;
    const across = [
      ...groups.map((it) => it.intensity),
      ...peaks.map(([, p]) => (2 * p) / bandwidth),
    ];
    const x = decades(across, left, width - right);
    const y = decades(
      [...groups.map((it) => it.rate), ...peaks.map(([, p]) => p)],
      height - bottom,
      top,
    );
    const point = (group) => {
      const [cx, cy] = [x.at(group.intensity), y.at(group.rate)];
      const r = 3 + 8 * Math.sqrt(group.time / groups[0].time);
      const look = { style: `--colour: var(--${BOUND_COLOURS[group.bound] ?? "operator"})` };
      const words = `${shortName(group.name)}, ${metricText(group.rate, "FLOP/s")}`;
      const onclick = () => select(nextAmong(group.calls));
      const isLeft = cx < width / 2;
      const label = {
        x: cx + (isLeft ? -r : r),
        y: cy + r + 13,
        "text-anchor": isLeft ? "start" : "end",
      };
      return [
        svg(
          "circle.point",
          look,
          { cx, cy, r, onclick, classes: [group === current && "current"] },
          svg("title", words),
        ),
        group === current && svg("text.name", label, words),
      ];
    };
    return svg(
      "svg.roofline",
      { width, height },
      this.grid(x, y, width, height),
      peaks.length > 0 && this.roofs(bandwidth, peaks, x, y),
      groups.filter((group) => group !== current).map(point),
      current && point(current),
    );
  },

  row(group, current) {
    const { name, calls, time, leastTime, rate } = group;
    const [result] = calls[0].args.outputs ?? [];
    const figures = [grouped(calls.length), timeText(time), metricText(rate, "")];
    figures.push(leastTime ? percentText(leastTime / time) : "");
    return html(
      "tr.pick",
      { onclick: () => select(nextAmong(calls)), classes: [group === current && "current"] },
      html("td.mono.cut", shortName(name), html("span.faint", result && ` → ${valueText(result)}`)),
      figures.map((text) => html("td.number", text)),
    );
  },

  draw(body) {
    const all = callsByCost();
    if (!all.length) return setChildren(body, nothingToShow("No kernel's time was recorded."));
    const op = primitiveAround(cursor.event) ?? primitiveInside(cursor.event);
    const current = all.find(({ calls }) => calls.includes(op));
    const { device } = current ?? all[0];
    const groups = all.filter(
      (it, i) => it.device === device && (i < ROOFLINE.mostPoints || it === current),
    );
    const isMeasured = trace.about.machine?.[device];
    const bounds = Object.entries(BOUND_COLOURS).map(([bound, colour]) => [
      colour,
      `bound by ${bound}`,
    ]);
    const note = isMeasured
      ? `A dot is the calls on ${device} that do the same work, and its area is their time. One can
        stand above the roof if its operands were in cache.`
      : `The limits of ${device} were not measured for this trace, so there is no roof.`;
    const rows = groups.slice(0, ROOFLINE.mostRows).map((group) => this.row(group, current));
    setChildren(
      body,
      this.chart(groups, current, body.clientWidth - 24, clamp(body.clientHeight - 44, 190, 440)),
      isMeasured && legend(bounds),
      table(["call", "#calls", "#time", "#FLOP/s", "#of the roof"], rows),
      html("p.faint", note),
    );
  },
});
