// The figure of key sets: how a call's tensors and its thread decide which kernels run.
// Its looks are in docs/site/figures.css, and tests/viewer/test_figures.py checks it.
(() => {
  // From the first to run to the last, with what a kernel of each is for.
  const KEYS = {
    Autocast: "casts the arguments to a lower precision",
    Autograd: "records a node, if grad mode is on and an argument requires a gradient",
    ADInplaceOrView: "counts the write, or links the view to its base",
    Conjugate: "carries out the conjugation that was put off, unless the call is a view",
    Python: "hands the call to the mode's __torch_dispatch__",
    BackendSelect: "finds the backend from the device argument, since there is no tensor",
    Dense: "does the work",
  };
  // For each call, the keys at which it falls through.
  const CALLS = {
    "x.mul(x)": ["Autocast", "ADInplaceOrView", "BackendSelect"],
    "x.mm(x)": ["ADInplaceOrView", "BackendSelect"],
    "x.mul_(x)": ["Autocast", "BackendSelect"],
    "x.t()": ["Autocast", "BackendSelect"],
    "ones(2)": ["Autocast", "ADInplaceOrView"],
  };
  const BACKENDS = { cpu: "CPU", sim: "PrivateUse1" };
  const TENSOR = ["requires_grad", "conj()", "made in inference mode"];
  const THREAD = ["no_grad", "inference_mode", "autocast", "a dispatch mode"];

  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

  const figure = document.createElement("figure");
  figure.className = "play keys";
  document.currentScript.after(figure);
  add(figure, "figcaption", {
    textContent: "Choose a call, a tensor and the thread's modes. The leftmost key that is left runs first.",
  });
  const chosen = new Set(["x.mm(x)", "cpu"]);

  function addChoices(name, choices, isExclusive) {
    const row = add(figure, "div", { className: "row" });
    add(row, "span", { className: "name", textContent: name });
    for (const textContent of choices) {
      const onclick = () => {
        if (isExclusive) choices.forEach((other) => chosen.delete(other));
        if (!chosen.delete(textContent)) chosen.add(textContent);
        draw();
      };
      add(row, "button", { type: "button", textContent, onclick });
    }
  }
  addChoices("The call", Object.keys(CALLS), true);
  addChoices("The device", Object.keys(BACKENDS), true);
  addChoices("The tensor", TENSOR, false);
  addChoices("The thread", THREAD, false);
  const table = add(add(figure, "div", { className: "wide" }), "table");
  const kernels = add(figure, "ol");
  const verdict = add(figure, "div", { className: "verdict", ariaLive: "polite" });

  const those = (conditions) => Object.keys(conditions).filter((key) => conditions[key]);

  function draw() {
    for (const button of figure.querySelectorAll("button")) {
      button.ariaPressed = String(chosen.has(button.textContent));
    }
    const call = Object.keys(CALLS).find((each) => chosen.has(each));
    const backend = BACKENDS[chosen.has("cpu") ? "cpu" : "sim"];
    const isOrdinary = !chosen.has("made in inference mode");
    const carried = call.startsWith("x.")
      ? those({
          Autocast: true,
          Autograd: isOrdinary,
          ADInplaceOrView: isOrdinary,
          Conjugate: chosen.has("conj()"),
          Dense: true,
        })
      : [];
    const included = those({
      ADInplaceOrView: !chosen.has("inference_mode"),
      Python: chosen.has("a dispatch mode"),
      BackendSelect: true,
    });
    const excluded = those({ Autocast: !chosen.has("autocast"), Autograd: chosen.has("inference_mode") });
    const left = Object.keys(KEYS).filter(
      (key) => [...carried, ...included].includes(key) && ![...excluded, ...CALLS[call]].includes(key),
    );

    const spelled = (key) => (key === "Dense" ? backend : key.startsWith("Auto") ? key + backend : key);
    table.replaceChildren();
    const head = add(table, "tr");
    for (const textContent of ["", ...Object.keys(KEYS).map(spelled)]) {
      add(add(head, "th"), "span", { textContent });
    }
    for (const [name, keys, textContent, className] of [
      ["from the tensors", carried, "+", ""],
      ["the thread includes", included, "+", ""],
      ["the thread excludes", excluded, "−", "wrong"],
      ["the call falls through", CALLS[call], "−", "wrong"],
      ["left", left, "●", "on"],
    ]) {
      const row = add(table, "tr");
      add(row, "th", { textContent: name });
      for (const key of Object.keys(KEYS)) add(row, "td", keys.includes(key) ? { textContent, className } : {});
    }

    kernels.replaceChildren();
    for (const key of left) {
      const item = add(kernels, "li");
      add(item, "code", { textContent: spelled(key) });
      item.append(` ${KEYS[key]}.`);
    }
    const notes = {
      "requires_grad changes no key: the autograd kernel looks at it.": chosen.has("requires_grad"),
      "no_grad changes no key: it is a flag that the autograd kernel reads.": chosen.has("no_grad"),
      "Outside inference mode, ADInplaceOrView refuses this write.":
        call === "x.mul_(x)" && !isOrdinary && !chosen.has("inference_mode"),
    };
    verdict.textContent = those(notes).join(" ");
  }

  draw();
})();
