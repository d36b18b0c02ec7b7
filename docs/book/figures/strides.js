// The figure with sliders in the chapter on TensorImpl: a matrix, over the storage that it looks at.
// Its looks are in docs/site/figures.css.
(() => {
  const STORED = 24;
  // A name, the least value and the greatest.
  const SLIDERS = [
    ["sizes[0]", 1, 6], ["sizes[1]", 1, 6], ["strides[0]", 0, 12], ["strides[1]", 0, 12],
    ["offset", 0, STORED - 1],
  ];
  // The sliders' values for some views of x = arange(24).view(4, 6).
  const VIEWS = {
    "x": [4, 6, 6, 1, 0],
    "x.t()": [6, 4, 1, 6, 0],
    "x[1:3]": [2, 6, 6, 1, 6],
    "x[:, 1::2]": [4, 3, 6, 2, 1],
    "x[1].expand(3, 6)": [3, 6, 0, 1, 6],
    "x[0].unfold(0, 3, 1)": [4, 3, 1, 1, 0],
  };

  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

  const figure = document.createElement("figure");
  figure.className = "strides";
  document.currentScript.after(figure);
  add(figure, "figcaption", {
    textContent: "Pick a view of x = arange(24).view(4, 6), or move the sliders. " +
      "Point at an element to see where it is stored.",
  });
  const buttons = add(figure, "div", { className: "views" });
  const middle = add(figure, "div", { className: "middle" });
  const controls = add(middle, "div", { className: "controls" });
  const matrix = add(middle, "div", { className: "cells matrix" });
  add(figure, "div", { textContent: "The storage, which never changes:" });
  const storage = add(figure, "div", { className: "cells storage" });
  const formula = add(figure, "div", { className: "formula" });
  const verdict = add(figure, "div", { className: "verdict", ariaLive: "polite" });

  const sliders = SLIDERS.map(([name, min, max]) => {
    const label = add(controls, "label", { textContent: name });
    const slider = add(label, "input", { type: "range", min, max, oninput: draw });
    add(label, "span");
    return slider;
  });
  for (const name of Object.keys(VIEWS)) {
    add(buttons, "button", { type: "button", textContent: name, onclick: () => show(name) });
  }
  for (let at = 0; at < STORED; ++at) add(storage, "span", { textContent: at });

  function show(name) {
    VIEWS[name].forEach((value, i) => (sliders[i].value = value));
    draw();
  }

  function describe(places) {
    if (places.some((at) => at >= STORED)) return "It runs past the storage, which is an error.";
    if (new Set(places).size < places.length) {
      return "Not contiguous, and elements share memory: a write to one changes others.";
    }
    return places.every((at, n) => at === places[0] + n)
      ? "Contiguous: row after row, the elements are neighbours in the storage."
      : "Not contiguous: contiguous() would copy.";
  }

  function draw() {
    const values = sliders.map((slider) => slider.valueAsNumber);
    const [rows, columns, down, across, offset] = values;
    for (const slider of sliders) slider.nextSibling.textContent = slider.value;
    for (const button of buttons.children) {
      button.ariaPressed = String(VIEWS[button.textContent].join() === values.join());
    }

    const places = [];
    matrix.replaceChildren();
    matrix.style.setProperty("--columns", columns);
    for (let i = 0; i < rows; ++i) {
      for (let j = 0; j < columns; ++j) {
        const at = offset + i * down + j * across;
        places.push(at);
        const cell = add(matrix, "span", {
          textContent: at < STORED ? at : "?",
          className: at < STORED ? "used" : "outside",
        });
        cell.onpointerenter = () => {
          for (const old of figure.querySelectorAll(".picked")) old.classList.remove("picked");
          for (const picked of [cell, storage.children[at]]) picked?.classList.add("picked");
          formula.textContent =
            `[${i}][${j}] is storage[${offset} + ${i} * ${down} + ${j} * ${across}] = storage[${at}]`;
        };
      }
    }
    [...storage.children].forEach((cell, at) => (cell.className = places.includes(at) ? "used" : ""));
    matrix.lastChild.onpointerenter();
    verdict.textContent = describe(places);
  }

  show("x[:, 1::2]");
})();
