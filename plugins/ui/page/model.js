// Questions about a package's graph and its runs.
import {instant} from './format.js';

/** @param {string} path */
export const nameOf = (path) => path.slice(path.lastIndexOf('/') + 1);
/** @param {string} path */
export const parentOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf('/')));
/** @param {string} path */
export const depthOf = (path) => path.split('/').length - 1;
/** @param {Run | null} run */
export const isLive = (run) => run !== null && (run.status === 'running' || run.status === 'created');
/** @param {Diagnostic} problem */
export const isError = (problem) => problem.severity === 'error';
/** @param {Graph} graph */
export const flowsOf = (graph) => graph.tasks.filter((task) => task.components.length > 0);
/**
 * As taps and counters name it.
 * @param {Component} component @param {Output} output
 */
export const pathName = (component, output) => (output.is_main ? component.name : `${component.name}.${output.name}`);

/**
 * Errors come first.
 * @param {Graph} graph @param {string} task @param {string} [component]
 */
export function problemsOf(graph, task, component) {
  return graph.diagnostics
    .filter((problem) => problem.task === task && (component === undefined || problem.component === component))
    .sort((a, b) => Number(isError(b)) - Number(isError(a)));
}

/** @param {RunDetail | null} run @param {string} path */
export function resultOf(run, path) {
  return run ? run.tasks.find((task) => task.path === path) : undefined;
}

/** @param {RunDetail | null} run @param {string} task @param {string} counter @returns {number | undefined} */
export function rowsOf(run, task, counter) {
  const result = resultOf(run, task);
  return result && Object.keys(result.counters).includes(counter) ? result.counters[counter] : undefined;
}

/**
 * How long it took, or has taken so far.
 * @param {Run | TaskRun} work @returns {number | null} seconds
 */
export function elapsed(work) {
  if (work.status === 'running' && work.started) return Math.max(0, Date.now() - instant(work.started)) / 1000;
  return work.started ? work.seconds : null;
}
