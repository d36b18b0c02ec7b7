// One tensor's elements, drawn over its storage. A cell has the same colour and number in both.
"use strict";

const CELL_HEIGHT = 21;

definePanel("upper", "Elements", {
  index: [], // The element that the reader points at.

  hueOf(index) {
    const row = index.length > 1 ? index.at(-2) : 0;
    return `--hue: ${(215 + row * 47) % 360}`;
  },

  cell(place, index) {
    const point = () => index && this.point(index);
    const attributes = {
      "data-place": place,
      style: index && this.hueOf(index),
      onpointerenter: point,
    };
    const onclick = () => index && this.moveTo(index);
    return html(index ? "span.cell.used" : "span.cell", attributes, { onclick }, String(place));
  },

  /** Marks an element in both pictures, and spells out its arithmetic. */
  point(index) {
    const { offset, strides } = this.geometry;
    const place = this.geometry.placeOf(index);
    for (const cell of this.body.querySelectorAll(".cell")) {
      cell.classList.toggle("pointed", Number(cell.dataset.place) === place);
    }
    const terms = [offset, ...index.map((i, d) => `${i}×${strides[d]}`)].join(" + ");
    this.formula.textContent = `${this.record.name}${listText(index)} lies at ${terms} = ${place}`;
  },

  moveTo(index) {
    this.index = index;
    redraw();
  },

  /** A page of the last two dimensions, around the chosen index. */
  grid(across, down) {
    const { sizes } = this.geometry;
    const page = (d, length) => {
      if (d < 0) return [undefined];
      const first = this.index[d] - (this.index[d] % length);
      return Array.from({ length: Math.min(length, sizes[d] - first) }, (_, i) => first + i);
    };
    const [rows, columns] = [page(sizes.length - 2, down), page(sizes.length - 1, across - 2)];
    const cell = (...last) => {
      const index = [...this.index.slice(0, -2), ...last.filter((i) => i !== undefined)];
      return this.cell(this.geometry.placeOf(index), index);
    };
    const ruler = (number) => html("span.ruler", String(number ?? ""));
    const goesOn = columns.at(-1) < sizes.at(-1) - 1;
    return html(
      "div.cells",
      sizes.length > 0 && html("div", ruler(), columns.map(ruler), goesOn && ruler("…")),
      rows.map((row) =>
        html(
          "div",
          ruler(row),
          columns.map((column) => cell(row, column)),
        ),
      ),
    );
  },

  strip(first, length) {
    const places = Array.from({ length }, (_, i) => first + i);
    return html(
      "div.cells.strip",
      places.map((place) => this.cell(place, this.geometry.indexAt(place))),
    );
  },

  /** The whole of a long storage, shaded by how much of each part the tensor uses. */
  coverage(width, first, length) {
    const { storageLength } = this.geometry;
    const canvas = html("canvas");
    const pen = penFor(canvas, width, 16);
    pen.fillStyle = pen.colour("line");
    pen.fillRect(0, 3, width, 10);
    pen.fillStyle = pen.colour("operator");
    for (let x = 0; x < width; x++) {
      // Samples at irrational spacings do not fall in step with any stride.
      const placeOf = (i) =>
        Math.floor(((x + (((x * 6 + i) * 0.618034) % 1)) / width) * storageLength);
      pen.globalAlpha =
        sum([0, 1, 2, 3, 4, 5], (i) => (this.geometry.indexAt(placeOf(i)) ? 1 : 0)) / 6;
      pen.fillRect(x, 3, 1, 10);
    }
    pen.globalAlpha = 1;
    pen.strokeStyle = pen.colour("text");
    pen.strokeRect(
      (first / storageLength) * width + 0.5,
      0.5,
      Math.max(2, (length / storageLength) * width - 1),
      15,
    );
    return canvas;
  },

  indexInputs() {
    const input = (size, d) => {
      const onchange = ({ target }) =>
        this.moveTo(this.index.with(d, clamp(Math.trunc(target.value) || 0, 0, size - 1)));
      const range = { min: 0, max: size - 1, value: this.index[d] };
      return html(
        "input",
        { type: "number", "aria-label": `Index in dimension ${d}`, onchange },
        range,
      );
    };
    return html("span.index", "go to ", this.geometry.sizes.map(input));
  },

  layoutText() {
    const { isContiguous, repeats } = this.geometry;
    return isContiguous
      ? "contiguous"
      : repeats
        ? "a stride of 0 repeats elements"
        : "not contiguous";
  },

  draw(body, tools) {
    const sighting = (tensor) =>
      tensor.sightingAt(cursor.now) ?? tensor.original?.sightingAt(cursor.now);
    const candidates = tensorsInFocus().filter(
      ([tensor]) => sighting(tensor) && !sighting(tensor).tensor.number,
    );
    if (!candidates.length)
      return setChildren(body, nothingToShow("This step involves no tensor."));
    const wanted = candidates.find(([tensor]) => tensor === cursor.tensor);
    const [record] =
      wanted ??
      candidates.find(([, role]) => /^(source|view|target|saved|result)$/.test(role)) ??
      candidates[0];
    const option = ([tensor, role], i) =>
      html(
        "option",
        { value: i, selected: tensor === record && "" },
        role ? `${role}: ${tensor.name}` : tensor.name,
      );
    const onchange = ({ target }) => pickTensor(candidates[target.value][0]);
    tools.append(
      html("select", { "aria-label": "Tensor", onchange }, candidates.slice(0, 50).map(option)),
    );

    const { tensor } = sighting(record);
    const geometry = (this.geometry = new Geometry(tensor));
    const isSame = record === this.record && this.index.length === tensor.sizes.length;
    this.index = tensor.sizes.map((size, d) => (isSame ? Math.min(this.index[d], size - 1) : 0));
    this.record = record;
    const head = html(
      "p",
      html(
        "span.mono",
        `${shapeText(tensor)} strides ${listText(tensor.strides)} offset ${geometry.offset}`,
      ),
      html("span.faint", ` ${this.layoutText()}`),
    );
    if (!geometry.numel) return setChildren(body, head);

    const width = body.clientWidth - 24;
    const cellWidth = Math.max(26, String(geometry.storageLength).length * 7 + 8);
    const across = Math.max(4, Math.floor(width / (cellWidth + 2)));
    const lines = Math.max(4, Math.floor((body.clientHeight - 140) / CELL_HEIGHT));
    const down = clamp(tensor.sizes.at(-2) ?? 1, 1, Math.ceil(lines / 2));
    const room = across * (lines - down);
    const place = geometry.placeOf(this.index);
    const first = geometry.storageLength <= room ? 0 : place - (place % across);
    const length = clamp(geometry.storageLength - first, 0, room);
    const isPaged =
      tensor.sizes.length > 2 || tensor.sizes.at(-1) > across - 2 || tensor.sizes.at(-2) > down;
    const inStorage = [
      `Storage s${tensor.storage} has ${counted(geometry.storageLength, "place")}`,
      html("span.index", "cells show places, not values"),
    ];
    this.formula = html("span.formula.mono");
    body.style.setProperty("--cell", `${cellWidth}px`);
    body.classList.add("elements");
    setChildren(
      body,
      head,
      section([this.formula, isPaged && this.indexInputs()], this.grid(across, down)),
      section(inStorage, length < geometry.storageLength && this.coverage(width, first, length)),
      this.strip(first, length),
    );
    this.point(this.index);
  },
});
