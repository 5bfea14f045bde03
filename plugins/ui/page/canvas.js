// The pane that a graph is drawn in, which scrolls, zooms and can be dragged.
import {html, svg} from './dom.js';
import {state, update} from './state.js';

const margin = 24;
// Any smaller and names are hard to read, so a large graph scrolls instead.
const leastOpeningScale = 0.8;

let shown = {scale: 1, fittingScale: 1};

/** @param {number} factor */
export function zoomBy(factor) {
  update({zoom: Math.min(2, Math.max(0.1, shown.scale * factor))});
}

export function zoomToFit() {
  update({zoom: shown.fittingScale});
}

/** @param {PointerEvent} event */
function drag(event) {
  if (event.buttons === 1 && event.pointerType === 'mouse') {
    /** @type {Element} */ (event.currentTarget).scrollBy(-event.movementX, -event.movementY);
  }
}

/** @param {string} label @param {Size} size @param {Child} drawing @param {Child} legend */
export function canvas(label, size, drawing, legend) {
  const width = size.width + 2 * margin;
  const height = size.height + 2 * margin;
  const pane = document.getElementById('view');
  const fittingScale = pane ? Math.min(1, (pane.clientWidth - 4) / width, (pane.clientHeight - 40) / height) : 1;
  const scale = state.zoom || Math.max(leastOpeningScale, fittingScale);
  shown = {scale, fittingScale};
  const viewBox = `${-margin} ${-margin} ${width} ${height}`;
  return [
    html('div', {class: 'canvas', 'data-key': `${state.package} ${label}`, onpointermove: drag},
      svg('svg', {width: width * scale, height: height * scale, viewBox, role: 'group', 'aria-label': label}, drawing)),
    html('div', {class: 'canvas-bar'},
      html('span', {class: 'legend'}, legend),
      html('button', {'aria-label': 'Zoom out', title: 'Zoom out (-)', onclick: () => zoomBy(0.8)}, '−'),
      html('button', {'aria-label': 'Zoom in', title: 'Zoom in (+)', onclick: () => zoomBy(1.25)}, '+'),
      html('button', {title: 'Show all of it (0)', onclick: zoomToFit}, 'Fit')),
  ];
}
