// The parts that a report is made of. Whatever came from a file goes in as text, never as markup.

const SVG = "http://www.w3.org/2000/svg";

const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

export function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function drawn(tag, attributes, ...children) {
  return filled(document.createElementNS(SVG, tag), attributes, children);
}

export function heading(title, ...actions) {
  return element("header", {}, element("h2", {}, title), element("div", { class: "row" }, ...actions));
}

/** Figures by their labels. Those that are undefined are left out. */
export function figures(values) {
  const shown = Object.entries(values).filter(([, value]) => value !== undefined);
  const tiles = shown.map(([label, value]) =>
    element("div", {}, element("dt", {}, label), element("dd", {}, Number.isInteger(value) ? number(value) : value)),
  );
  return element("dl", { class: "figures" }, ...tiles);
}

export function notices(sentences, level) {
  if (!sentences.length) return null;
  const items = sentences.slice(0, 1000).map((sentence) => element("li", {}, sentence));
  return element("ul", { class: `notice ${level}`, tabindex: 0 }, ...items);
}

export function overlay({ image, url, width, height, shapes, outlines }) {
  const polygon = (shape, style) =>
    drawn(
      "polygon",
      { points: shape.points.join(" "), class: shape.ignore ? `${style} ignored` : style },
      shape.text && drawn("title", {}, shape.text),
    );
  return drawn(
    "svg",
    { class: "overlay", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${image} with what was read` },
    drawn("image", { href: url, width, height }),
    ...outlines.map((outline) => polygon(outline, "outline")),
    ...shapes.map((shape) => polygon(shape, "read")),
  );
}

export function gallery(previews) {
  if (!previews?.length) return null;
  const pictures = previews.map((preview) =>
    element("figure", {}, overlay(preview), element("figcaption", {}, preview.image)),
  );
  const hasOutlines = previews.some((preview) => preview.outlines.length);
  const key = `Solid lines are from your files${hasOutlines ? ", and dashed ones are the dataset's outlines" : ""}.`;
  return element(
    "div",
    {},
    element("div", { class: "previews" }, ...pictures),
    element("p", { class: "muted small" }, key),
  );
}

export function link(text, href, style = "primary") {
  return element("a", { class: `button ${style}`, href }, text);
}

export function button(text, onclick) {
  return Object.assign(element("button", { type: "button" }, text), { onclick });
}

export function findings(report) {
  const { images, missing } = report;
  return [
    figures({
      Format: report.format_title,
      Blocks: report.blocks,
      Outlines: report.outlines,
      "Marked ignore": report.ignored,
      ATB: report.atb,
      Images: missing ? `${number(images)} of ${number(images + missing.length)}` : images,
      Confidences: { true: "Yes", false: "No" }[report.has_scores],
    }),
    notices(report.warnings, "warning"),
  ];
}
