// Reads the trace, and opens on a call that shows every layer.
"use strict";

function notice(...text) {
  byId("notices").append(html("p", text));
}

function showNothing(text) {
  byId("transport").remove();
  byId("search").remove();
  byId("help").remove();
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

  const { program = "", dropped, failure } = trace.about;
  byId("program").textContent = program;
  document.title = `${fileName(program) || "Trace"} · TensorGlass`;
  if (failure) notice("The program ended with an error: ", code(failure));
  if (dropped)
    notice(
      `The record was full, so the last ${counted(dropped, "event was", "events were")} dropped.`,
    );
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
  openBranches(cursor.event);
  revealInTree(cursor.event);
  redraw();

  await library.unpack();
  redraw();
}

main().finally(() => (document.body.dataset.ready = ""));
