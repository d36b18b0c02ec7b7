// Handles, the TensorImpls that they own, and the storages that those look at.
"use strict";

const IMPL_HEIGHT = 50;
const HANDLE_PITCH = 20;

/** Whether it exists at some moment of the chosen event, and is not only a temporary inside it. */
function isPresent(record) {
  return (
    record.isAliveAt(cursor.now) || (cursor.covers(record.died) && !cursor.covers(record.born))
  );
}

function lifeClasses(record) {
  return [cursor.covers(record.born) && "new", record.died <= cursor.now && "dead"];
}

function curve(x1, y1, x2, y2) {
  const bend = (x2 - x1) / 2;
  const d = `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}`;
  return svg("path.edge", { d, "marker-end": "url(#owns)" });
}

/** A box with a title, a tag at the right, and further lines. */
function objectBox(kind, { x, y, width, height }, title, tag, lines) {
  const room = Math.floor((width - 16) / 6.7);
  return svg(
    `g.box.${kind}`,
    { transform: `translate(${x} ${y})` },
    svg("title", [title, ...lines].join("\n")),
    svg("rect", { width, height, rx: 6 }),
    svg(
      "text.name",
      { x: 8, y: 15 },
      clipped(title, Math.floor((width - 20 - tag.length * 6) / 7.2)),
    ),
    svg("text.tag", { x: width - 8, y: 15 }, tag),
    lines.map((line, i) => svg("text.mono", { x: 8, y: 30 + 13 * i }, clipped(line, room))),
  );
}

function handlesOf(tensor) {
  if (tensor.died <= cursor.now) return { handles: [], count: 0 };
  const holds = tensor.holdsAt(cursor.now);
  const others = tensor.otherHandlesAt(cursor.now);
  const handles = holds.slice(0, 3).map((hold) => ({ text: holdText(hold), kind: hold.kind }));
  if (holds.length > 3) handles.push({ text: `${holds.length - 3} more`, kind: "base" });
  if (others)
    handles.unshift({ text: others > 1 ? `Tensor × ${others}` : "Tensor", kind: "plain" });
  return { handles, count: holds.length + others };
}

function drawImpl(tensor, role, top, columns) {
  const { handles, count } = handlesOf(tensor);
  const height = Math.max(IMPL_HEIGHT, handles.length * HANDLE_PITCH);
  const middle = top + height / 2;
  const seen = (tensor.sightingAt(cursor.now) ?? tensor.original?.sightingAt(cursor.now))?.tensor;
  const notes = [
    `strides ${listText(seen?.strides ?? [])}`,
    seen?.offset && `offset ${seen.offset}`,
  ];
  notes.push(seen?.version && `version ${seen.version}`);
  const lines = seen ? [shapeText(seen), notes.filter(Boolean).join(" ")] : [tensor.dtype];
  const place = { ...columns.impl, y: middle - IMPL_HEIGHT / 2, height: IMPL_HEIGHT };
  const isUnnamed = !tensor.label && !tensor.gradientOf;
  const kin =
    isUnnamed &&
    tensor.original &&
    `${tensor.base ? "view" : "alias"} of ${(tensor.base ?? tensor.original).name}`;
  const name = tensor.module ? pathEnd(tensor.name, (place.width - 62) / 7.2) : tensor.name;
  const title = [name, isUnnamed ? (role ?? kin) : undefined].filter(Boolean).join(" · ");
  const box = objectBox("impl", place, title, count ? `count ${count}` : "freed", lines);
  const open = () => {
    choosePanel("Elements");
    pickTensor(tensor);
  };
  fill(
    box,
    [],
    [{ classes: [...lifeClasses(tensor), tensor === cursor.tensor && "picked"], onclick: open }],
  );

  const { x, width } = columns.handle;
  const drawHandle = ({ text, kind }, i) => {
    const y = middle + (i - (handles.length - 1) / 2) * HANDLE_PITCH;
    const shown = clipped(text, Math.floor((width - 10) / 5.9));
    const length = Math.min(width, shown.length * 5.9 + 16);
    return svg(
      `g.handle.${kind}`,
      svg(
        "title",
        kind === "plain" ? "In your program, or the arguments of a call that is running" : text,
      ),
      svg("rect", { x: x + width - length, y: y - 8.5, width: length, height: 17, rx: 8.5 }),
      svg("text", { x: x + width - length / 2, y: y + 4 }, shown),
      curve(x + width, y, columns.impl.x, middle + (y - middle) / 3),
    );
  };
  return { height, middle, parts: [handles.map(drawHandle), box] };
}

function drawFamily(storage, roles, top, columns) {
  const present = storage.tensors.filter((tensor) => isPresent(tensor) || roles.has(tensor));
  const shown = largestFirst(present, (tensor) => roles.has(tensor))
    .slice(0, 6)
    .sort((a, b) => a.id - b.id);
  let bottom = top;
  const impls = shown.map((tensor) => {
    const impl = drawImpl(tensor, roles.get(tensor), bottom, columns);
    bottom += impl.height + 6;
    return impl;
  });
  bottom = Math.max(bottom, top + IMPL_HEIGHT + 6);
  const middle = (top + bottom - 6) / 2;
  const count = present.filter((tensor) => tensor.died > cursor.now).length;
  const lines = [`${byteText(storage.bytesAt(cursor.now))}, ${storage.device}`];
  const tag = storage.died <= cursor.now ? "freed" : `count ${count}`;
  const box = objectBox(
    "storage",
    { ...columns.storage, y: middle - 19, height: 38 },
    `s${storage.id}`,
    tag,
    lines,
  );
  fill(box, [], [{ classes: lifeClasses(storage), onclick: () => select(makerOf(storage)) }]);
  const start = columns.impl.x + columns.impl.width;
  const edges = impls.map(({ middle: y }) =>
    curve(start, y, columns.storage.x, middle + (y - middle) / 12),
  );
  return { bottom: bottom + 8, parts: [edges, impls.map(({ parts }) => parts), box] };
}

definePanel("upper", "Objects", {
  scope: "In this step",

  storages(roles) {
    if (this.scope === "In this step" && roles.size) {
      const touched = largestFirst(
        roles.keys(),
        (tensor) => tensor === cursor.tensor || roles.get(tensor) === "result",
      );
      return [...new Set(touched.map((tensor) => tensor.storage).filter(Boolean))].slice(0, 16);
    }
    const alive = [...objects.storages.values()].filter((storage) => storage.isAliveAt(cursor.now));
    return largestFirst(alive, (storage) => storage.bytesAt(cursor.now)).slice(0, 16);
  },

  draw(body, tools) {
    const choose = (scope) => {
      this.scope = scope;
      redraw();
    };
    tools.append(chooser(["In this step", "Largest alive"], this.scope, choose));
    const roles = new Map(tensorsInFocus());
    const storages = this.storages(roles);
    if (!storages.length) return setChildren(body, nothingToShow("No tensor exists yet."));

    const width = clamp(body.clientWidth - 24, 460, 860);
    const column = (from, to) => ({ x: from * width, width: (to - from) * width - 1 });
    const columns = { handle: column(0, 0.28), impl: column(0.32, 0.72), storage: column(0.76, 1) };
    const heading = (text, { x, width }) => svg("text.heading", { x: x + width / 2, y: 10 }, text);
    let top = 20;
    const families = storages.map((storage) => {
      const family = drawFamily(storage, roles, top, columns);
      top = family.bottom;
      return family.parts;
    });
    const headings = [
      heading("handles", columns.handle),
      heading("TensorImpl", columns.impl),
      heading("Storage", columns.storage),
    ];
    setChildren(
      body,
      svg("svg.objects", { width, height: top }, arrowhead("owns"), headings, families),
    );
  },
});
