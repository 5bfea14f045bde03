// Keeps the page up to date with the server, and passes on what the user does.

import { byId } from "./dom.js";
import { Drawing, isSamePath } from "./drawing.js";
import { showExecution, showFaults, showHistory, showPlannedTaps, showTapped } from "./panels.js";

const POLL_MILLISECONDS = 700;

/** @type {(path: string, body?: unknown) => Promise<any>} With a body, it is a POST. */
async function ask(path, body = undefined) {
  const response = await fetch(`api/${path}`, body === undefined ? {} : { method: "POST", body: JSON.stringify(body) })
    .catch(() => { throw new Error("weir ui has ended. Start it again, and open the address that it prints."); });
  if (response.ok) return response.json();
  throw new Error(response.status === 400 ? (await response.json()).error : await response.text());
}

const packageIndex = new URLSearchParams(location.search).get("package") || "0";
const api = `packages/${Number(packageIndex)}`;
const drawing = new Drawing(byId("graph"), askForTap);
const state = {
  version: /** @type {string | null} */ (null),
  // With none chosen, the page follows the newest.
  chosen: "",
  execution: /** @type {Execution | null} */ (null),
  taps: /** @type {TapRequest[]} */ ([]),
  refusal: "",
};

const isLive = () => !!state.execution && state.execution.status === "running";
const executionApi = () => `${api}/executions/${state.execution ? state.execution.execution_id : ""}`;

function paint() {
  const { execution, taps } = state;
  drawing.paint(execution ? execution.tasks : [], [...taps, ...(execution && isLive() ? execution.taps : [])]);
  showPlannedTaps(taps, (index) => act(async () => { state.taps.splice(index, 1); }));
  byId("stop").hidden = !isLive();
}

async function refreshPackage() {
  const version = await ask(`${api}/version`);
  if (version === state.version) return;
  const graph = await ask(`${api}/graph`);
  Object.assign(state, { version });
  document.title = `${graph.name} · weir`;
  drawing.draw(graph);
  showFaults(graph);
}

async function refreshExecution() {
  /** @type {Summary[]} */
  const executions = (await ask(`${api}/executions`)).executions;
  const id = state.chosen || (executions.length ? executions[0].execution_id : "");
  const known = state.execution;
  const isFinal = known && known.execution_id === id && !["created", "running"].includes(known.status);
  if (id && !isFinal) {
    /** @type {Execution} */
    const execution = await ask(`${api}/executions/${id}`);
    Object.assign(state, { execution });
    showExecution(execution);
    showTapped(execution.taps, await Promise.all(execution.taps.map((tap, index) =>
      (tap.rows ? ask(`${api}/executions/${id}/taps/${index}`) : null))));
  }
  showHistory(executions, id, (chosen) => act(async () => { state.chosen = chosen; }));
}

// One thing at a time, so that a slow answer cannot replace a newer one.
let queue = Promise.resolve();

/** @param {() => Promise<void>} [action] What it refuses stays on the page until the next action. */
function act(action) {
  queue = queue.then(async () => {
    if (action) state.refusal = await action().then(() => "", (error) => error.message);
    const failure = await refreshPackage().then(refreshExecution).then(() => "", (error) => error.message);
    byId("problem").textContent = state.refusal || failure;
    paint();
  });
  return queue;
}

/** @param {RowPath} path */
function askForTap(path) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("tap-dialog"));
  byId("tap-path").textContent = path.output;
  byId("add-tap").textContent = isLive() ? "Tap the running flow" : "Tap the next run";
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (dialog.returnValue !== "add") return;
    const form = new FormData(/** @type {HTMLFormElement} */ (dialog.firstElementChild));
    const tap = { ...path, max_rows: Number(form.get("max_rows")), filter: String(form.get("filter")).trim() };
    act(async () => {
      if (isLive()) await ask(`${executionApi()}/taps`, tap);
      else state.taps = [...state.taps.filter((other) => !isSamePath(other, tap)), tap];
    });
  };
  dialog.showModal();
}

/** @param {MouseEvent} event */
function run(event) {
  // A double click must not load twice.
  if (event.detail > 1) return;
  const button = /** @type {HTMLButtonElement} */ (byId("run"));
  button.disabled = true;
  act(async () => {
    const chosen = await ask(`${api}/executions`, { taps: state.taps });
    Object.assign(state, { chosen, taps: [] });
  }).then(() => { button.disabled = false; });
}

async function start() {
  const choice = /** @type {HTMLSelectElement} */ (byId("package"));
  /** @type {string[]} */
  const labels = await ask("packages");
  choice.append(...labels.map((label, index) => new Option(label, String(index))));
  choice.value = packageIndex;
  choice.onchange = () => { location.search = `package=${choice.value}`; };
  byId("run").onclick = run;
  byId("stop").onclick = () => act(() => ask(`${executionApi()}/stop`, {}));
  byId("validate").onclick = () => act(async () => { state.version = null; });
  for (;;) {
    if (!document.hidden) await act();
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

start().catch((error) => { byId("problem").textContent = error.message; });
