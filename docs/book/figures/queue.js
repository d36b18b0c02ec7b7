// The figure of the engine: a program's backward graph, run one node at a time.
// Its looks are in docs/site/figures.css, and tests/viewer/test_figures.py checks it.
(() => {
  const MOST_LINES = 12;
  const EXAMPLES = {
    "a value used twice": "x = 3\ny = x * x\nz = y * x\nloss = z + y",
    "two branches": "x = 1\nw = 2\na = x.sin()\nb = w.exp()\nc = a.exp()\nloss = b * c",
    "a residual connection": "x = 2\nw = 3\nh = x * w\nf = h.sin()\ng = f * w\nloss = h + g",
  };
  // A node's name, its value, and its slope by each input.
  const OPERATORS = {
    "+": ["AddBackward0", (a, b) => a + b, () => [1, 1]],
    "-": ["SubBackward0", (a, b) => a - b, () => [1, -1]],
    "*": ["MulBackward0", (a, b) => a * b, (a, b) => [b, a]],
    exp: ["ExpBackward0", Math.exp, (a) => [Math.exp(a)]],
    sin: ["SinBackward0", Math.sin, (a) => [Math.cos(a)]],
  };
  const [WIDTH, HEIGHT, ACROSS, DOWN] = [132, 56, 166, 76];

  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  function addShape(parent, tag, attributes, textContent = "") {
    const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    return parent.appendChild(Object.assign(shape, { textContent }));
  }

  const figure = document.createElement("figure");
  figure.className = "play queue";
  document.currentScript.after(figure);
  add(figure, "figcaption", {
    textContent:
      "Step through loss.backward(), or edit the program. A line is a leaf's number, " +
      "or one of a + b, a - b, a * b, a.exp() and a.sin(). The last line is the loss.",
  });
  const buttons = add(figure, "div", { className: "row" });
  const middle = add(figure, "div", { className: "row" });
  const editor = add(middle, "textarea", {
    rows: 7, cols: 20, spellcheck: false, ariaLabel: "The program", oninput: () => draw(0),
  });
  const side = add(middle, "div", { className: "side" });
  const controls = add(side, "div", { className: "row" });
  const back = add(controls, "button", { type: "button", textContent: "Back", onclick: () => draw(steps - 1) });
  const next = add(controls, "button", { type: "button", textContent: "Run a node", onclick: () => draw(steps + 1) });
  const queue = add(side, "div", { className: "ready" });
  const verdict = add(side, "div", { className: "verdict", ariaLive: "polite" });
  const picture = addShape(add(figure, "div", { className: "wide" }), "svg", { role: "img" });
  let steps = 0;

  for (const [textContent, program] of Object.entries(EXAMPLES)) {
    const onclick = () => ((editor.value = program), draw(0));
    add(buttons, "button", { type: "button", textContent, onclick });
  }

  // The forward pass. It returns the loss's node. A leaf's outranks every other in the queue.
  function record(program) {
    const lines = program.split("\n").map((line) => line.trim()).filter(Boolean);
    if (!lines.length || lines.length > MOST_LINES) throw Error(`Write from 1 to ${MOST_LINES} lines.`);
    const known = new Map();
    let recorded = 0;
    const nodes = lines.map((line) => {
      const form = /^(\w+) *= *(?:(-?\d+(?:\.\d+)?)|(\w+) *([-+*]) *(\w+)|(\w+)\.(exp|sin)\(\))$/.exec(line);
      if (!form) throw Error(`"${line}" is none of the forms above.`);
      const [, label, number, left, sign, right, only, method] = form;
      let node = { label, name: "AccumulateGrad", rank: Infinity, value: Number(number), edges: [], slopes: [] };
      if (number === undefined) {
        const edges = (sign ? [left, right] : [only]).map((input) => known.get(input));
        if (edges.includes(undefined)) throw Error(`"${line}" uses a name that no earlier line sets.`);
        const [name, value, slopes] = OPERATORS[sign ?? method];
        const values = edges.map((edge) => edge.value);
        node = { label, name, rank: recorded++, value: value(...values), edges, slopes: slopes(...values) };
      }
      known.set(label, node);
      return node;
    });
    return nodes.at(-1);
  }

  // The backward pass, as far as `count` nodes.
  function run(root, count) {
    const nodes = [Object.assign(root, { awaited: 0, grad: 1 })];
    for (const node of nodes) {
      for (const edge of node.edges) {
        if (!nodes.includes(edge)) nodes.push(Object.assign(edge, { awaited: 0 }));
        ++edge.awaited;
      }
    }
    const ready = [root];
    const ran = [];
    while (ran.length < count && ready.length) {
      const node = ready.shift();
      ran.push(node);
      node.edges.forEach((edge, i) => {
        edge.grad = (edge.grad ?? 0) + node.grad * node.slopes[i];
        if (--edge.awaited === 0) ready.push(edge);
      });
      ready.sort((a, b) => b.rank - a.rank || nodes.indexOf(b) - nodes.indexOf(a));
    }
    return { nodes, ready, ran };
  }

  const rounded = (number) => String(Number(number.toPrecision(4)));

  function drawGraph({ nodes, ready, ran }) {
    const columns = [];
    for (const node of nodes.toSorted((a, b) => (b.edges.length && b.rank + 1) - (a.edges.length && a.rank + 1))) {
      const column = node.column ?? 0;
      for (const edge of node.edges) edge.column = Math.max(edge.column ?? 0, column + 1);
      columns[column] = (columns[column] ?? 0) + 1;
      Object.assign(node, { x: 2 + column * ACROSS, y: 34 + (columns[column] - 1) * DOWN });
    }
    const width = (columns.length - 1) * ACROSS + WIDTH + 4;
    picture.setAttribute("viewBox", `0 0 ${width} ${Math.max(...columns) * DOWN + 20}`);
    picture.style.cssText = `max-width: ${width}px; min-width: ${width * 0.7}px`;
    for (const node of nodes) {
      node.edges.forEach((edge, i) => {
        // An edge that passes a column goes over it, or between its rows.
        const isLong = edge.x - node.x > ACROSS;
        const [x, y, endY] = [node.x + WIDTH, node.y + 22 + 12 * i, edge.y + 22 + 12 * i];
        const over = Math.max(node.y, edge.y) - 7 - 5 * i;
        const middle = isLong ? `C${x + 16} ${y} ${x + 8} ${over} ${x + 34} ${over} H${edge.x - 34}` : "";
        const start = isLong ? `${edge.x - 8} ${over}` : `${x + 17} ${y}`;
        const d = `M${x} ${y} ${middle} C${start} ${edge.x - 20} ${endY} ${edge.x} ${endY} m-6 -4 l6 4 l-6 4`;
        addShape(picture, "path", { d, class: ran.at(-1) === node ? "on" : "" });
      });
    }
    for (const node of nodes) {
      const state = ran.includes(node) ? "ran" : ready.includes(node) ? "ready" : `awaits ${node.awaited}`;
      const box = addShape(picture, "g", { class: state.split(" ")[0], transform: `translate(${node.x} ${node.y})` });
      addShape(box, "rect", { width: WIDTH, height: HEIGHT, rx: 5 });
      [
        node.name,
        `for ${node.label}${node.edges.length ? `, #${node.rank}` : ""}: ${state}`,
        node.grad === undefined ? "" : `gradient ${rounded(node.grad)}`,
      ].forEach((line, i) => addShape(box, "text", { x: WIDTH / 2, y: 16 + 16 * i }, line));
    }
  }

  function describe({ ran, ready }) {
    const last = ran.at(-1);
    if (!last) return "The engine has counted the edges into each node. Only the loss's node is ready.";
    const did = last.edges.length
      ? `sent ${last.edges.map((edge, i) => `${rounded(last.grad * last.slopes[i])} to ${edge.label}`).join(" and ")}`
      : `added ${rounded(last.grad)} to ${last.label}.grad`;
    const then = ready.length > 1 ? " A leaf goes first, and then the node that was recorded last." : "";
    return `${last.name} for ${last.label} ${did}.${ready.length ? then : " The pass is over."}`;
  }

  function draw(count) {
    steps = count;
    for (const button of buttons.children) {
      button.ariaPressed = String(EXAMPLES[button.textContent] === editor.value);
    }
    picture.replaceChildren();
    let root;
    try {
      root = record(editor.value);
    } catch (error) {
      back.disabled = next.disabled = true;
      queue.textContent = "";
      verdict.textContent = error.message;
      return;
    }
    const pass = run(root, steps);
    back.disabled = steps === 0;
    next.disabled = !pass.ready.length;
    queue.textContent = `Ready queue: ${pass.ready.map((node) => node.label).join(", ") || "empty"}`;
    verdict.textContent = describe(pass);
    drawGraph(pass);
  }

  buttons.firstChild.click();
})();
