// Saves a panel or the timeline as a picture, for a slide or a report.
"use strict";

const SVG_STYLES = `fill stroke stroke-width stroke-dasharray opacity font-family font-size
  font-weight text-anchor text-decoration paint-order`.split(/\s+/);
const LARGEST_SIDE = 16000; // In pixels. Browsers refuse a larger canvas.

const asXml = (element) => new XMLSerializer().serializeToString(element);

/** A drawing as a file that needs no style sheet, and only colours that any program can read. */
function standaloneSvg(drawing) {
  const pen = html("canvas").getContext("2d", { willReadFrequently: true });
  const plainColours = new Map();
  const plain = (colour) => {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    return `rgb(${pen.getImageData(0, 0, 1, 1).data.slice(0, 3).join(", ")})`;
  };
  const copy = drawing.cloneNode(true);
  const originals = drawing.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((element, i) => {
    const style = getComputedStyle(originals[i]);
    element.removeAttribute("class");
    element.removeAttribute("style");
    for (const name of SVG_STYLES) {
      let value = style.getPropertyValue(name === "text-decoration" ? `${name}-line` : name);
      if (value === "context-stroke") value = style.getPropertyValue("--idle");
      if (value.startsWith("color(")) value = entryOf(plainColours, value, plain);
      element.setAttribute(name, value);
    }
  });
  const paper = getComputedStyle(drawing).getPropertyValue("--paper");
  copy.prepend(svg("rect", { width: "100%", height: "100%", fill: paper }));
  return new Blob([asXml(copy)], { type: "image/svg+xml" });
}

/** The whole of a panel's body, scrolled or not. A browser paints HTML that is inside an SVG. */
async function paintedPng(body) {
  const copy = body.cloneNode(true);
  const canvases = body.querySelectorAll("canvas");
  copy.querySelectorAll("canvas").forEach((canvas, i) => {
    const style = `${canvas.style.cssText}; display: block`;
    canvas.replaceWith(html("img", { src: canvases[i].toDataURL(), style }));
  });
  // Of the call tree, only the rows in sight exist.
  const rows = copy.querySelector(".tree");
  rows?.removeAttribute("style");
  const cutOff = [...body.querySelectorAll(".folding, .mathematics")].map(
    (it) => it.scrollWidth - it.clientWidth,
  );
  const width = body.scrollWidth + Math.max(0, ...cutOff);
  const height = rows ? rows.children.length * ROW_HEIGHT : body.scrollHeight;
  copy.style.cssText += "overflow: hidden; scrollbar-gutter: auto";

  const { font, color } = getComputedStyle(body);
  const frame = { id: body.parentNode.id, style: `font: ${font}; color: ${color}` };
  const sheets = [...document.querySelectorAll("style")].map((sheet) => sheet.cloneNode(true));
  const size = { width, height };
  const picture = svg(
    "svg",
    { ...size, "data-theme": document.documentElement.dataset.theme },
    svg("foreignObject", size, html("div", frame, sheets, copy)),
  );
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(asXml(picture))}` });
  await image.decode();

  const scale = Math.min(2, LARGEST_SIDE / Math.max(width, height));
  const canvas = html("canvas", { width: width * scale, height: height * scale });
  const pen = canvas.getContext("2d");
  pen.fillStyle = getComputedStyle(body).getPropertyValue("--paper");
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function download(blob, name) {
  const address = URL.createObjectURL(blob);
  html("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** A row for each picture that is in sight, with a button for each format that it has. */
function pictureChoices() {
  const inFront = Object.values(panes).map(({ current }) => current);
  const row = ({ name, body }) => {
    const save = (format, make) => {
      const file = `${name.toLowerCase().replace(/\W+/g, "-")}.${format.toLowerCase()}`;
      const onclick = async () => {
        try {
          download(await make(), file);
        } catch (error) {
          notice(`This browser could not make the picture: ${error.message}`);
        }
      };
      return html("button", { onclick, "aria-label": `${name} as ${format}` }, format);
    };
    const drawing = body.querySelector(":scope > svg");
    const formats = [save("PNG", () => paintedPng(body)), " "];
    if (drawing) formats.push(save("SVG", () => standaloneSvg(drawing)));
    return html("tr", html("td", name), html("td", formats));
  };
  return html(
    "table",
    html("tbody", [{ name: "Timeline", body: byId("timeline") }, ...inFront].map(row)),
  );
}
