// Time by operator.
"use strict";

let timesByOperator;

/** {name, calls, own, total} for each operator. `own` leaves out the operators that it called. */
function operatorTimes() {
  if (timesByOperator) return timesByOperator;
  const times = new Map();
  const entry = (op) => entryOf(times, op.name, (name) => ({ name, calls: [], own: 0, total: 0 }));
  for (const op of trace.ofKind("op")) {
    const time = entry(op);
    time.calls.push(op);
    time.own += op.dur;
    time.total += op.dur;
    const caller = op.parent?.enclosing("op");
    if (caller) entry(caller).own -= op.dur;
  }
  return (timesByOperator = largestFirst(times.values(), ({ own }) => own));
}

definePanel("lower", "Time", {
  isWanted: () => trace.ofKind("op").length > 0,

  row({ name, calls, own, total }) {
    const next = () => select(nextAmong(calls));
    const share = (100 * Math.max(0, own)) / (operatorTimes()[0].own || 1);
    return html(
      "tr.pick",
      { onclick: next, title: "Go to its next call" },
      html("td.mono.cut", shortName(name)),
      html("td.share", html("i", { style: `width: ${share}%` })),
      [timeText(Math.max(0, own)), timeText(total), grouped(calls.length)].map((text) =>
        html("td.number", text),
      ),
    );
  },

  draw(body) {
    if (!body.firstChild) {
      this.rows = new Map(operatorTimes().map((time) => [time.name, this.row(time)]));
      const note = `Own time leaves out the operators that it called. The times include the cost of
        tracing, which is most of a small call's.`;
      const queued =
        trace.ofKind("work").length > 0 &&
        " Work on a stream counts only as long as queuing it took.";
      setChildren(
        body,
        table(["operator", "", "#own", "#in all", "#calls"], [...this.rows.values()]),
        html("p.faint", note, queued),
      );
    }
    body.querySelector(".current")?.classList.remove("current");
    this.rows.get(cursor.event.enclosing("op")?.name)?.classList.add("current");
  },
});
