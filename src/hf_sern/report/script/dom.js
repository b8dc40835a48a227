// Users' text only ever enters the page as text nodes and attribute values, through these functions.

function fill(node, content) {
  for (const part of content.flat(Number.POSITIVE_INFINITY)) {
    if (part instanceof Node || typeof part === "string") node.append(part);
    else if (part && typeof part === "object") setAttributes(node, part);
  }
  return node;
}

function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "class") node.classList.add(...value.split(" "));
    else node.setAttribute(name, value);
  }
}

/** `el("p.note", { title }, "text", child)`. Objects hold attributes, CSS variables and listeners; falsy parts drop. */
export function el(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return fill(node, content);
}

export const svg = (tag, ...content) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), content);

/** A titled card. `beside` goes at the other end of the title's line. */
export const card = (title, beside, ...content) =>
  el("section.card", el("div.card-head", el("h2", title), beside), content);

export const joined = (parts, separator = " · ") =>
  parts.filter(Boolean).flatMap((part, index) => (index ? [separator, part] : [part]));
