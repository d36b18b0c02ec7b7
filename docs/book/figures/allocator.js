// The figure of the caching allocator: the segments and blocks of a small device, on one stream.
// Its looks are in docs/site/figures.css, and tests/viewer/test_figures.py checks it.
(() => {
  const MIB = 2 ** 20;
  const CAPACITY = 64 * MIB;
  const GRANULE = 512;
  const SIZES = [0.5, 2, 6, 12, 30, 60];

  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

  const figure = document.createElement("figure");
  figure.className = "play allocator";
  document.currentScript.after(figure);
  add(figure, "figcaption", {
    textContent:
      "A device of 64 MiB. Allocate, and click a coloured block to free it. " +
      "Start again, and try this: allocate 60, free it, allocate 2, and ask for 60 again.",
  });
  const sizes = add(figure, "div", { className: "row" });
  add(sizes, "span", { textContent: "Allocate MiB:" });
  for (const size of SIZES) addButton(sizes, size, () => allocate(size));
  const other = add(sizes, "input", { size: 6, placeholder: "other ⏎", ariaLabel: "Another size, in MiB" });
  other.addEventListener("keydown", ({ key }) => key === "Enter" && draw(allocate(Number(other.value))));
  const actions = add(figure, "div", { className: "row" });
  addButton(actions, "empty_cache()", () => `${inMib(release())} MiB went back. Only a wholly free segment can.`);
  addButton(actions, "Start again", () => ((segments = []), "The allocator holds nothing."));
  const picture = add(figure, "div", { className: "segments" });
  const totals = add(figure, "div", { className: "totals" });
  const verdict = add(figure, "div", { className: "verdict", ariaLive: "polite" });
  let segments = []; // Each is { bytes, isSmall, blocks }, and a block is { bytes, isFree }.

  function addButton(parent, textContent, action) {
    return add(parent, "button", { type: "button", textContent, onclick: () => draw(action()) });
  }

  const inMib = (bytes) => String(Number((bytes / MIB).toFixed(3)));
  const roundUp = (bytes, step) => Math.ceil(bytes / step) * step;
  const total = (parts) => parts.reduce((sum, part) => sum + part.bytes, 0);
  const allBlocks = () => segments.flatMap((segment) => segment.blocks);

  function release() {
    const before = total(segments);
    segments = segments.filter(({ blocks }) => blocks.some((block) => !block.isFree));
    return before - total(segments);
  }

  function allocate(mebibytes) {
    if (!(mebibytes > 0)) return "A size is a number above 0.";
    const bytes = roundUp(mebibytes * MIB, GRANULE);
    const isSmall = bytes <= MIB; // Small blocks have segments of their own.
    const fitting = segments
      .filter((segment) => segment.isSmall === isSmall)
      .flatMap((segment) => segment.blocks)
      .filter((block) => block.isFree && block.bytes >= bytes);
    let [block] = fitting.sort((a, b) => a.bytes - b.bytes);
    let story = block && `The best fit in the cache was a block of ${inMib(block.bytes)} MiB.`;

    if (!block) {
      const whole = isSmall ? 2 * MIB : bytes < 10 * MIB ? 20 * MIB : roundUp(bytes, 2 * MIB);
      const released = total(segments) + whole > CAPACITY ? release() : 0;
      story = "No free block fits. " + (released ? `It gave ${inMib(released)} MiB back to make room. ` : "");
      if (total(segments) + whole > CAPACITY) {
        const cached = total(allBlocks().filter((each) => each.isFree));
        return `Out of memory. ${story}The device has no room for a segment of ${inMib(whole)} MiB` +
          (cached ? `, and ${inMib(cached)} MiB are cached in pieces that cannot serve.` : ".");
      }
      block = { bytes: whole };
      segments.push({ bytes: whole, isSmall, blocks: [block] });
      story += `It took a segment of ${inMib(whole)} MiB from the device.`;
    }

    block.isFree = false;
    const rest = block.bytes - bytes;
    if (rest <= (isSmall ? 0 : MIB)) return story + (rest ? " The rest is too small to split off." : "");
    const { blocks } = segments.find((segment) => segment.blocks.includes(block));
    blocks.splice(blocks.indexOf(block) + 1, 0, { bytes: rest, isFree: true });
    block.bytes = bytes;
    return `${story} ${inMib(rest)} MiB were split off.`;
  }

  function free({ blocks }, block) {
    const before = block.bytes;
    block.isFree = true;
    for (const side of [1, -1]) {
      const at = blocks.indexOf(block) + side;
      if (blocks[at]?.isFree) block.bytes += blocks.splice(at, 1)[0].bytes;
    }
    const merged = block.bytes > before ? `, and merged into a free block of ${inMib(block.bytes)}` : "";
    return `${inMib(before)} MiB went to the cache${merged}. The device got nothing back.`;
  }

  function draw(story) {
    picture.replaceChildren();
    for (const segment of segments) {
      const bar = add(picture, "div", { className: "segment" });
      bar.style.width = `${(100 * segment.bytes) / CAPACITY}%`;
      for (const block of segment.blocks) {
        const piece = addButton(bar, inMib(block.bytes), () => free(segment, block));
        Object.assign(piece, { disabled: block.isFree, className: block.isFree ? "" : "on" });
        piece.title = `${piece.textContent} MiB, ${block.isFree ? "cached" : "in use"}`;
        piece.style.flexGrow = block.bytes / GRANULE;
      }
    }
    const allocated = total(allBlocks().filter((block) => !block.isFree));
    totals.textContent =
      `allocated ${inMib(allocated)}, reserved ${inMib(total(segments))}, ` +
      `left on the device ${inMib(CAPACITY - total(segments))}`;
    verdict.textContent = story;
  }

  [6, 6, 12].forEach(allocate);
  free(segments[0], segments[0].blocks[0]);
  draw("Each bar is a segment. Blocks of 6, 6 and 12 MiB were allocated, and the first was freed.");
})();
