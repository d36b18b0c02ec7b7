// Numbers and shapes as text, and a few helpers for lists.
"use strict";

const grouped = (number) => String(number).replace(/\B(?=(\d{3})+$)/g, ",");
const threeDigits = (number) => String(Number(number.toPrecision(3)));

function counted(number, noun, plural = `${noun}s`) {
  return `${grouped(number)} ${number === 1 ? noun : plural}`;
}

function byteText(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  const power = Math.min(4, Math.floor(Math.log2(bytes / 1000) / 10) + 1);
  return `${threeDigits(bytes / 1024 ** power)} ${"KMGT"[power - 1]}iB`;
}

function timeText(microseconds) {
  if (microseconds < 1e3) return `${threeDigits(microseconds)} µs`;
  if (microseconds < 1e6) return `${threeDigits(microseconds / 1e3)} ms`;
  return `${threeDigits(microseconds / 1e6)} s`;
}

/** "1.2 GFLOP", or with no unit "1.2 G". */
function metricText(number, unit) {
  const power = clamp(Math.floor(Math.log10(Number(threeDigits(number))) / 3), 0, 5);
  return `${threeDigits(number / 1000 ** power)} ${["", ..."kMGTP"][power]}${unit}`.trim();
}

const listText = (numbers) => `[${numbers.join(", ")}]`;
const shapeText = (tensor) => tensor.dtype + (tensor.sizes ? listText(tensor.sizes) : "");
const numelOf = (sizes) => sizes.reduce((product, size) => product * size, 1);
const shortName = (name) => name.replace(/^(aten|torch::autograd)::/, "");
const deviceName = ({ device }) => device.replace(/ of rank \d+$/, "");
const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);
const clipped = (text, most) =>
  text.length > most ? `${text.slice(0, Math.max(0, most - 1))}…` : text;
const siteText = (site) => (site.file ? `${fileName(site.file)}:${site.line}` : site.function);

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);
const largestFirst = (items, measure) => [...items].sort((a, b) => measure(b) - measure(a));

/** How many of the sorted `items` have a key of at most `limit`. */
function countUpTo(items, limit, key = (item) => item) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The entry of a Map, which `make` fills if it is missing. */
function entryOf(map, key, make) {
  let entry = map.get(key);
  if (entry === undefined) map.set(key, (entry = make(key)));
  return entry;
}

function groupedBy(items, key) {
  const groups = new Map();
  for (const item of items) entryOf(groups, key(item), () => []).push(item);
  return groups;
}
