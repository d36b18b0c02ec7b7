// Which chapter of the book goes with an event.
"use strict";

// Each chapter, with the events that it explains, as "kind name". The first match wins.
const CHAPTERS = [
  ["fusion", /^(program |(kernel|compile) fused )/],
  ["loops", /^(kernel|compile) loops /],
  ["compile", /^(segment |key Compile$)/],
  ["nvrtc", /^compile /],
  ["cuda_libraries", /^(library_plan|engine_timed) /],
  ["cuda_graphs", /^(capture\w*|replay) /],
  ["allocator", /^(block|segment)_/],
  ["vmap", /^(transform |rule |key (FuncTorch|Functionalize))/],
  ["autocast", /^key Autocast/],
  ["extending", /^key Python/],
  ["sparse", /^key Sparse/],
  ["complex", /^(key (Conjugate|Negative)|copy (conjugate|negative))$/],
  ["views", /^(view |write |key ADInplaceOrView$|copy overwrite$)/],
  ["graph", /^(node |save |node_free |key Autograd)/],
  ["optimizers", /^optimizer /],
  ["tracing", /^step /],
  ["memory", /^role /],
  ["forward_mode", /^tangent /],
  ["engine", /^copy gradient$/],
  ["scalar", /^copy convert$/],
  ["tensor", /^tensor_(new|free) /],
];

// For the rest, by layer.
const LAYER_CHAPTERS = new Map([
  ["operator", "dispatcher"],
  ["dispatch", "dispatcher"],
  ["kernel", "kernels"],
  ["iterator", "iterator"],
  ["tensor", "tensorimpl"],
  ["counts", "tensor"],
  ["memory", "storage"],
  ["autograd", "engine"],
  ["autocast", "autocast"],
  ["data", "dataloader"],
  ["stream", "streams"],
  ["module", "modules"],
  ["distributed", "ddp"],
  ["user", "tracing"],
]);

function chapterFor({ kind, layer, name, args }) {
  const [special] = CHAPTERS.find(([, events]) => events.test(`${kind} ${name}`)) ?? [];
  const isOnGpu = kind === "kernel" && args.device?.startsWith("cuda");
  const path = `${BOOK}${special ?? (isOnGpu ? "cuda_kernels" : LAYER_CHAPTERS.get(layer))}.md`;
  return library.files.has(path) ? path : undefined;
}
