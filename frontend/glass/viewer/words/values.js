// The numbers in a tensor, where the trace recorded them.
"use strict";

/** A TENSOR with its `stats`, taken if need be from another sighting of it at that version. */
function measured(tensor) {
  if (!tensor || tensor.stats) return tensor ?? undefined;
  const isSame = ({ tensor: seen }) =>
    seen.stats && seen.version === tensor.version && String(seen.sizes) === String(tensor.sizes);
  return objects.tensor(tensor.tensor).sightings.find(isSame)?.tensor;
}

const hasValues = () => trace.about.layers?.includes("values") ?? false;

function numberText(number) {
  const size = Math.abs(number);
  let text = String(number); // What is not finite comes as a string.
  if (Number.isFinite(number) && !(Number.isInteger(number) && size < 1e6)) {
    text = size < 1e-3 || size >= 1e4 ? number.toExponential(1) : threeDigits(number);
  }
  return text.replace("e+", "e").replace(/^-/, "−");
}

/** "2 nan, 1 inf", or "" if all are finite. */
function faultsText({ nan, inf, neg_inf }) {
  const counts = Object.entries({ nan, inf, "−inf": neg_inf }).filter(([, count]) => count);
  return counts.map(([name, count]) => `${grouped(count)} ${name}`).join(", ");
}

/** A few characters: the elements if they fit, and else the norm. */
function glimpseOf(tensor, room) {
  const { values, stats, sizes } = measured(tensor) ?? {};
  if (!stats) return "";
  const texts = values?.map(numberText);
  const whole = texts && (sizes.length ? listText(texts) : texts.join(", "));
  if (whole?.length <= room) return whole;
  return faultsText(stats) || (stats.norm === undefined ? "" : `norm ${numberText(stats.norm)}`);
}

/** The elements in rows, shaded by sign and size. The dimensions before the last two are stacked. */
function valueGrid({ values, sizes, dtype, stats }) {
  const largest = Math.max(-(stats.min ?? 0), stats.max ?? 0) || 1;
  const shaded = (value) => {
    if (!Number.isFinite(value)) return html("span.value.fault", numberText(value));
    const look = `--colour: var(--${value < 0 ? "autograd" : "operator"})`;
    const style = `${look}; --strength: ${Math.round((40 * Math.abs(value)) / largest)}%`;
    return html("span.value", { style, title: value }, numberText(value));
  };
  const complex = (real, imaginary) =>
    html("span.value", `${numberText(real)} + ${numberText(imaginary)}i`.replace("+ −", "− "));
  const cells = dtype.startsWith("Complex")
    ? values.flatMap((real, i) => (i % 2 ? [] : complex(real, values[i + 1])))
    : values.map(shaded);
  const across = sizes.length > 1 ? sizes.at(-1) : Math.min(cells.length, 8);
  const each = sizes.length > 1 ? across * sizes.at(-2) : cells.length;
  return Array.from({ length: cells.length / each }, (_, i) =>
    html("div.values", { style: `--across: ${across}` }, cells.slice(i * each, (i + 1) * each)),
  );
}

function valueFigure(role, seen) {
  const tensor = measured(seen);
  if (!tensor) return null;
  const { values, stats } = tensor;
  const figures = ["min", "mean", "max", "norm"].filter((name) => name in stats);
  const figure = (name) => html("span", html("small", name), " ", numberText(stats[name]));
  return html(
    "div.tensor",
    html("b", role),
    html("div", tensorLink(tensor), " ", html("small", shapeText(tensor))),
    values?.length
      ? valueGrid(tensor)
      : html(
          "div.stats",
          faultsText(stats) && html("span.value.fault", faultsText(stats)),
          figures.map(figure),
        ),
  );
}
