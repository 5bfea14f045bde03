// The graph of one data flow's components, and the paths between them.
import {choose} from './actions.js';
import {canvas} from './canvas.js';
import {classes, pressable, svg} from './dom.js';
import {counted, shortened} from './format.js';
import {icon} from './icons.js';
import {arrange, remembered, widthOf} from './layout.js';
import {pathName, problemsOf, resultOf, rowsOf} from './model.js';
import {arrow, card, cardSize} from './shapes.js';
import {plannedTap, state} from './state.js';

/** @typedef {import('./layout.js').Link & {component: Component, output: Output}} Path */

const pillHeight = 22;

/** @param {Output} output @param {number | undefined} rows */
function captionOf(output, rows) {
  const terms = [!output.is_main && shortened(output.name, 24), rows !== undefined && counted(rows, 'row')];
  return terms.filter(Boolean).join(' · ');
}

/** @param {string} caption */
const pillWidth = (caption) => (caption ? widthOf(caption, '11.5px') + 34 : pillHeight);

const layOut = remembered((/** @type {Task} */ task) => {
  const graph = /** @type {Graph} */ (state.graph);
  const faces = task.components.map(({name, type}) => ({name, detail: type, problems: problemsOf(graph, task.path, name)}));
  const sizes = new Map(faces.map((face) => [face.name, cardSize(face)]));
  /** @type {Path[]} */
  const paths = [];
  for (const component of task.components) {
    for (const output of component.outputs) {
      const readers = output.readers.filter((reader) => sizes.has(reader) && reader !== component.name);
      // Rows that nothing reads are dropped, which is worth seeing. An unread error output has none.
      if (readers.length === 0 && output.name !== 'error') {
        readers.push(`\n${pathName(component, output)}`);
        sizes.set(readers[0], {width: 8, height: 1});
      }
      const label = {width: pillWidth(captionOf(output, 88888888)), height: pillHeight};
      for (const to of readers) paths.push({from: component.name, to, label, component, output});
    }
  }
  return {faces, paths, arrangement: arrange(sizes, paths, 40)};
});

/** @param {Task} task @param {Path} path @param {import('./layout.js').Route} route */
function drawPath(task, {component, output, to}, route) {
  const name = pathName(component, output);
  const {choice, run} = state;
  const result = resultOf(run, task.path);
  const isTapped = plannedTap(task.path, name) !== undefined ||
    (run !== null && run.taps.some((tap) => tap.task === task.path && tap.output === name));
  const caption = captionOf(output, rowsOf(run, task.path, name));
  const width = pillWidth(caption);
  const left = route.label.x - width / 2;
  const press = () => {
    choose({task: task.path, component: component.name, output: name});
    /** @type {HTMLElement} */ (document.getElementById('tap-filter')).focus();
  };
  return svg('g', {
    class: classes('path', isTapped && 'tapped',
      choice !== null && choice.task === task.path && choice.output === name && 'chosen'),
    'data-path': name,
    onclick: press,
  },
  arrow(route.points, classes(output.name === 'error' ? 'failure' : 'rows', to.startsWith('\n') && 'unread',
    result && result.status === 'running' && 'moving')),
  svg('g', {class: 'pill', ...pressable(`Tap the path ${name} ${caption}`, press), onclick: null},
    svg('title', {}, `Tap ${name}`),
    svg('rect', {x: left, y: route.label.y - pillHeight / 2, width, height: pillHeight, rx: pillHeight / 2}),
    icon('tap', {x: left + 3, y: route.label.y - 8}),
    svg('text', {x: left + 23, y: route.label.y + 4}, caption)));
}

/** @param {Task} task @returns {Child} */
export function dataFlow(task) {
  const {faces, paths, arrangement} = layOut(task);
  const {choice, run} = state;
  const drawing = task.components.map((component, i) => {
    const isChosen = choice !== null && choice.task === task.path && choice.component === component.name && !choice.output;
    // A main output's count is on its path.
    const rows = component.outputs.some((output) => output.is_main) ? undefined : rowsOf(run, task.path, component.name);
    return [
      card(faces[i], /** @type {Box} */ (arrangement.boxes.get(component.name)), {
        id: component.name,
        kinds: classes('flow', isChosen && 'chosen'),
        status: '',
        figure: rows === undefined ? '' : counted(rows, 'row'),
        press: () => choose({task: task.path, component: component.name}),
      }),
      paths.map((path, j) => path.component === component && drawPath(task, path, arrangement.routes[j])),
    ];
  });
  return canvas(`Data flow ${task.path}`, arrangement, drawing, 'Click a path to tap its rows.');
}
