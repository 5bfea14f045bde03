// Keeps the state up to date with the server.
import {Disconnected, request} from './api.js';
import {parseCsv} from './csv.js';
import {flowsOf, isError, isLive} from './model.js';
import {changed, state, update} from './state.js';

export const mostTappedRows = 1000;
export const runsInTrends = 20;

/** The user has gone to another package since the request was made. */
class Outdated extends Error {}

/**
 * A request about the current package.
 * @param {string} path @param {object} [body] @returns {Promise<any>}
 */
export async function ask(path, body) {
  const asked = state.package;
  const answer = await request(`packages/${asked}/${path}`, body);
  if (asked !== state.package) throw new Outdated();
  state.isConnected = true;
  return answer;
}

/**
 * Shows why the work failed, if it does.
 * @param {() => Promise<unknown>} work
 */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    if (error instanceof Disconnected) state.isConnected = false;
    else if (!(error instanceof Outdated)) state.refusal = error instanceof Error ? error.message : String(error);
  }
  changed();
}

export async function validate() {
  update({isValidating: true});
  try {
    /** @type {Graph} */
    const graph = await ask('graph');
    const flows = flowsOf(graph).map((task) => task.path);
    if (flows.length > 0 && !flows.includes(state.flow)) state.flow = flows[0];
    if (graph.diagnostics.some(isError) && !state.runId) state.panel = 'problems';
    state.graph = graph;
  } finally {
    update({isValidating: false});
  }
}

export async function syncGraph() {
  const version = await ask('version');
  if (version === state.version || state.isValidating) return;
  update({version});
  await validate();
}

export async function syncHistory() {
  const {executions} = await ask('executions');
  update({runs: executions});
  if (state.view !== 'trends') return;
  for (const run of state.runs.slice(0, runsInTrends)) {
    if (isLive(run) || state.pastRuns.has(run.execution_id)) continue;
    const detail = await ask(`executions/${run.execution_id}`);
    state.pastRuns.set(run.execution_id, detail);
  }
}

export async function syncRun() {
  const id = state.runId;
  if (!id || (state.run && !isLive(state.run))) return;
  /** @type {RunDetail} */
  const run = await ask(`executions/${id}`);
  if (id !== state.runId || (state.run && !isLive(state.run))) return;
  if (run.start_error) Object.assign(run, {status: 'refused'});
  const hasJustEnded = isLive(state.run) && !isLive(run);
  update({run, runs: state.runs.map((other) => (other.execution_id === id ? run : other))});
  if (run.start_error) update({refusal: run.start_error});
  if (hasJustEnded && run.status !== 'succeeded' && state.panel === 'problems') update({panel: 'messages'});
}

/** Names the rows that the panel should have, or is empty if it shows no tap. */
function tapKey() {
  const tap = state.run && typeof state.panel === 'number' && state.run.taps[state.panel];
  return tap ? [state.runId, state.panel, tap.rows, isLive(state.run) && Date.now()].join() : '';
}

export async function syncTap() {
  const key = tapKey();
  const {runId, panel, tapped} = state;
  if (!key || (tapped && tapped.key === key)) return;
  // A tap's file only grows, so there is no more to show once the page has its fill.
  if (tapped && tapped.isCut) return;
  /** @type {TapFile} */
  const file = await ask(`executions/${runId}/taps/${panel}`);
  if (runId !== state.runId || panel !== state.panel) return;
  const records = parseCsv(file.csv, mostTappedRows + 2);
  const isCut = file.is_cut || records.length > mostTappedRows + 1;
  update({tapped: {key, records: records.slice(0, mostTappedRows + 1), isCut, isMissing: file.is_missing}});
}

/** @param {number} milliseconds @param {() => Promise<unknown>} work */
async function repeat(milliseconds, work) {
  if (!document.hidden) await attempt(work);
  setTimeout(() => repeat(milliseconds, work), milliseconds);
}

export function keepInSync() {
  repeat(700, syncGraph);
  repeat(3000, syncHistory);
  repeat(700, () => syncRun().then(syncTap));
}
