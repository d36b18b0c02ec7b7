// The caching allocator: the segments that it has taken from each device, and their blocks.
"use strict";

const ALLOCATOR_KINDS = ["segment_new", "segment_free", "block_new", "block_defer", "block_free"];

/** The segments that exist once `now` is over, each with the blocks that are not free. */
function segmentsAt(events, now) {
  const [segments, blocks] = [new Map(), new Map()];
  for (const event of events.slice(
    0,
    countUpTo(events, now, ({ id }) => id),
  )) {
    const key = `${event.args.device} ${event.args.address}`;
    const among = event.kind.startsWith("segment") ? segments : blocks;
    if (event.kind.endsWith("free")) among.delete(key);
    else among.set(key, event);
  }
  const all = [...segments.values()].map((event) => ({ event, ...event.args, blocks: [] }));
  const older = [];
  for (const block of blocks.values()) {
    const { device, address } = block.args;
    const offsetIn = (segment) => Number(address) - Number(segment.address);
    const holds = (segment) =>
      segment.device === device && 0 <= offsetIn(segment) && offsetIn(segment) < segment.bytes;
    (all.find(holds)?.blocks ?? older).push(block);
  }
  return { segments: all, older };
}

function drawBlock(block, start, length) {
  const { address, bytes, requested } = block.args;
  const isDeferred = block.kind === "block_defer";
  const percent = (part) => `${(100 * part) / length}%`;
  const attributes = {
    style: `left: ${percent(Number(address) - start)}; width: ${percent(bytes)}`,
    title: isDeferred
      ? `${byteText(bytes)}, freed but in use by another stream`
      : `${byteText(bytes)} for a request of ${byteText(requested)}`,
    classes: [isDeferred && "deferred", cursor.covers(block.id) && "new"],
    onclick: () => select(block),
  };
  return html("span.block", attributes, bytes / length > 0.1 && byteText(bytes));
}

function drawSegment({ event, address, bytes, blocks }, magnifies) {
  const start = Number(address);
  const end = blocks.reduce(
    (most, { args }) => Math.max(most, Number(args.address) + args.bytes - start),
    0,
  );
  // Small blocks in a large segment would be too thin to see, so its free end may be cut short.
  const length =
    magnifies && end > 0 ? Math.min(bytes, 2 ** Math.ceil(Math.log2(end * 1.25))) : bytes;
  const cut = length < bytes && html("small", `the first ${byteText(length)} are shown`);
  const used = sum(blocks, ({ args }) => args.bytes);
  return html(
    "div.segment",
    html(
      "div",
      eventLink(event, `${byteText(bytes)} for ${streamText(event.args)}`),
      html("small", ` ${byteText(used)} in ${counted(blocks.length, "block")}`),
      cut,
    ),
    html(
      "div.blocks",
      blocks.slice(0, 500).map((block) => drawBlock(block, start, length)),
    ),
  );
}

definePanel("upper", "Allocator", {
  isWanted: () => trace.ofKind("block_new").length > 0,
  scale: "Used part",

  draw(body, tools) {
    this.events ??= ALLOCATOR_KINDS.flatMap((kind) => trace.ofKind(kind)).sort(
      (a, b) => a.id - b.id,
    );
    const choose = (scale) => {
      this.scale = scale;
      redraw();
    };
    tools.append(chooser(["Used part", "Whole"], this.scale, choose));
    const { segments, older } = segmentsAt(this.events, cursor.now);
    const bytesOf = (blocks) => byteText(sum(blocks, ({ args }) => args.bytes));
    const blocks = segments.flatMap((segment) => segment.blocks);
    const inState = (wanted) => blocks.filter(({ kind }) => kind === wanted);
    const cached = sum(segments, ({ bytes }) => bytes) - sum(blocks, ({ args }) => args.bytes);
    setChildren(
      body,
      legend([
        ["object", `in use ${bytesOf(inState("block_new"))}`],
        ["autograd", `waiting for a stream ${bytesOf(inState("block_defer"))}`],
        ["line", `cached ${byteText(cached)}`],
      ]),
      segments.slice(0, 40).map((segment) => drawSegment(segment, this.scale === "Used part")),
      segments.length > 40 &&
        html("p.faint", `and ${counted(segments.length - 40, "more segment")}`),
      older.length > 0 &&
        html("p.faint", `${bytesOf(older)} more are in segments that are older than the trace.`),
      !segments.length && !older.length && nothingToShow("The allocator has taken no memory yet."),
    );
  },
});
