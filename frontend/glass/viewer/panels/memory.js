// Memory over time, and who holds it: now, or at the peak.
"use strict";

const CHART = { height: 130, top: 18, bottom: 16 };

/** For each column of pixels, the fullest level in it, so that no peak is lost. */
function levelsAcross({ levels }, width) {
  let next = Math.max(1, axis.begunAt(levels, axis.from));
  return Array.from({ length: width }, (_, x) => {
    const end = axis.place(x + 1, width);
    let fullest = levels[next - 1];
    for (; levels[next] && axis.startOf(levels[next]) <= end; next++) {
      if (levels[next].total > fullest.total) fullest = levels[next];
    }
    return fullest;
  });
}

function drawMemoryChart(canvas, history, width) {
  const pen = penFor(canvas, width, CHART.height);
  const floor = CHART.height - CHART.bottom;
  const scale = (floor - CHART.top) / (history.peak.total || 1);
  levelsAcross(history, width).forEach(({ parts }, x) => {
    let y = floor;
    parts.forEach((bytes, purpose) => {
      pen.fillStyle = pen.colour(PURPOSES[purpose][0]);
      pen.fillRect(x, (y -= bytes * scale), 1, bytes * scale);
    });
  });
  axis.drawTicks(pen, width, floor + 9);
  axis.drawCursor(pen, width, floor);
  const x = axis.x(axis.startOf(history.peak), width);
  if (x < 0 || x > width) return;
  pen.fillStyle = pen.colour("text");
  pen.textAlign = x > width / 2 ? "right" : "left";
  const text = `peak ${byteText(history.peak.total)}`;
  pen.fillText(
    x > width / 2 ? `${text} ▾` : `▾ ${text}`,
    x + (x > width / 2 ? 3 : -3),
    CHART.top - 7,
  );
}

function whyAlive(storage, now) {
  const purpose = purposeAt(storage, now);
  if (purpose === PARAMETER) return storage.role === "buffer" ? "a buffer" : "a parameter";
  if (purpose === STATE) return "the optimizer's state";
  if (purpose === GRADIENT) return "a gradient";
  const savers = [...new Set(savesOf(storage, now).map(({ owner }) => owner))];
  if (savers.length)
    return say`saved by ${nodeLink(savers[0])}${savers.length > 1 && ` +${savers.length - 1}`}`;
  const viewers = storage.tensors.filter((tensor) => tensor.isAliveAt(now));
  return viewers.length
    ? `a handle to ${viewers
        .slice(0, 2)
        .map(({ name }) => name)
        .join(", ")}`
    : "just allocated";
}

function holderRow(storage, now) {
  const { namesake } = storage;
  const seen = namesake?.sightingAt(now)?.tensor;
  const maker = makerOf(storage);
  const isNamed = namesake?.label || namesake?.gradientOf;
  const colour = PURPOSES[purposeAt(storage, now)][0];
  return html(
    "tr.pick",
    {
      onclick: () => select(maker ?? cursor.event, namesake),
      title: maker?.site && siteText(maker.site),
    },
    html("td.number", byteText(storage.bytesAt(now))),
    html(
      "td.mono",
      html("i.swatch", { style: `background: var(--${colour})` }),
      isNamed ? namesake.name : seen ? shapeText(seen) : `s${storage.id}`,
    ),
    html(
      "td",
      maker
        ? code(maker.kind === "op" ? shortName(maker.name) : "new")
        : html("span.faint", "before the trace"),
    ),
    html("td", whyAlive(storage, now)),
  );
}

definePanel("lower", "Memory", {
  isWanted: () => memories.length > 0,
  moment: "At the peak",

  draw(body, tools) {
    const set = (field) => (value) => {
      this[field] = value;
      redraw();
    };
    const own = memories.filter(({ rank }) => rank === trace.rankOf(cursor.event));
    const history = own.find(({ device }) => device === this.device) ?? own[0] ?? memories[0];
    const devices = own.map(({ device }) => device);
    if (devices.length > 1) tools.append(chooser(devices, history.device, set("device")));
    if (!body.firstChild) {
      body.append(html("canvas", { "aria-label": "Memory over time" }), html("div"));
      axis.attach(body.firstChild, eventAtPlace);
    }
    drawMemoryChart(body.firstChild, history, body.clientWidth - 24);

    const now = this.moment === "Now" ? cursor.now : history.peak.id;
    const level = history.levelAt(now);
    const holders = history.holdersAt(now);
    const rest = holders.slice(12);
    const restBytes = sum(rest, (storage) => storage.bytesAt(now));
    setChildren(
      body.lastChild,
      legend(PURPOSES.map(([colour, name], i) => [colour, `${name} ${byteText(level.parts[i])}`])),
      html(
        "h3",
        `Who holds ${byteText(level.total)}${trace.about.ranks ? ` of rank ${history.rank}` : ""}`,
        chooser(["At the peak", "Now"], this.moment, set("moment")),
      ),
      table(
        ["#size", "storage of", "made by", "alive as"],
        holders.slice(0, 12).map((storage) => holderRow(storage, now)),
      ),
      rest.length > 0 &&
        html("p.faint", `and ${byteText(restBytes)} in ${counted(rest.length, "smaller storage")}`),
    );
  },
});
