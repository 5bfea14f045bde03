// What stands beside the drawing.

import { countText, durationText, html, moment, pressable, row, show, svg, table } from "./dom.js";
import { faultText } from "./drawing.js";

const MOST_ROWS = 1000;

/** @param {string} text */
const note = (text) => html("p", { class: "quiet" }, text);

/** @param {string} status */
const statusOf = (status) => html("span", { class: "status", "data-status": status }, status.replace("_", " "));

/** @param {Graph} graph */
export function showFaults({ diagnostics }) {
  show("faults", diagnostics, () => [
    html("h2", {}, "Validation"),
    diagnostics.length === 0 && note("No faults."),
    ...diagnostics.slice(0, MOST_ROWS).map((fault) =>
      html("p", { class: "fault", "data-status": fault.severity, title: fault.file },
        `${fault.file.split("/").pop()} ${faultText(fault)}`, fault.hint && html("small", {}, fault.hint))),
  ]);
}

/** @type {(taps: TapRequest[], remove: (index: number) => void) => void} */
export function showPlannedTaps(taps, remove) {
  show("planned-taps", taps, () => [
    html("h2", {}, "Taps for the next run"),
    taps.length === 0 && note("Click a path in a data flow to tap it."),
    ...taps.map((tap, index) =>
      html("p", {}, html("code", {}, `${tap.task}:${tap.output}`), tap.filter && ` where ${tap.filter}`,
        `, up to ${countText(tap.max_rows)} `, pressable(html("button", {}, "Remove"), () => remove(index)))),
  ]);
}

/** @param {Execution} execution */
function timeline({ tasks, started, status }) {
  const start = started ? moment(started).getTime() : 0;
  /** @param {string} time */
  const since = (time) => moment(time).getTime() - start;
  const length = tasks.reduce((most, task) => Math.max(most, task.ended ? since(task.ended) : 0),
    status === "running" ? Date.now() - start : 1);
  return table(["Task", "Status", "Runs", "Took", "Timeline"], tasks.slice(0, MOST_ROWS).map((task) => {
    const from = task.started ? since(task.started) : 0;
    const to = task.ended && task.status !== "running" ? since(task.ended) : length;
    const bar = task.started && svg("svg", { class: "bar", "data-status": task.status },
      svg("rect", { x: `${99 * from / length}%`, width: `${Math.max(99 * (to - from) / length, 1)}%`, height: "100%", rx: 2 }));
    return row({}, [task.path, statusOf(task.status), String(task.runs), task.started && durationText(task.seconds), bar]);
  }));
}

/** @param {Execution | null} execution */
export function showExecution(execution) {
  show("execution", execution, () => {
    if (!execution) return [];
    const messages = execution.messages.filter(({ level }) => level !== "info").slice(0, MOST_ROWS);
    return [
      html("h2", {}, "Execution ", html("code", {}, execution.execution_id), " ", statusOf(execution.status)),
      execution.start_error && html("p", { class: "fault", "data-status": "error" }, execution.start_error),
      ...messages.map(({ level, task, message }) =>
        html("p", { class: "fault", "data-status": level }, message, task && html("small", {}, task))),
      execution.tasks.length > 0 && timeline(execution),
    ];
  });
}

/** @param {TappedRows} tapped */
function tappedTable({ csv, is_cut, is_missing }) {
  if (is_missing) return [note("Its file is not on this machine.")];
  const [headings = [], ...rows] = d3.csvParseRows(csv);
  const whole = (is_cut ? rows.slice(0, -1) : rows).slice(0, MOST_ROWS);
  return [
    table(headings, whole.map((cells) => row({}, cells))),
    whole.length < rows.length && note(`The first ${countText(whole.length)} are shown.`),
  ];
}

/** @type {(taps: Tap[], contents: (TappedRows | null)[]) => void} */
export function showTapped(taps, contents) {
  show("tapped", [taps, contents], () => taps.flatMap((tap, index) => {
    const tapped = contents[index];
    return [
      html("h2", {}, "Tapped ", html("code", {}, `${tap.task}:${tap.output}`), ` ${countText(tap.rows || 0)}`),
      tap.error && html("p", { class: "fault", "data-status": "error" }, tap.error),
      ...(tapped ? tappedTable(tapped) : []),
    ];
  }));
}

/** @param {Summary[]} executions The newest first. */
function trend(executions) {
  const longest = Math.max(...executions.map(({ seconds }) => seconds || 0), 0.001);
  const step = 100 / Math.max(executions.length, 25);
  return html("figure", {},
    svg("svg", { class: "trend", role: "img", "aria-label": "How long each run took" },
      ...[...executions].reverse().map(({ seconds, status }, index) => {
        const height = Math.max(100 * (seconds || 0) / longest, 2);
        const place = { x: `${index * step}%`, width: `${step * 0.8}%`, y: `${100 - height}%`, height: `${height}%` };
        return svg("rect", { ...place, "data-status": status }, svg("title", {}, durationText(seconds)));
      })),
    html("figcaption", { class: "quiet" }, `Durations, oldest first. The longest is ${durationText(longest)}.`));
}

/** @type {(executions: Summary[], chosen: string, choose: (id: string) => void) => void} */
export function showHistory(executions, chosen, choose) {
  show("history", [executions, chosen], () => [
    html("h2", {}, "History"),
    executions.length === 0 && note("It has not run yet."),
    executions.length > 1 && trend(executions),
    executions.length > 0 && table(["Created", "Status", "Took"], executions.map(({ execution_id, created, status, seconds }) => {
      const cells = [moment(created).toLocaleString(), statusOf(status), durationText(seconds)];
      return pressable(row({ "aria-current": String(execution_id === chosen) }, cells), () => choose(execution_id));
    })),
  ]);
}
