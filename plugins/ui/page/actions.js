// What the user can do.
import {flowsOf, isLive} from './model.js';
import {blank, plannedTap, state, update} from './state.js';
import {ask, attempt, syncGraph, syncHistory, syncRun, syncTap} from './sync.js';

/** @param {number} index */
export async function openPackage(index) {
  history.replaceState(null, '', `#${index}`);
  update({...blank(), package: index});
  await Promise.all([attempt(syncGraph), attempt(syncHistory)]);
  const running = state.runs.find((run) => run.status === 'running');
  if (running && !state.runId) await showRun(running.execution_id);
}

/** @param {string} view */
export function showView(view) {
  update({view, zoom: null});
  if (view === 'trends') attempt(syncHistory);
}

/** @param {string} flow */
export function showFlow(flow) {
  update({view: 'flow', flow, zoom: null});
}

/** @param {string} id empty for the package alone */
export function showRun(id) {
  update({runId: id, run: null, tapped: null, panel: id ? 'messages' : 'problems'});
  return attempt(syncRun);
}

/** @param {typeof state.panel} panel */
export function showPanel(panel) {
  update({panel, tapped: null});
  attempt(syncTap);
}

/** @param {Choice | null} choice */
export function choose(choice) {
  update({choice});
}

/**
 * Chooses it, and goes to where it is drawn.
 * @param {Choice} choice
 */
export function reveal(choice) {
  const isFlow = state.graph && flowsOf(state.graph).some((task) => task.path === choice.task);
  if (isFlow && (choice.component || state.view === 'flow')) showFlow(choice.task);
  else if (state.view === 'flow' || state.view === 'trends') showView('control');
  choose(choice);
  const drawn = document.querySelector('main .chosen');
  if (drawn) drawn.scrollIntoView({block: 'center', inline: 'center'});
}

export async function startRun() {
  update({isStarting: true, refusal: ''});
  await attempt(async () => {
    const taps = state.plans[state.package];
    await showRun(await ask('executions', {taps}));
    if (taps.length > 0) showPanel(0);
    await syncHistory();
  });
  update({isStarting: false});
}

export function stopRun() {
  return attempt(() => ask(`executions/${state.runId}/stop`, {}));
}

/** @param {string} task @param {string} output */
export function removeTap(task, output) {
  const tap = plannedTap(task, output);
  state.plans[state.package] = state.plans[state.package].filter((other) => other !== tap);
  update({refusal: ''});
}

/**
 * The run that is going gets it at once, and later runs get it too.
 * @param {TapRequest} tap
 */
export function addTap(tap) {
  return attempt(async () => {
    if (state.run && isLive(state.run)) {
      const index = state.run.taps.length;
      await ask(`executions/${state.runId}/taps`, tap);
      await syncRun();
      showPanel(index);
    }
    removeTap(tap.task, tap.output);
    state.plans[state.package].push(tap);
  });
}
