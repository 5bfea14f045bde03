// The top of the page: which package, how it stands, and the buttons that run it.
import {openPackage, showPanel, showRun, startRun, stopRun} from './actions.js';
import {html} from './dom.js';
import {counted, duration} from './format.js';
import {icon} from './icons.js';
import {elapsed, isError, isLive} from './model.js';
import {state} from './state.js';
import {attempt, validate} from './sync.js';

function packageChooser() {
  if (state.packages.length === 1) return html('span', {class: 'quiet'}, state.packages[0]);
  const onchange = (/** @type {Event} */ event) => openPackage(/** @type {HTMLSelectElement} */ (event.target).selectedIndex);
  return html('select', {id: 'package', 'aria-label': 'Package', onchange},
    state.packages.map((label, i) => html('option', {selected: i === state.package}, label)));
}

/** @returns {Child} */
function validity() {
  if (!state.graph || state.isValidating) return [icon('running'), 'Validating'];
  const errors = state.graph.diagnostics.filter(isError).length;
  const warnings = state.graph.diagnostics.length - errors;
  if (errors > 0) return [icon('error'), counted(errors, 'error')];
  return warnings > 0 ? [icon('warning'), counted(warnings, 'warning')] : [icon('succeeded'), 'Valid'];
}

/** @param {RunDetail} run */
function runStatus(run) {
  return html('span', {class: 'badge'}, icon(run.status),
    html('span', {id: 'run-status', role: 'status'}, run.status === 'created' ? 'not started' : run.status),
    html('span', {class: 'quiet'}, duration(elapsed(run))),
    html('button', {class: 'plain', 'aria-label': 'Show the package without this run', onclick: () => showRun('')}, '×'));
}

export function header() {
  const {graph, run} = state;
  return html('header', {},
    html('img', {src: 'icon.svg', alt: 'weir', width: 24, height: 24}),
    html('h1', {}, (graph && graph.name) || 'weir'),
    packageChooser(),
    html('button', {id: 'validity', class: 'plain badge', onclick: () => showPanel('problems')}, validity()),
    html('span', {class: 'grow'}, run && runStatus(run)),
    html('button', {id: 'validate', onclick: () => attempt(validate)}, 'Validate'),
    html('button', {id: 'stop', disabled: !isLive(run), onclick: stopRun}, 'Stop'),
    html('button', {id: 'run', class: 'primary', disabled: state.isStarting || isLive(run), onclick: startRun}, 'Run'));
}
