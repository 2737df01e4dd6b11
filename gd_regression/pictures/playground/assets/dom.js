// Find and make elements. Whatever is given as text stays text: nothing here parses HTML.

export const find = (selector) => document.querySelector(selector);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Show a text in an element, which is hidden while there is none. */
export function say(element, text) {
  element.textContent = text ?? "";
  element.hidden = !text;
}

/** A sentence in the pieces that Python cut it into, with each option set as code. */
export const sentence = (pieces) => pieces.map(([kind, text]) => (kind === "option" ? html("code", { class: "option" }, text) : text));

/** Give a field its value, unless the reader is in the middle of typing another. */
export function fill(field, value) {
  if (field.dataset.filled !== String(value)) field.value = field.dataset.filled = value;
}

/** One of the blocks in which Python describes a result. */
export function block({ kind, text, pairs, header, rows }) {
  const row = (cells, tag) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  switch (kind) {
    case "Heading":
      return html("h3", {}, text);
    case "Facts":
      return html("dl", {}, ...pairs.flatMap(([label, value]) => [html("dt", {}, label), html("dd", {}, value)]));
    case "Grid":
      return html("div", { class: "scroll" }, html("table", {}, row(header, "th"), ...rows.map((cells) => row(cells, "td"))));
    default:
      return html("p", {}, text);
  }
}
