// A row of tabs, which the arrow keys move along.
import {html} from './dom.js';

/** @param {KeyboardEvent} event */
function moveFocus(event) {
  const tab = /** @type {Element} */ (event.target);
  const next = event.key === 'ArrowRight' ? tab.nextElementSibling : event.key === 'ArrowLeft' && tab.previousElementSibling;
  if (!(next instanceof HTMLElement)) return;
  next.focus();
  next.click();
}

/** @param {string} label @param {{id: string, content: Child, isCurrent: boolean, press: () => unknown}[]} items */
export function tabs(label, items) {
  const stop = Math.max(0, items.findIndex(({isCurrent}) => isCurrent));
  return html('div', {role: 'tablist', 'aria-label': label, onkeydown: moveFocus},
    items.map(({id, content, isCurrent, press}, i) => html('button', {
      id: `tab-${id}`, role: 'tab', 'aria-selected': String(isCurrent), tabindex: i === stop ? 0 : -1, onclick: press,
    }, content)));
}
