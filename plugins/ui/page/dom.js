// Building and updating elements. Text only ever becomes a text node, so none of it is read as markup.

/** @typedef {Element & Record<string, any>} Handling */

const events = ['onclick', 'ondblclick', 'onchange', 'onsubmit', 'onkeydown', 'onpointerdown', 'onpointermove'];

/** @param {Element} element @param {Attributes} attributes @param {Child[]} children @returns {Element} */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (events.includes(name)) /** @type {Handling} */ (element)[name] = value;
    else if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, value === true ? '' : String(value));
    }
  }
  for (const child of children) {
    if (Array.isArray(child)) fill(element, {}, child);
    else if (child) element.append(child);
  }
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {(string | false | undefined)[]} names */
export function classes(...names) {
  return names.filter(Boolean).join(' ');
}

/**
 * Makes a shape act as a button does.
 * @param {string} label @param {() => unknown} act @returns {Attributes}
 */
export function pressable(label, act) {
  return {
    role: 'button',
    tabindex: 0,
    'aria-label': label,
    onclick: act,
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      act();
    },
  };
}

/** @param {string[]} headings @param {Child} rows @param {Attributes} attributes */
export function table(headings, rows, attributes = {}) {
  const head = html('tr', {}, headings.map((text) => html('th', {scope: 'col'}, text)));
  return html('table', attributes, html('thead', {}, head), html('tbody', {}, rows));
}

/** @param {string} text */
export function note(text) {
  return html('p', {class: 'note'}, text);
}

/**
 * Makes `shown` like `wanted` in place, which keeps the focus, the scrolling and what is being typed.
 * An element whose `data-key` differs is replaced.
 * @param {ChildNode} shown @param {ChildNode} wanted
 */
export function patch(shown, wanted) {
  if (!(shown instanceof Element && wanted instanceof Element)) {
    if (!shown.isEqualNode(wanted)) shown.replaceWith(wanted);
    return;
  }
  if (shown.tagName !== wanted.tagName || shown.getAttribute('data-key') !== wanted.getAttribute('data-key')) {
    shown.replaceWith(wanted);
    return;
  }
  for (const name of shown.getAttributeNames()) if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  for (const {name, value} of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  for (const name of events) /** @type {Handling} */ (shown)[name] = /** @type {Handling} */ (wanted)[name];
  const before = [...shown.childNodes];
  const after = [...wanted.childNodes];
  after.forEach((child, i) => (i < before.length ? patch(before[i], child) : shown.append(child)));
  for (const child of before.slice(after.length)) child.remove();
}
