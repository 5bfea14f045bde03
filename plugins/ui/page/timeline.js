// When each of a run's tasks ran.
import {choose} from './actions.js';
import {classes, html, note, svg, table} from './dom.js';
import {duration, instant} from './format.js';
import {icon} from './icons.js';
import {depthOf, elapsed, nameOf} from './model.js';
import {state} from './state.js';

/** @param {string} path @returns {Child} */
export function indentedName(path) {
  return [Array.from({length: depthOf(path)}, () => html('span', {class: 'indent'})), nameOf(path)];
}

/** @param {TaskRun} task @returns {{from: number, to: number} | null} */
function spanOf({started, ended, status}) {
  if (!started) return null;
  return {from: instant(started), to: status === 'running' ? Date.now() : instant(ended || started)};
}

/** @param {RunDetail | null} run @returns {Child} */
export function timeline(run) {
  if (!run) return note('Start a run, or choose one from the history, to see when each task ran.');
  const spans = run.tasks.map(spanOf);
  const times = spans.flatMap((span) => (span ? [span.from, span.to] : []));
  if (times.length === 0) return note('No task of this run has started.');
  const first = Math.min(...times);
  const length = Math.max(Math.max(...times) - first, 0.001);
  const percent = (/** @type {number} */ milliseconds) => `${(100 * milliseconds) / length}%`;
  const quarters = [0, 1, 2, 3, 4].map((i) => (length * i) / 4);

  const rows = run.tasks.map((task, i) => {
    const span = spans[i];
    const isChosen = state.choice !== null && state.choice.task === task.path;
    return html('tr', {class: classes(isChosen && 'chosen'), 'data-name': task.path},
      html('td', {}, html('button', {class: 'plain', title: task.path, onclick: () => choose({task: task.path})},
        icon(task.status), indentedName(task.path))),
      html('td', {class: 'chart'}, svg('svg', {width: '100%', height: 26, 'aria-hidden': 'true'},
        quarters.map((at) => svg('line', {class: 'grid', x1: percent(at), x2: percent(at), y2: 26})),
        span && svg('rect', {
          class: `bar ${task.status}`, x: percent(span.from - first), y: 7, height: 12, rx: 2,
          width: percent(Math.max(span.to - span.from, length / 300)),
        }))),
      html('td', {class: 'number'}, task.runs ? String(task.runs) : ''),
      html('td', {class: 'number'}, duration(elapsed(task))));
  });
  const axis = svg('svg', {width: '100%', height: 20}, quarters.map((at, i) => svg('text', {
    class: 'tick', x: percent(at), y: 14, 'text-anchor': i === 0 ? 'start' : i === 4 ? 'end' : 'middle',
  }, i === 0 ? '0' : duration(at / 1000))));
  return html('div', {class: 'sheet', 'data-key': 'timeline'},
    table(['Task', 'From first start to last end', 'Runs', 'Took'],
      [html('tr', {}, html('td'), html('td', {class: 'chart'}, axis), html('td', {colspan: 2})), rows],
      {class: 'figures'}));
}
