// Marks for statuses. Each has a shape of its own, so that none is told by colour alone.
import {svg} from './dom.js';
import {inWords} from './format.js';

const tick = 'M4.6 8.3l2.3 2.3 4.5-4.9';
const cross = 'M5.3 5.3l5.4 5.4M10.7 5.3l-5.4 5.4';
const bang = 'M8 4.4v4.4M8 11.4v.2';

/** @type {Record<string, string>} */
const strokes = {
  succeeded: tick,
  done_earlier: tick,
  failed: bang,
  died: bang,
  warning: bang,
  refused: cross,
  error: cross,
  cancelled: 'M6 6h4v4h-4z',
  skipped: 'M5 8h6',
  running: 'M8 3.5a4.5 4.5 0 1 1-4.5 4.5',
  delayed: 'M8 4.5v3.8l2.4 1.4',
  tap: 'M4.5 5h7l-2.7 3.4v3.1h-1.6v-3.1z',
};

/** @param {string} kind a status, a severity, `delayed` or `tap` @param {Attributes} place */
export function icon(kind, place = {}) {
  const attributes = {class: `icon ${kind}`, viewBox: '0 0 16 16', width: 16, height: 16, role: 'img'};
  return svg('svg', {...attributes, 'aria-label': inWords(kind), ...place},
    svg('circle', {cx: 8, cy: 8, r: 7.2}), svg('path', {d: strokes[kind] || ''}));
}
