// Makes elements. A string is always text, never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Lets the mouse and the keyboard press an element.
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {() => void} action
 */
export function pressable(element, action) {
  element.tabIndex = 0;
  element.setAttribute("role", "button");
  element.onclick = action;
  element.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  };
  return element;
}

/** @type {(headings: string[], rows: HTMLElement[]) => HTMLElement} */
export const table = (headings, rows) =>
  html("div", { class: "scrolls" },
    html("table", {}, html("tr", {}, ...headings.map((heading) => html("th", {}, heading))), ...rows));

/** @type {(attributes: Attributes, cells: Child[]) => HTMLElement} */
export const row = (attributes, cells) => html("tr", attributes, ...cells.map((cell) => html("td", {}, cell)));

/** @type {Map<string, string>} */
const shown = new Map();

/**
 * Fills a section only if its data changed, so that a selection or a scroll position lasts.
 * @param {string} id
 * @param {unknown} data
 * @param {() => Child[]} draw
 */
export function show(id, data, draw) {
  const text = JSON.stringify(data);
  if (shown.get(id) === text) return;
  shown.set(id, text);
  byId(id).textContent = "";
  filled(byId(id), {}, draw());
}

/** @param {number} count */
export const countText = (count) => `${count.toLocaleString("en")} ${count === 1 ? "row" : "rows"}`;

/** @param {number | null} seconds */
export function durationText(seconds) {
  if (seconds === null) return "";
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}

/** @param {string} time As the catalog has it, in UTC. */
export const moment = (time) => new Date(`${time.replace(" ", "T")}Z`);
