// The outline of the tasks, and the history of runs.
import {reveal, showRun} from './actions.js';
import {html, note} from './dom.js';
import {dayAndClock, duration} from './format.js';
import {icon} from './icons.js';
import {elapsed, isError, problemsOf, resultOf} from './model.js';
import {state} from './state.js';
import {indentedName} from './timeline.js';

/**
 * A list is one stop for Tab, and the arrow keys move within it.
 * @param {KeyboardEvent} event
 */
function moveFocus(event) {
  const item = /** @type {Element} */ (event.target);
  const next = event.key === 'ArrowDown' ? item.nextElementSibling : event.key === 'ArrowUp' && item.previousElementSibling;
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
  next.click();
}

/** @param {string} id @param {{title: string, isCurrent: boolean, press: () => unknown, content: Child}[]} items */
function list(id, items) {
  const stop = Math.max(0, items.findIndex(({isCurrent}) => isCurrent));
  return html('div', {id, class: 'list', onkeydown: moveFocus}, items.map(({title, isCurrent, press, content}, i) =>
    html('button', {class: 'plain', title, tabindex: i === stop ? 0 : -1, 'aria-current': isCurrent && 'true', onclick: press},
      content)));
}

/** @param {Graph} graph */
function outline(graph) {
  return list('outline', graph.tasks.map(({path, delayed}) => {
    const result = resultOf(state.run, path);
    const [problem] = problemsOf(graph, path);
    return {
      title: path,
      isCurrent: state.choice !== null && state.choice.task === path,
      press: () => reveal({task: path}),
      content: [
        html('span', {class: 'grow'}, indentedName(path)),
        delayed && icon('delayed'),
        problem && icon(isError(problem) ? 'error' : 'warning'),
        result && icon(result.status),
      ],
    };
  }));
}

function runs() {
  return list('history', state.runs.map((run) => ({
    title: `${run.status}: ${run.execution_id}`,
    isCurrent: run.execution_id === state.runId,
    press: () => showRun(run.execution_id),
    content: [
      icon(run.status),
      html('span', {class: 'grow'}, dayAndClock(run.started || run.created)),
      html('span', {class: 'quiet'}, duration(elapsed(run))),
    ],
  })));
}

export function sidebar() {
  return html('nav', {'aria-label': 'Tasks and history'},
    html('section', {}, html('h2', {}, 'Tasks'), state.graph && outline(state.graph)),
    html('section', {}, html('h2', {}, 'History'), state.runs.length > 0 ? runs() : note('No runs yet.')));
}
