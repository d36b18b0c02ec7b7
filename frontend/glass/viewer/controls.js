// The buttons and the keys.
"use strict";

const step = (direction) => select(neighbour(direction, isShown));
const stepToOperator = (direction) => select(neighbour(direction, ({ kind }) => kind === "op"));
const stepRows = (distance) => select(tree.rowAfter(distance));

function stepOut() {
  let { parent } = cursor.event;
  while (parent && !isShown(parent)) parent = parent.parent;
  if (parent) tree.toggle(parent);
}

let playing;

function togglePlay() {
  const advance = () => {
    const next = neighbour(1, (event) => detailOf(event) === 0);
    if (next) select(next);
    else togglePlay();
  };
  playing = playing ? clearInterval(playing) : setInterval(advance, 450);
  byId("play").textContent = playing ? "Pause" : "Play";
}

function toggleTheme() {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
  if (cursor.event) redraw();
}

function toggleAxis() {
  axis.measureBy(AXES.find((by) => by !== axis.by));
  redraw();
}

// How the help names the keys, what they do, and the action of each.
const KEYS = [
  ["→ ←", "The next or previous event", { ArrowRight: () => step(1), ArrowLeft: () => step(-1) }],
  [
    "↓ ↑",
    "The next or previous row, over closed branches",
    { ArrowDown: () => stepRows(1), ArrowUp: () => stepRows(-1) },
  ],
  [
    "PgDn PgUp",
    "Twenty rows on or back",
    { PageDown: () => stepRows(20), PageUp: () => stepRows(-20) },
  ],
  [
    "Home End",
    "The first or last row",
    { Home: () => stepRows(-Infinity), End: () => stepRows(Infinity) },
  ],
  [
    "n p",
    "The next or previous operator",
    { n: () => stepToOperator(1), p: () => stepToOperator(-1) },
  ],
  ["Enter", "Open or close the branch", { Enter: () => tree.toggle(cursor.event) }],
  ["Backspace", "Close the branch around this event", { Backspace: stepOut }],
  ["Space", "Play or pause", { " ": togglePlay }],
  ["z", "Zoom the timeline to this event, or out again", { z: () => timeline.toggleZoom() }],
  ["o", "Measure the timeline by time, or by the order of events", { o: toggleAxis }],
  [
    "] [",
    "The next or previous stop of the tour",
    { "]": () => tour.go(tour.at + 1), "[": () => tour.go(tour.at - 1) },
  ],
  ["s", "Share a link or a picture", { s: showSharing }],
  ["/", "Search", { "/": () => search.input.select() }],
  ["t", "Light or dark", { t: toggleTheme }],
  ["?", "This list", { "?": showKeys }],
];

function showKeys() {
  const row = ([keys, text]) =>
    html(
      "tr",
      html(
        "td",
        keys.split(" ").map((key) => [html("kbd", key), " "]),
      ),
      html("td", text),
    );
  const mouse =
    "On the timeline, the memory chart and the streams: click or drag to move, " +
    "scroll to zoom, and hold Shift to pan.";
  showDialog("Keys", html("table", KEYS.map(row)), html("p", mouse));
}

function connectControls() {
  byId("previous").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
  byId("previous-op").onclick = () => stepToOperator(-1);
  byId("next-op").onclick = () => stepToOperator(1);
  byId("play").onclick = togglePlay;
  byId("help").onclick = showKeys;
  byId("share").onclick = showSharing;
  onhashchange = followAddress;
  onkeydown = (press) => {
    if (press.ctrlKey || press.metaKey || press.altKey || byId("dialog").open) return;
    if (press.target.matches("input, select")) return;
    if (press.target.matches("button:focus-visible") && [" ", "Enter"].includes(press.key)) return;
    const action = KEYS.map(([, , actions]) => actions[press.key]).find(Boolean);
    if (!action) return;
    press.preventDefault();
    action();
  };
  // After a click, Space and Enter belong to the page and not to the button.
  onclick = (click) => {
    if (click.detail > 0) click.target.closest("button")?.blur();
  };
  onresize = redraw;
}
