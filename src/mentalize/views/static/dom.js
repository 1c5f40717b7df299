// Building elements. Children that are strings become text, so a user's words are never markup.

const SVG = "http://www.w3.org/2000/svg";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

const painted = new WeakMap();

/** Fill an SVG node with a sprite. Only for markup of our own, never for a user's text. */
export function paint(node, markup) {
  if (painted.get(node) !== markup) node.innerHTML = markup;
  painted.set(node, markup);
  return node;
}

/** A sprite as a small picture beside text. */
export const icon = (markup, half = 30) =>
  paint(
    svg("svg", { class: "icon", viewBox: `${-half} ${-half} ${2 * half} ${2 * half}`, "aria-hidden": "true" }),
    markup,
  );

export const percent = (p) => `${Math.round(100 * p)}%`;

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const rounded = (value) => Math.round(100 * value) / 100;
