// The details of whatever is chosen, and the form that taps a path.
import {addTap, choose, removeTap, reveal, showFlow} from './actions.js';
import {html} from './dom.js';
import {counted, dayAndClock, duration, inWords} from './format.js';
import {icon} from './icons.js';
import {elapsed, isLive, nameOf, pathName, problemsOf, resultOf, rowsOf} from './model.js';
import {plannedTap, state} from './state.js';

/**
 * Those with no value are left out.
 * @param {[string, string | false | null | undefined][]} pairs
 */
function facts(pairs) {
  return html('dl', {}, pairs.map(([name, value]) => value && [html('dt', {}, name), html('dd', {}, value)]));
}

/** @param {Diagnostic} problem */
function problemBox({severity, line, message, hint}) {
  return html('div', {class: `callout ${severity}`}, line > 0 && html('b', {}, `Line ${line}: `), message,
    hint && html('p', {class: 'quiet'}, hint));
}

/** @param {Graph} graph @param {Task} task @returns {Child} */
function aboutTask(graph, task) {
  const result = resultOf(state.run, task.path);
  const after = task.after.map((it) => `${nameOf(it.task)} (${it.result}${it.if ? `, if ${it.if}` : ''})`);
  return [
    html('h2', {}, nameOf(task.path)),
    facts([
      ['Type', task.type], ['Path', task.path], ['Line', task.line > 0 && String(task.line)], ['After', after.join('\n')],
      ['Validation', task.delayed && 'delayed until it runs'], ['Disabled', task.disabled && 'yes'],
      ['Status', result && inWords(result.status)], ['Runs', result && result.runs > 1 && String(result.runs)],
      ['Took', result && duration(elapsed(result))],
    ]),
    result && result.error && html('div', {class: 'callout error'}, result.error),
    problemsOf(graph, task.path).map(problemBox),
    task.components.length > 0 && html('button', {id: 'open-flow', onclick: () => showFlow(task.path)}, 'Open the data flow'),
  ];
}

/** @param {Graph} graph @param {Task} task @param {Component} component @returns {Child} */
function aboutComponent(graph, task, component) {
  return [
    html('h2', {}, component.name),
    facts([['Type', component.type], ['Task', task.path], ['Line', String(component.line)]]),
    problemsOf(graph, task.path, component.name).map(problemBox),
    component.outputs.map((output) => pathName(component, output)).map((output) =>
      html('button', {onclick: () => choose({task: task.path, component: component.name, output})}, `Tap ${output}…`)),
  ];
}

/** @param {string} task @param {string} output @returns {Child} */
function aboutPath(task, output) {
  const planned = plannedTap(task, output);
  const rows = rowsOf(state.run, task, output);
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const form = new FormData(/** @type {HTMLFormElement} */ (event.target));
    addTap({task, output, max_rows: Number(form.get('limit')), filter: String(form.get('filter')).trim()});
  };
  return [
    html('h2', {}, `Path ${output}`),
    facts([['Task', task], ['Carried', rows !== undefined && counted(rows, 'row')]]),
    html('form', {'data-key': `${task}\n${output}`, onsubmit: submit},
      html('label', {}, 'Only rows where', html('input', {
        id: 'tap-filter', name: 'filter', value: planned && planned.filter, placeholder: 'optional, as in total > 100',
        spellcheck: 'false', autocomplete: 'off',
      })),
      html('label', {}, 'Row limit', html('input', {
        id: 'tap-limit', name: 'limit', type: 'number', min: 1, max: 1e9, required: true, value: planned ? planned.max_rows : 100,
      })),
      html('button', {id: 'add-tap', class: 'primary'},
        isLive(state.run) ? 'Tap now' : planned ? 'Change the tap' : 'Tap the next run')),
  ];
}

/** @returns {Child} */
function aboutRun() {
  const {run} = state;
  if (!run) return [html('h2', {}, 'Details'), html('p', {class: 'quiet'}, 'Choose a task, a component or a path.')];
  return [
    html('h2', {}, 'Run'),
    facts([['Status', run.status], ['Started', run.started && dayAndClock(run.started)],
      ['Took', duration(elapsed(run))], ['Id', run.execution_id]]),
    run.parameters.length > 0 && html('h3', {}, 'Parameters'),
    facts(run.parameters.map(({name, value}) => [name, value === null ? '(secret)' : String(value) || '""'])),
  ];
}

/** @returns {Child} */
function aboutChoice() {
  const {graph, choice} = state;
  const task = graph && choice && graph.tasks.find(({path}) => path === choice.task);
  if (!graph || !choice || !task) return aboutRun();
  const component = task.components.find(({name}) => name === choice.component);
  if (!component) return aboutTask(graph, task);
  return choice.output ? aboutPath(task.path, choice.output) : aboutComponent(graph, task, component);
}

/** @param {TapRequest} tap */
function plannedItem({task, output, max_rows: limit, filter}) {
  const flow = state.graph && state.graph.tasks.find(({path}) => path === task);
  const owner = flow && flow.components.find((it) => it.outputs.some((each) => pathName(it, each) === output));
  return html('li', {},
    icon('tap'),
    html('button', {class: 'plain grow', onclick: () => reveal({task, component: owner ? owner.name : undefined, output})},
      html('span', {}, `${nameOf(task)}: ${output}`,
        html('small', {}, `up to ${counted(limit, 'row')}${filter && ` where ${filter}`}`))),
    html('button', {class: 'plain', 'aria-label': `Remove the tap on ${output}`, onclick: () => removeTap(task, output)}, '×'));
}

export function inspector() {
  const plan = state.plans[state.package];
  return html('aside', {'aria-label': 'Details'},
    html('section', {id: 'details'}, aboutChoice()),
    plan.length > 0 && html('section', {id: 'plan'},
      html('h3', {}, 'Taps for the next run'), html('ul', {}, plan.map(plannedItem))));
}
