// The figure of broadcasting: two shapes, lined up, and which elements meet in the result.
// Its looks are in docs/site/figures.css, and tests/viewer/test_figures.py checks it.
(() => {
  const MOST_DIMS = 3;
  const LARGEST = 6;
  const EXAMPLES = {
    "a matrix and a row": ["3, 4", "4"],
    "a column and a row": ["3, 1", "1, 4"],
    "a bias for each channel": ["2, 3, 4", "2, 1, 1"],
    "a number": ["2, 3", ""],
    "a loss gone wrong": ["4, 1", "4"],
    "no fit": ["3, 4", "3"],
  };

  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

  const figure = document.createElement("figure");
  figure.className = "play broadcasting";
  document.currentScript.after(figure);
  add(figure, "figcaption", {
    textContent: "Pick an example, or type two shapes. Point at an element of a + b to see its sources.",
  });
  const buttons = add(figure, "div", { className: "row" });
  const fields = add(figure, "div", { className: "row" });
  const inputs = ["a", "b"].map((name) =>
    add(add(fields, "label", { textContent: `sizes of ${name} ` }), "input", { size: 9, oninput: draw }),
  );
  const table = add(add(figure, "div", { className: "wide" }), "table");
  const grids = add(figure, "div", { className: "row grids" });
  const verdict = add(figure, "div", { className: "verdict", ariaLive: "polite" });

  for (const [name, shapes] of Object.entries(EXAMPLES)) {
    add(buttons, "button", { type: "button", textContent: name, onclick: () => show(shapes) });
  }

  function show(shapes) {
    shapes.forEach((shape, i) => (inputs[i].value = shape));
    draw();
  }

  const count = (sizes) => sizes.reduce((a, b) => a * b, 1);

  function addRow(name, cells) {
    const row = add(table, "tr");
    add(row, "th", { textContent: name });
    for (const [textContent, className = ""] of cells) add(row, "td", { textContent, className });
  }

  // Draws a tensor as one matrix for each index of its first dimension, and returns its cells.
  function addGrid(name, sizes, label) {
    const [planes, rows, columns] = [1, 1, 1, ...sizes].slice(-3);
    const box = add(grids, "div", { className: "tensor" });
    add(box, "div", { textContent: `${name} [${sizes.join(", ")}]` });
    const cells = [];
    for (let plane = 0; plane < planes; ++plane) {
      const grid = add(box, "div", { className: "cells" });
      grid.style.setProperty("--columns", columns);
      for (let i = 0; i < rows * columns; ++i) {
        cells.push(add(grid, "span", { textContent: label(cells.length) }));
      }
    }
    return cells;
  }

  function draw() {
    const shapes = inputs.map(({ value }) => value.split(/[\s,()[\]]+/).filter(Boolean).map(Number));
    for (const button of buttons.children) {
      button.ariaPressed = String(EXAMPLES[button.textContent].every((x, i) => x === inputs[i].value));
    }
    table.replaceChildren();
    grids.replaceChildren();
    const fits = (size) => Number.isInteger(size) && size >= 1 && size <= LARGEST;
    if (shapes.some((shape) => shape.length > MOST_DIMS || !shape.every(fits))) {
      verdict.textContent = `The figure has room for ${MOST_DIMS} sizes, each from 1 to ${LARGEST}.`;
      return;
    }

    // Line the shapes up at the right. A size that is missing counts as 1.
    const dims = Math.max(...shapes.map((shape) => shape.length));
    const padded = shapes.map((shape) => [...Array(dims - shape.length).fill(1), ...shape]);
    const sizes = padded[0].map((size, d) => Math.max(size, padded[1][d]));
    const clashes = sizes.map((size, d) => padded.some((own) => own[d] !== size && own[d] !== 1));
    const mark = (own, d) => (clashes[d] ? "wrong" : own[d] < sizes[d] ? "on" : "");
    padded.forEach((own, k) =>
      addRow(`sizes of ${"ab"[k]}`, own.map((n, d) => [d < dims - shapes[k].length ? "(1)" : n, mark(own, d)])),
    );
    addRow("sizes of a + b", sizes.map((size, d) => (clashes[d] ? ["?", "wrong"] : [size])));
    const clash = clashes.lastIndexOf(true);
    if (clash >= 0) {
      verdict.textContent =
        `An error: ${padded[0][clash]} meets ${padded[1][clash]}, and neither is 1. ` +
        "Shapes are lined up at the right.";
      return;
    }

    const strides = padded.map((own) => own.map((n, d) => (n < sizes[d] ? 0 : count(own.slice(d + 1)))));
    strides.forEach((own, k) =>
      addRow(`strides of ${"ab"[k]}, expanded`, own.map((stride) => [stride, stride ? "" : "on"])),
    );
    const indexOf = (n) => sizes.map((size, d) => Math.floor(n / count(sizes.slice(d + 1))) % size);
    const sources = (n) => strides.map((own) => indexOf(n).reduce((at, i, d) => at + i * own[d], 0));
    const operands = shapes.map((shape, k) => addGrid("ab"[k], shape, (n) => "ab"[k] + n));
    const result = addGrid("a + b", sizes, (n) => `a${sources(n)[0]} b${sources(n)[1]}`);
    result.forEach((cell, n) => {
      cell.onpointerenter = () => {
        for (const old of grids.querySelectorAll(".on")) old.classList.remove("on");
        for (const each of [cell, ...sources(n).map((at, k) => operands[k][at])]) each.classList.add("on");
      };
    });
    result.at(-1).onpointerenter();
    verdict.textContent =
      `${count(shapes[0])} and ${count(shapes[1])} stored elements give ${count(sizes)}. ` +
      (strides.flat().includes(0) ? "A stride of 0 repeats an element with no copy." : "Nothing repeats.");
  }

  show(EXAMPLES["a column and a row"]);
})();
