// Below the drawing: validation's problems, a run's messages, and its tapped rows.
import {reveal, showPanel} from './actions.js';
import {html, note, table} from './dom.js';
import {clock, counted} from './format.js';
import {icon} from './icons.js';
import {isLive, nameOf} from './model.js';
import {state} from './state.js';
import {tabs} from './tabs.js';

const mostMessages = 500;

/** @param {string} task @param {string} [component] */
function taskLink(task, component) {
  return task !== '' && html('button', {class: 'plain link', onclick: () => reveal({task, component})},
    component ? `${task}: ${component}` : task);
}

/** @param {Diagnostic[]} diagnostics */
function problems(diagnostics) {
  if (diagnostics.length === 0) return note(state.graph ? 'Validation found no problem.' : 'Validating…');
  return table(['', 'Where', 'Task', 'Problem'], diagnostics.map((problem) => html('tr', {},
    html('td', {}, icon(problem.severity)),
    html('td', {title: problem.file}, `${nameOf(problem.file)}${problem.line ? `:${problem.line}:${problem.column}` : ''}`),
    html('td', {}, taskLink(problem.task, problem.component)),
    html('td', {class: 'prose'}, problem.message, problem.hint && html('div', {class: 'quiet'}, problem.hint)))));
}

/** @param {RunDetail | null} run @returns {Child} */
function messages(run) {
  if (!run) return note('Start a run, or choose one from the history, to see its messages.');
  if (run.messages.length === 0) return note('This run has logged nothing.');
  // An early error must not be pushed out by the chatter after it.
  const recent = run.messages.length - mostMessages;
  const shown = run.messages.filter(({level}, i) => i >= recent || level === 'error').slice(-2 * mostMessages);
  return [
    shown.length < run.messages.length &&
      note(`These are ${shown.length} of ${counted(run.messages.length, 'message')}; weir execution show has all.`),
    table(['', 'Time', 'Task', 'Message'], shown.map(({time, level, task, message}) => html('tr', {},
      html('td', {}, level !== 'info' && icon(level)), html('td', {class: 'quiet'}, clock(time)),
      html('td', {}, taskLink(task)), html('td', {class: 'prose'}, message)))),
  ];
}

/** @param {string | null} value */
function cell(value) {
  return value === null ? html('td', {class: 'null'}, 'NULL') : html('td', {}, value);
}

/** @param {Tap | undefined} tap @returns {Child} */
function tappedRows(tap) {
  const {tapped, run} = state;
  if (tap && tap.error) return html('div', {class: 'callout error'}, tap.error);
  if (!tap || !tapped) return note('Reading the tap…');
  const [header, ...rows] = tapped.records;
  if (!header && isLive(run)) return note('Waiting for rows…');
  if (!header) return note(tapped.isMissing ? 'This tap has no file.' : 'This tap has no rows to show.');
  const terms = [
    tapped.isCut ? `The first ${counted(rows.length, 'row')}` : counted(rows.length, 'row'),
    tap.filter && ` where ${tap.filter}`, `, in ${nameOf(tap.file)}`,
  ];
  return [
    table(header.map((name) => name || ''), rows.map((row) => html('tr', {}, row.map(cell))), {id: 'rows'}),
    html('p', {class: 'note', title: tap.file}, terms),
  ];
}

export function panel() {
  const {graph, run, panel: current} = state;
  const diagnostics = graph ? graph.diagnostics : [];
  const taps = run ? run.taps : [];
  /** @param {typeof current} which @param {Child} name @param {number} count */
  const tab = (which, name, count) => ({
    id: typeof which === 'number' ? `tap-${which}` : which,
    content: [name, count > 0 && html('span', {class: 'count'}, count.toLocaleString('en-US'))],
    isCurrent: which === current,
    press: () => showPanel(which),
  });
  const content = current === 'problems' ? problems(diagnostics)
    : current === 'messages' ? messages(run) : tappedRows(taps[current]);
  return html('footer', {},
    tabs('Results', [
      tab('problems', 'Problems', diagnostics.length),
      tab('messages', 'Messages', run ? run.messages.length : 0),
      ...taps.map((tap, i) => tab(i, [icon('tap'), `${nameOf(tap.task)}: ${tap.output}`], tap.rows)),
    ]),
    html('div', {id: 'panel', class: 'sheet', role: 'tabpanel', tabindex: 0, 'data-key': String(current)}, content));
}
