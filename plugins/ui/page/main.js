// Puts the page together, and draws it again whenever the state changes.
import {openPackage, showFlow, showView} from './actions.js';
import {request} from './api.js';
import {zoomBy, zoomToFit} from './canvas.js';
import {controlFlow} from './control_flow.js';
import {dataFlow} from './data_flow.js';
import {html, note, patch} from './dom.js';
import {header} from './header.js';
import {inspector} from './inspector.js';
import {flowsOf} from './model.js';
import {panel} from './panel.js';
import {sidebar} from './sidebar.js';
import {state, update} from './state.js';
import {keepInSync} from './sync.js';
import {tabs} from './tabs.js';
import {timeline} from './timeline.js';
import {trends} from './trends.js';

const views = [['control', 'Control flow'], ['flow', 'Data flow'], ['timeline', 'Timeline'], ['trends', 'Trends']];

/** @returns {Child} */
function view() {
  const {graph} = state;
  if (state.view === 'timeline') return timeline(state.run);
  if (!graph) return note('Reading the package…');
  if (state.view === 'trends') return trends(graph);
  if (graph.tasks.length === 0) return note('There is no task to draw. Mend the problems below, and save the file.');
  if (state.view === 'control') return controlFlow(graph);
  const flow = flowsOf(graph).find(({path}) => path === state.flow);
  return flow ? dataFlow(flow) : note('This package has no data flow to draw.');
}

function flowChooser() {
  const paths = state.graph && state.view === 'flow' ? flowsOf(state.graph).map(({path}) => path) : [];
  const onchange = (/** @type {Event} */ event) => showFlow(paths[/** @type {HTMLSelectElement} */ (event.target).selectedIndex]);
  return paths.length > 0 && html('select', {id: 'flow', 'aria-label': 'Data flow', onchange},
    paths.map((path) => html('option', {selected: path === state.flow, 'data-key': String(path === state.flow)}, path)));
}

function alerts() {
  return html('div', {id: 'alerts', role: 'alert'},
    !state.isConnected && html('div', {class: 'callout warning'}, 'weir ui has ended. Start it again, and open its new address.'),
    state.refusal !== '' && html('div', {class: 'callout error'}, html('span', {class: 'grow'}, state.refusal),
      html('button', {class: 'plain', 'aria-label': 'Dismiss', onclick: () => update({refusal: ''})}, '×')));
}

function draw() {
  document.title = `${state.packages[state.package]} · weir`;
  const viewTabs = views.map(([id, content]) => ({id, content, isCurrent: id === state.view, press: () => showView(id)}));
  patch(/** @type {Element} */ (document.getElementById('app')), html('div', {id: 'app'},
    header(),
    sidebar(),
    html('main', {},
      html('div', {class: 'tab-bar'}, tabs('View', viewTabs), flowChooser()),
      alerts(),
      html('div', {id: 'view', role: 'tabpanel'}, view())),
    inspector(),
    panel()));
}

/** @param {KeyboardEvent} event */
function useShortcut(event) {
  if (event.key === 'Escape') update({refusal: '', choice: null});
  const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const numbered = views[Number(event.key) - 1];
  if (numbered) showView(numbered[0]);
  if (event.key === '+' || event.key === '=') zoomBy(1.25);
  if (event.key === '-') zoomBy(0.8);
  if (event.key === '0') zoomToFit();
}

async function start() {
  /** @type {string[]} */
  const packages = await request('packages');
  Object.assign(state, {packages, plans: packages.map(() => [])});
  document.addEventListener('statechange', draw);
  document.addEventListener('keydown', useShortcut);
  window.addEventListener('resize', draw);
  const index = Number(location.hash.slice(1));
  await openPackage(index in packages ? index : 0);
  keepInSync();
}

start();
