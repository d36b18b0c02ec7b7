// What each event means, in a sentence or two.
"use strict";

function callerOf({ parent }) {
  while (parent && !["op", "node_run", "backward"].includes(parent.kind)) parent = parent.parent;
  if (!parent) return "Your program";
  if (parent.kind === "backward") return "The autograd engine";
  return eventLink(parent, code(shortName(parent.name)));
}

function outcomeOf(op) {
  if (op.args.failed) return "It raised an error.";
  const results = (op.args.outputs ?? []).flat().filter((value) => value?.strides);
  if (!results.length) return "";
  const [result] = results;
  const rest = results.length > 1 && ` It has ${counted(results.length - 1, "more result")}.`;
  const isNew = (record) => op.id <= record.born;
  if (!isNew(objects.tensor(result.tensor))) {
    const isWritten = /_$|^out$/.test(op.name.split(".")[0]) || "out" in op.args.inputs;
    return isWritten
      ? say`It changed ${tensorPhrase(result)} in place.`
      : say`There was nothing to do, so it returned ${tensorPhrase(result)} itself.`;
  }
  if (isNew(objects.storage(result.storage))) {
    return say`The result, ${tensorPhrase(result)}, has ${byteText(result.bytes)} of new
      memory.${rest}`;
  }
  return say`The result, ${tensorPhrase(result)}, is a view: new sizes and strides over the same
    storage ${storageLink(result.storage)}, with no element copied.${rest}`;
}

function keyJob({ name, args }) {
  if (args.origin === "CompositeImplicitAutograd") {
    return "This operator is a composite: it only calls others, which record their own gradients.";
  }
  if (name.startsWith("Autograd")) {
    return "Autograd records a node if an argument requires a gradient, and passes the call on.";
  }
  if (name.startsWith("Autocast"))
    return "Autocast picks the operands' dtype, and passes the call on.";
  if (name === "ADInplaceOrView") {
    return "This kernel counts a write, or links a view to its base, so that backward stays right.";
  }
  if (name === "Conjugate" || name === "Negative") {
    return "A view put off a change of sign. Unless this is a view too, a copy now carries it out.";
  }
  if (name.startsWith("FuncTorch") || name === "Functionalize") {
    return "This key belongs to transforms such as vmap and grad, which wrap tensors.";
  }
  if (name === "BackendSelect")
    return "A factory has no tensor to go by, so its device picks the backend.";
  if (name === "Compile") return "Compiled code puts the call off if it can be fused, or runs it.";
  if (name === "Python") return "The call goes to a TorchDispatchMode.";
  if (name === "Meta") return "The Meta backend works out sizes and dtype, and touches no element.";
  return "This is the backend, the last stop: it checks the arguments and makes the result.";
}

function planSentence({ sizes, loop, dtype, operands }, { name }) {
  if (name !== "TensorIterator") {
    return say`The operands have one shape, dtype and layout, so no plan is needed: one flat loop
      covers the ${listText(sizes)} elements.`;
  }
  const inputs = operands.filter(({ role }) => role !== "output" && role !== "number");
  const isBroadcast = inputs.some((operand) => String(operand.sizes) !== String(sizes));
  const isPromoted = inputs.some((operand) => operand.dtype !== dtype);
  const merged =
    loop.length < sizes.length && ", having merged dimensions that follow on in memory";
  return say`TensorIterator ${isBroadcast ? "broadcast the operands to" : "found the common sizes"}
    ${listText(sizes)}${isPromoted && `, promoted them to ${dtype},`} and planned a loop of
    ${listText(loop)}${merged}.`;
}

const onStream = ({ device, stream }) => say`stream ${String(stream)} of ${code(device)}`;
const collectivePhrase = ({ name, args }) => say`the ${code(name)} of ${collectiveText(args)}`;
const sumOfOps = (event) => counted(event.own("op").length, "operator");

const SENTENCES = new Map(
  Object.entries({
    thread: (a, e) => say`${code(e.name)} is another thread of the program.`,
    line: (a, e) => {
      const what = e.site.line ? "This line of your program" : say`Your function ${code(e.name)}`;
      return say`${what} called ${sumOfOps(e)}, in ${timeText(e.dur)}.`;
    },
    region: (a, e) =>
      say`Your program named this stretch ${code(e.name)}. It called ${sumOfOps(e)}.`,
    step: (a, e) => say`A step of training ends when the optimizer returns, or at
      ${code("end_step")}. Step ${e.name}
      called ${sumOfOps(e)}.`,
    module: (a, e) => {
      const nodes = e.own("node_run").length;
      if (nodes) return say`Backward ran ${counted(nodes, "node")} that belong to ${code(e.name)}.`;
      return say`The module ${code(e.name)} and those inside it called ${sumOfOps(e)}.`;
    },
    optimizer: (a, e) => say`${code(e.name)} updated the parameters from their gradients, with
      ${sumOfOps(e)}.`,
    role: (a, e) => {
      const what = { gradient: "the gradient of", optimizer_state: `the optimizer's ${a.key} for` };
      return say`${tensorPhrase(a.target)} is ${what[a.role] ?? `the ${a.role}`} ${code(e.name)}.`;
    },
    note: (
      a,
    ) => say`Your program left a note here${a.target && say`, about ${tensorPhrase(a.target)}`}.
      It is a stop of the tour above.`,
    collective_issue: (
      a,
      e,
    ) => say`Rank ${String(a.rank)} queued ${collectivePhrase(e)}. The group's
      own thread runs it.`,
    collective: (a, e) => say`Rank ${String(a.rank)} took ${timeText(e.dur)} over its part in
      ${collectivePhrase(e)}.${a.waited_us && ` For the first ${timeText(a.waited_us)}, it waited for rank ${a.waited_for} to begin.`}`,
    collective_wait: (
      a,
      e,
    ) => say`The program of rank ${String(a.rank)} waited ${timeText(e.dur)} for
      ${collectivePhrase(e)}.`,
    bucket: (
      a,
      e,
    ) => say`All the gradients of ${code(e.name)} are ready, so its ${byteText(a.bytes)}
      go to the other ranks while backward runs on. It holds
      ${counted(a.parameters.length, "parameter")}, from ${code(a.parameters[0])}.`,
    library_plan: (a, e) => say`${e.name} ${a.reused ? "had" : "needed"} a plan for this
      problem.${a.declined && ` It declined: ${a.declined}.`}`,
    engine_timed: (a, e) => say`To choose the quickest, ${e.name} timed its engine
      ${String(a.engine)}, which took ${timeText(a.milliseconds * 1e3)}.`,
    label: (a, e) => say`Your program named a ${valueOrNothing(a.target)} ${code(e.name)}.`,
    op: (a, e) => say`${callerOf(e)} called ${code(e.name)}. ${outcomeOf(e)}`,
    key: (a, e) => say`The highest key ${e.parent?.kind === "key" ? "left" : "of the call"} is
      ${code(e.name)}, so the dispatcher runs that column of the operator's table. ${keyJob(e)}`,
    transform: (a, e) => say`The innermost transform is ${code(e.name)}, at level ${a.level}. It
      does its part of the call, unwraps its tensors, and calls again one level out.`,
    rule: (a, e) => say`The batching rule ${code(e.name)} rewrites this call on one example as the
      calls inside it, which work on ${counted(a.batch_size, "example")} at once.`,
    fallback: (a, e) => say`${code(e.name)} could not run on ${code(a.device)}, so its tensors were
      copied to the CPU and back: ${a.reason}.`,
    segment: (a) => say`Compiled code had put off ${counted(a.operators.length, "call")}, and runs
      them now, because ${a.reason}${a.needed_by && ` (${a.needed_by})`}.${
        a.graph && ` CUDA graph: ${a.graph}.`
      }`,
    kernel: (a, e) => say`The kernel ${code(e.name)} does the arithmetic on
      ${code(a.device)}${a.target && ` (${a.target})`}. It sees only pointers, sizes and
      strides, and may use ${counted(a.threads ?? 1, "thread")}.`,
    parallel: (
      a,
    ) => say`${counted(a.items, "item")} were split among ${counted(a.threads, "thread")},
      with at least ${grouped(a.grain)} for each.`,
    load: (a, e) => say`This is the first use of the ${e.name}, so it was loaded from
      ${code(a.path)}.`,
    program: (a, e) => say`The fuser ${a.reused ? "already had a" : "made a new"} program for these
      ${counted(a.calls.length, "call")}, with ${counted(kernelsOf(e).length, "fused kernel")} and
      ${counted(a.steps.length - kernelsOf(e).length, "eager step")}.
      ${link("The Fusion panel", () => showPanel("Fusion"))} shows which call went where.`,
    compile: (a, e) => say`This is the first use of the kernel ${code(e.name)}, so it was
      ${a.cache === "read" ? "read from the cache on disk" : "compiled"}, in ${timeText(e.dur)}.`,
    plan: planSentence,
    tensor_new: (a) => say`A new TensorImpl, ${tensorLink(a.tensor)}, looks at
      ${a.alias_of ? say`the same storage as ${tensorLink(a.alias_of)}` : storageLink(a.storage)}.`,
    tensor_free: (a) => say`The last handle to ${tensorLink(a.tensor)} is gone, so its TensorImpl is
      destroyed. Its storage lives on only if another tensor looks at it.`,
    view: (a) => say`${tensorPhrase(a.view)} is now a view of ${tensorPhrase(a.base)}. It keeps its
      base alive, and a write through either changes both.`,
    write: (a, e) => say`${code(e.name)} wrote to ${tensorPhrase(a.target)}, whose version is now
      ${String(a.target.version ?? 0)}. Backward refuses a saved tensor whose version has moved.`,
    copy: (a) => say`${tensorPhrase(a.source)} is about to be copied, at a cost of
      ${byteText(a.bytes)}, though your program did not ask for a copy by name.
      ${a.why.replace(/^./, (letter) => letter.toUpperCase()).replace(/\.?$/, ".")}`,
    storage_new: (a) => say`Storage ${storageLink(a.storage)} took ${byteText(a.bytes)} on
      ${code(a.device)}. It keeps them for as long as any tensor looks at it.`,
    storage_grow: (a) => say`Storage ${storageLink(a.storage)} was too small, so it moved from
      ${byteText(a.old_bytes)} to ${byteText(a.bytes)} of new memory.`,
    storage_free: (a) => say`No tensor looks at storage ${storageLink(a.storage)} any more, so its
      ${byteText(a.bytes)} go back to the allocator.`,
    segment_new: (a) => say`No cached block would do, so the allocator took a segment of
      ${byteText(a.bytes)} from the device, for ${onStream(a)}.`,
    segment_free: (a) => say`The allocator gave an unused segment of ${byteText(a.bytes)} back to
      ${code(a.device)}.`,
    block_new: (a) => say`The allocator answered a request for ${byteText(a.requested)} with a block
      of ${byteText(a.bytes)}, on ${onStream(a)}.`,
    block_defer: (
      a,
    ) => say`A block of ${byteText(a.bytes)} was freed, but another stream may still be
      using it, so it cannot be handed out until that stream has caught up.`,
    block_free: (a) => say`A block of ${byteText(a.bytes)} is back in the cache. Later work on
      ${onStream(a)} may reuse it at once, since a stream runs in order.`,
    count: (a, e) => say`${a.tensor ? tensorLink(a.tensor) : storageLink(a.storage)}
      ${e.name === "retain" ? "gained" : "lost"} an owner, and now has ${String(a.count)}.`,
    node: (a, e) => say`Autograd added ${code(shortName(e.name))} to the graph, as the
      ${code("grad_fn")} of ${tensorPhrase(a.result)}. In backward it will turn that tensor's
      gradient into ${counted(a.edges.filter(Boolean).length, "gradient")} for the arguments.`,
    save: (
      a,
      e,
    ) => say`The formula of ${nodeLink(objects.node(a.node))} needs ${code(e.name)}, so the
      node keeps ${tensorPhrase(a.saved)}, and with it ${byteText(a.saved.bytes)} of storage,
      alive until backward.`,
    tangent: (a, e) => say`An argument of ${code(e.name)} had a tangent, so forward mode gave
      ${tensorPhrase(a.result)} one too: ${tensorPhrase(a.tangent)}. The rule was ${code(a.how)}.`,
    unsave: (
      a,
    ) => say`${nodeLink(objects.node(a.node))} let go of the tensors that it saved. That is
      why a second backward pass needs ${code("retain_graph")}.`,
    node_free: (
      a,
    ) => say`No tensor or later node leads to ${nodeLink(objects.node(a.node))} any more,
      so it is destroyed.`,
    backward: (
      a,
    ) => say`The engine found ${counted(a.nodes, "node")} behind the result. It runs each
      once all its gradients have arrived, the latest first.`,
    node_run: (a, e) => {
      const node = objects.node(a.node);
      if (node.leaf)
        return say`A gradient has reached the leaf ${tensorLink(node.leaf.id)}, and
        ${code("AccumulateGrad")} puts it in its ${code("grad")}.`;
      const forward = node.event?.enclosing("op");
      return say`The engine ran ${nodeLink(node)}${
        forward &&
        say`, the derivative of
        ${eventLink(forward)}`
      }. It took ${sumOfOps(e)} to turn the gradient of the result into those
        of the arguments.`;
    },
    grad: (a) => {
      const how = {
        kept: "Nothing else held the gradient, so it was kept without a copy.",
        copied: "The gradient was shared, or laid out unlike the leaf, so it was copied.",
        added: "There was one already, so the new one was added to it.",
      }[a.how];
      return say`${tensorPhrase(a.leaf)} has its gradient. ${how}`;
    },
    cast: (a, e) => say`Autocast runs ${code(e.name)} in ${a.to}, so it
      ${a.cached ? "reused its earlier cast of" : "cast"} ${tensorPhrase(a.source)}.`,
    batch: (a) => say`${a.worker === undefined ? "The loader" : `Worker ${a.worker}`} made batch
      ${String(a.batch)}.`,
    batch_wait: (
      a,
      e,
    ) => say`Your program waited ${timeText(e.dur)} for the workers to deliver batch
      ${String(a.batch)}.`,
    enqueue: (a, e) => say`${code(e.name)} was queued on ${onStream(a)}. The program goes on without
      waiting for it${runOf(e) && say`, and it ${eventLink(runOf(e), "runs later")}`}.`,
    work: (a, e) =>
      say`${code(e.name)} ran on ${onStream(a)}${
        queuingOf(e) &&
        say`,
      ${timeText(Math.max(0, e.ts - queuingOf(e).ts))} after it
      ${eventLink(queuingOf(e), "was queued")}`
      }.`,
    event_record: (a) => say`An event was queued on ${onStream(a)}. It will be reached once all the
      work before it there is done.`,
    event_done: (a) => say`All the work before an event on ${onStream(a)} is done, so whatever waits
      for that event may go on.`,
    event_wait: (a) => say`Work that is queued on ${onStream(a)} from now on will not start until an
      event has been reached. The program itself does not wait.`,
    stall: (a, e) =>
      say`For ${timeText(e.dur)}, ${onStream(a)} stood waiting for another stream's event.`,
    sync: (a, e) =>
      say`Your program waited ${timeText(e.dur)} for the ${e.name} on ${code(a.device)}.`,
    capture_begin: (a) =>
      say`From here, the work of ${onStream(a)} is recorded in a CUDA graph, and not run.`,
    capture: (a, e) => say`${code(e.name)} was recorded on ${onStream(a)}. It runs at each replay.`,
    capture_end: (a) => say`The CUDA graph is complete, with ${counted(a.nodes, "node")}.`,
    replay: (a) => say`All the work of a CUDA graph was queued on ${onStream(a)} with one launch.`,
    race: (a) => say`The checker found two accesses that nothing orders: ${a.message}`,
  }),
);

const valueOrNothing = (tensor) => (tensor ? shapeText(tensor) : "tensor");

function sentenceFor(event) {
  const sentence = SENTENCES.get(event.kind)?.(event.args, event);
  return sentence ?? say`${code(event.name)} is of a kind that is newer than this viewer.`;
}
