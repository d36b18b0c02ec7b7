// The opening view: the trace in brief, with a way into each thing worth seeing.
"use strict";

/** A call that shows every layer: the first that runs a kernel and records a node, if any does. */
function showcase() {
  const candidates = [...trace.ofKind("node").slice(0, 50), ...trace.ofKind("kernel").slice(0, 50)];
  const calls = candidates.map((event) => event.enclosing("op")).filter(Boolean);
  const kinds = ["kernel", "enqueue", "node", "save"];
  const [fullest] = largestFirst(calls, (op) => kinds.filter((kind) => op.own(kind).length).length);
  return fullest ?? trace.ofKind("op")[0] ?? trace.events[0];
}

function finding(question, answer, event, panel) {
  const onclick = () => {
    if (panel) choosePanel(panel);
    select(event);
  };
  return html(
    "button.finding",
    { onclick, disabled: !event && "" },
    html("b", question),
    html("span", answer),
  );
}

const whereabouts = ({ site }) => (site ? `, at ${siteText(site)}` : "");

function timeFinding() {
  const [slowest] = operatorTimes();
  if (!slowest) return null;
  const share = Math.round((100 * slowest.own) / (sum(operatorTimes(), ({ own }) => own) || 1));
  const answer = say`${code(shortName(slowest.name))} has ${String(share)}% of the
    operators' time.`;
  return finding(
    "Where does the time go?",
    answer,
    largestFirst(slowest.calls, (op) => op.dur)[0],
    "Time",
  );
}

function memoryFinding() {
  const isAnswered = trace.answers.some(({ question }) => question === "memory");
  if (isAnswered || !memories[0]?.peak.total) return null;
  const { peak, device } = memories[0];
  const saved =
    peak.parts[SAVED] > 0 && `, and ${byteText(peak.parts[SAVED])} of that is saved for backward`;
  const answer = say`The peak on ${code(device)} is ${byteText(peak.total)}${saved}.`;
  return finding("Who holds the memory?", answer, trace.events[Math.max(0, peak.id)], "Memory");
}

function savedFinding() {
  if (!memories.length) return null;
  const [history] = memories;
  const most = history.levels.reduce((best, next) =>
    next.parts[SAVED] > best.parts[SAVED] ? next : best,
  );
  const largest = history
    .holdersAt(most.id)
    .find((storage) => purposeAt(storage, most.id) === SAVED);
  if (!largest) return null;
  const [{ owner, name, from }] = savesOf(largest, most.id);
  const answer = say`Up to ${byteText(most.parts[SAVED])} at once. The largest is ${code(name)} of
    ${code(shortName(owner.name))}, with ${byteText(largest.bytesAt(most.id))}.`;
  return finding("What is saved for backward?", answer, trace.events[from], "Objects");
}

function copyFinding() {
  if (!trace.about.layers?.includes("tensor")) return null;
  const copies = largestFirst(trace.ofKind("copy"), (copy) => copy.args.bytes);
  const answer = copies.length
    ? say`${counted(copies.length, "hidden copy", "hidden copies")},
        ${byteText(sum(copies, (copy) => copy.args.bytes))} in all. The largest is for
        ${code(copies[0].name)}${whereabouts(copies[0])}.`
    : "Nothing was.";
  return finding("What was copied behind my back?", answer, copies[0], "Elements");
}

function promotionFinding() {
  const differing = ({ args }) =>
    args.operands.find((it) => it.role === "tensor" && it.dtype !== args.dtype);
  const plans = trace.ofKind("plan").filter(differing);
  if (!plans.length) return null;
  const [first] = plans;
  const answer = `${counted(plans.length, "call")} promoted an operand. The first turned
    ${differing(first).dtype} into ${first.args.dtype}${whereabouts(first)}.`;
  return finding("Where did a dtype change?", answer, first);
}

function backwardFinding() {
  const [pass] = trace.ofKind("backward");
  if (!pass) return null;
  const answer = `It runs ${counted(pass.args.nodes, "node")} in ${timeText(pass.dur)}. Step on, and
    watch them light up.`;
  return finding("What does backward do?", answer, pass.own("node_run")[0] ?? pass, "Graph");
}

function streamFinding() {
  const [race] = trace.ofKind("race");
  if (race) return finding("Is there a race?", race.args.message, race);
  const work = trace.ofKind("work");
  if (!work.length) return null;
  const answer = `${counted(streamLanes().length, "stream")} ran
    ${counted(work.length, "piece")} of work, with
    ${counted(trace.ofKind("event_wait").length, "wait")} between them.`;
  return finding(
    "What ran on which stream?",
    answer,
    trace.ofKind("event_wait")[0] ?? work[0],
    "Streams",
  );
}

function failureFinding() {
  const failed = trace.ofKind("op").findLast(({ args }) => args.failed);
  return (
    failed && finding("What failed?", say`${code(failed.name)}${whereabouts(failed)}.`, failed)
  );
}

definePanel("words", "Overview", {
  draw(body) {
    if (body.firstChild) return;
    const figure = (value, caption) => html("div", html("b", value), caption);
    const start = showcase();
    const first = say`Follow ${code(shortName(start.name))} from your line down to its kernel.`;
    // A training run is opened for its answers, and a few lines to see how they work.
    const isUrgent = (answer) => isFault(answer) || trace.about.steps;
    const findings = [
      moduleFinding,
      memoryFinding,
      savedFinding,
      copyFinding,
      promotionFinding,
      fusionFinding,
    ];
    setChildren(
      body,
      html(
        "p.sentence",
        say`This is what happened inside your program. Press ${html("kbd", "→")} to
        step through it, or click anything. Every panel follows.`,
      ),
      html(
        "div.figures",
        figure(grouped(trace.ofKind("op").length), "operator calls"),
        figure(grouped(trace.ofKind("kernel").length + trace.ofKind("enqueue").length), "kernels"),
        figure(timeText(trace.end - trace.start), "in all"),
        figure(byteText(memories[0]?.peak.total ?? 0), "at the peak"),
      ),
      trace.about.steps &&
        !trace.about.dropped &&
        html("p.faint", `This trace ${trace.about.kept}.`),
      failureFinding(),
      trace.answers.filter(isUrgent).map(answerFinding),
      finding("What happens in one call?", first, start),
      backwardFinding(),
      trace.answers.filter((answer) => !isUrgent(answer)).map(answerFinding),
      [...findings, timeFinding, streamFinding].map((find) => find()),
      legend([
        ["module", "modules"],
        ["operator", "operators"],
        ["dispatch", "dispatch keys"],
        ["kernel", "kernels"],
        ["object", "tensors and memory"],
        ["autograd", "autograd"],
        ["stream", "streams and loaders"],
      ]),
    );
  },
});
