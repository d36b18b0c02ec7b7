// A lane for each stream, under the program that feeds them. An arrow is a wait.
"use strict";

const STREAMS = { left: 104, top: 20, pitch: 46, box: 20 };

let lanesOfStreams;

/** {name, rank, work, stalls} for each stream. */
function streamLanes() {
  if (lanesOfStreams) return lanesOfStreams;
  const all = ["work", "stall", "event_done"].flatMap((kind) => trace.ofKind(kind));
  const lanes = [...groupedBy(all, ({ args }) => streamText(args))].map(([name, events]) => {
    const ofKind = (wanted) => events.filter(({ kind }) => kind === wanted);
    return { name, rank: trace.rankOf(events[0]), work: ofKind("work"), stalls: ofKind("stall") };
  });
  return (lanesOfStreams = lanes.sort((a, b) =>
    a.name.localeCompare(b.name, "en", { numeric: true }),
  ));
}

/** {from, to} for each wait: from where an event was reached to where the waiter went on. */
function waitArrows() {
  const reached = new Map(trace.ofKind("event_done").map((event) => [event.args.mark, event]));
  const waits = [...trace.ofKind("stall"), ...trace.ofKind("sync")];
  return waits.map((to) => ({ from: reached.get(to.args.mark), to })).filter(({ from }) => from);
}

function drawArrow(pen, x1, y1, x2, y2) {
  const direction = Math.sign(y2 - y1) || 1;
  pen.beginPath();
  pen.moveTo(x1, y1);
  pen.bezierCurveTo(x1, (y1 + y2) / 2, x2, (y1 + y2) / 2 - 6 * direction, x2, y2 - 5 * direction);
  pen.stroke();
  pen.beginPath();
  pen.moveTo(x2, y2);
  pen.lineTo(x2 - 3.5, y2 - 6 * direction);
  pen.lineTo(x2 + 3.5, y2 - 6 * direction);
  pen.fill();
}

definePanel("upper", "Streams", {
  isWanted: () => streamLanes().length > 0,

  /** Of several ranks, it shows one. */
  prepare(body, rank) {
    const { tid } = trace.busyThreads.find((thread) => thread.rank === rank);
    const own = (kind) => trace.ofKind(kind).filter((event) => event.tid === tid);
    const calls = own("op").filter((op) => !op.parent?.enclosing("op"));
    const streams = streamLanes().filter((lane) => lane.rank === rank);
    const isDrawn = (wait) =>
      trace.rankOf(wait) === rank && (wait.kind === "stall" || wait.tid === tid);
    this.rank = rank;
    this.lanes = [{ name: "your program", work: calls, stalls: own("sync") }, ...streams];
    this.arrows = waitArrows().filter(({ to }) => isDrawn(to));
    const colours = [
      ["operator", "calls"],
      ["stream", "work"],
      ["idle", "waiting"],
      ["alarm", "what it waited for"],
    ];
    const hint = "A call only queues its work. Scroll to zoom, and click a box to go there.";
    setChildren(
      body,
      html("canvas", { "aria-label": "Streams" }),
      legend(colours),
      html("p.faint", hint),
    );
    const pick = (place, y) => {
      const lane = this.lanes[Math.floor((y - STREAMS.top) / STREAMS.pitch)];
      return (
        lane &&
        (axis.boxAt(lane.work, place, this.width) ?? axis.boxAt(lane.stalls, place, this.width))
      );
    };
    axis.attach(body.firstChild, pick, STREAMS.left);
  },

  middleOf(event) {
    const isOnStream = ["work", "stall", "event_done"].includes(event.kind);
    const lane = isOnStream
      ? this.lanes.findIndex(({ name }) => name === streamText(event.args))
      : 0;
    return STREAMS.top + (lane + 0.5) * STREAMS.pitch;
  },

  join(pen, from, start, to, end) {
    const [y1, y2] = [this.middleOf(from), this.middleOf(to)];
    const edge = (Math.sign(y2 - y1) * STREAMS.box) / 2;
    drawArrow(pen, axis.x(start, this.width), y1 + edge, axis.x(end, this.width), y2 - edge);
  },

  drawArrows(pen) {
    pen.strokeStyle = pen.fillStyle = pen.colour("alarm");
    pen.lineWidth = 1.25;
    const inSight = this.arrows.filter(
      ({ from, to }) => axis.startOf(from) <= axis.to && axis.endOf(to) >= axis.from,
    );
    const every = Math.ceil(inSight.length / 200);
    for (const { from, to } of inSight.filter((_, i) => i % every === 0)) {
      this.join(pen, from, axis.startOf(from), to, axis.endOf(to));
    }
    // The chosen call is joined to the work that it queued.
    const { event } = cursor;
    const queued =
      event.kind === "work"
        ? [queuingOf(event)]
        : event.kind === "enqueue"
          ? [event]
          : event.own("enqueue");
    pen.strokeStyle = pen.fillStyle = pen.colour("text");
    pen.setLineDash([3, 3]);
    for (const enqueue of queued.slice(0, 8)) {
      const work = enqueue && runOf(enqueue);
      if (work) this.join(pen, enqueue, axis.startOf(enqueue), work, axis.startOf(work));
    }
  },

  draw(body) {
    const rank = trace.rankOf(cursor.event);
    if (!body.firstChild || rank !== this.rank) this.prepare(body, rank);
    const width = (this.width = body.clientWidth - 24 - STREAMS.left);
    const height = STREAMS.top + this.lanes.length * STREAMS.pitch;
    const pen = penFor(body.firstChild, STREAMS.left + width, height);
    const middle = (i) => STREAMS.top + (i + 0.5) * STREAMS.pitch;
    pen.fillStyle = pen.colour("text");
    this.lanes.forEach(({ name }, i) =>
      pen.fillText(name.replace(/ of rank \d+/, ""), 0, middle(i), STREAMS.left - 6),
    );
    pen.translate(STREAMS.left, 0);
    pen.rect(0, 0, width, height);
    pen.clip();
    axis.drawTicks(pen, width, 7);
    this.lanes.forEach(({ work, stalls }, i) => {
      const top = middle(i) - STREAMS.box / 2;
      pen.fillStyle = pen.colour("wash");
      pen.fillRect(0, top, width, STREAMS.box);
      axis.drawBoxes(pen, work, width, top, STREAMS.box, () => (i ? "stream" : "operator"));
      axis.drawBoxes(pen, stalls, width, top, STREAMS.box, () => "idle");
    });
    axis.drawCursor(pen, width, height);
    this.drawArrows(pen);
  },
});
