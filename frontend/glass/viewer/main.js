// Reads the trace, and opens on a call that shows every layer.
"use strict";

function notice(...text) {
  return byId("notices").appendChild(html("p", text));
}

function showNothing(text) {
  byId("transport").remove();
  byId("search").remove();
  byId("help").remove();
  byId("share").remove();
  document.querySelector("main").replaceWith(nothingToShow(text));
}

function openBranches(event) {
  tree.setOpen(event, true);
  event.children?.filter(({ kind }) => kind !== "op").forEach(openBranches);
}

async function main() {
  const root = document.documentElement;
  root.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  byId("theme").onclick = toggleTheme;
  try {
    trace = new Trace(await unpackJson("trace"));
  } catch (error) {
    return showNothing(`This trace cannot be read: ${error.message}.`);
  }

  const { program = "", dropped, failure, kept, steps } = trace.about;
  byId("program").textContent = program;
  document.title = `${fileName(program) || "Trace"} · TensorGlass`;
  if (failure) notice("The program ended with an error: ", code(failure));
  if (dropped) {
    const last = counted(dropped, "event was", "events were");
    const text = kept ? `This trace ${kept}.` : `The record was full, so the last ${last} dropped.`;
    notice(text).classList.toggle("plain", steps?.some(({ whole }) => whole) ?? false);
  }
  if (!trace.events.length) return showNothing("Nothing happened while the trace was on.");

  objects = new Objects(trace);
  memories = memoryHistories(trace, objects);
  findGraphs(objects);
  axis.showAll();
  timeline.build();
  search.build();
  buildPanes();
  connectControls();

  cursor.event = showcase();
  cursor.detail = Math.max(cursor.detail, detailOf(cursor.event));
  followAddress();

  await library.unpack();
  redraw();
}

const opening = main().finally(() => (document.body.dataset.ready = ""));
