// How long the package and its tasks have taken, run after run.
import {showRun} from './actions.js';
import {classes, html, note, pressable, svg, table} from './dom.js';
import {counted, dayAndClock, duration} from './format.js';
import {isLive, resultOf} from './model.js';
import {state} from './state.js';
import {runsInTrends} from './sync.js';
import {indentedName} from './timeline.js';

/** @typedef {{run: Run, status: string, seconds: number}} Sample */

/** @param {Sample[]} samples @returns {number | null} of those that succeeded */
function median(samples) {
  const sorted = samples.filter(({status}) => status === 'succeeded').map(({seconds}) => seconds).sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return sorted.length > 0 ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2 : null;
}

/** @param {Sample[]} samples @param {number} height @param {boolean} isPressable */
function bars(samples, height, isPressable) {
  const longest = Math.max(...samples.map(({seconds}) => seconds), 1e-6);
  const step = 100 / Math.max(samples.length, runsInTrends);
  const usual = median(samples);
  const level = usual === null ? 0 : height * (1 - usual / longest);
  return svg('svg', {width: '100%', height},
    samples.map(({run, status, seconds}, i) => {
      const label = `${dayAndClock(run.created)}: ${status}, ${duration(seconds)}`;
      const size = Math.max(2, (height * seconds) / longest);
      return svg('rect', {
        class: classes('bar', status, run.execution_id === state.runId && 'current'),
        x: `${i * step}%`, width: `${step * 0.75}%`, y: height - size, height: size, rx: 2,
        ...(isPressable ? pressable(label, () => showRun(run.execution_id)) : {}),
      }, svg('title', {}, label));
    }),
    isPressable && usual !== null && svg('line', {class: 'median', x2: '100%', y1: level, y2: level}));
}

/** @param {string} path @param {RunDetail[]} runs */
function taskRow(path, runs) {
  const samples = runs.flatMap((run) => {
    const result = resultOf(run, path);
    return result && result.started ? [{run, status: result.status, seconds: result.seconds || 0}] : [];
  });
  return samples.length > 0 && html('tr', {'data-name': path},
    html('td', {title: path}, indentedName(path)),
    html('td', {class: 'chart'}, bars(samples, 20, false)),
    html('td', {class: 'number'}, duration(median(samples))),
    html('td', {class: 'number'}, duration(samples[samples.length - 1].seconds)));
}

/** @param {Graph} graph @returns {Child} */
export function trends(graph) {
  const ended = state.runs.filter((run) => !isLive(run) && run.seconds !== null).reverse();
  if (ended.length === 0) return note('Durations appear here once the package has run.');
  const samples = ended.map((run) => ({run, status: run.status, seconds: run.seconds || 0}));
  const details = ended.slice(-runsInTrends).flatMap((run) => state.pastRuns.get(run.execution_id) || []);
  const usual = median(samples);
  return html('div', {class: 'sheet', 'data-key': 'trends'},
    html('section', {class: 'trend'},
      html('h2', {}, `The last ${counted(ended.length, 'run')}, oldest first`),
      html('p', {class: 'quiet'}, `The longest took ${duration(Math.max(...samples.map(({seconds}) => seconds)))}.`,
        usual !== null && ` The dashed line is the median of those that succeeded, ${duration(usual)}.`),
      bars(samples, 110, true)),
    table(['Task', 'Recent runs', 'Median', 'Latest'], graph.tasks.map(({path}) => taskRow(path, details)),
      {class: 'figures'}));
}
