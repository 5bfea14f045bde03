// The graph of a package's tasks.
import {choose, showFlow} from './actions.js';
import {canvas} from './canvas.js';
import {classes, html, svg} from './dom.js';
import {duration, shortened} from './format.js';
import {arrange, remembered, widthOf} from './layout.js';
import {elapsed, nameOf, parentOf, problemsOf, resultOf} from './model.js';
import {arrow, card, cardSize} from './shapes.js';
import {state} from './state.js';

/**
 * @typedef {object} Level the tasks in one container
 * @property {Member[]} members
 * @property {{constraint: Constraint, from: string, to: string, label: Size}[]} links
 * @property {import('./layout.js').Arrangement} arrangement
 * @typedef {{task: Task, face: import('./shapes.js').Face, head: Size, size: Size, inner: Level | null}} Member
 */

const padding = 16;

/** @param {Constraint} constraint */
function captionOf(constraint) {
  const terms = [constraint.result !== 'success' && constraint.result, constraint.if && `if ${constraint.if}`];
  return shortened(terms.filter(Boolean).join(', '), 36);
}

/** @param {Graph} graph @param {Task} task @returns {Member} */
function measure(graph, task) {
  const detail = task.disabled ? `${task.type}, disabled` : task.type;
  const face = {name: nameOf(task.path), detail, problems: problemsOf(graph, task.path), isDelayed: task.delayed};
  const head = cardSize(face);
  const inner = layOutLevel(graph, task.path);
  const size = inner ? {
    width: Math.max(head.width, inner.arrangement.width + 2 * padding),
    height: head.height + inner.arrangement.height + padding + 4,
  } : head;
  return {task, face, head, size, inner};
}

/**
 * Constraints join only the tasks of one container, so each is laid out alone and is then a box in its parent.
 * @param {Graph} graph @param {string} container @returns {Level | null}
 */
function layOutLevel(graph, container) {
  const members = graph.tasks.filter((task) => parentOf(task.path) === container).map((task) => measure(graph, task));
  if (members.length === 0) return null;
  const sizes = new Map(members.map(({task, size}) => [task.path, size]));
  const links = members.flatMap(({task}) => task.after
    .filter((constraint) => sizes.has(constraint.task) && constraint.task !== task.path)
    .map((constraint) => {
      const caption = captionOf(constraint);
      const label = caption ? {width: widthOf(caption, '11px') + 8, height: 18} : {width: 0, height: 0};
      return {constraint, from: constraint.task, to: task.path, label};
    }));
  return {members, links, arrangement: arrange(sizes, links, links.length > members.length - 1 ? 44 : 30)};
}

const layOut = remembered((/** @type {Graph} */ graph) => layOutLevel(graph, ''));

/** @param {Member} member @param {Box} box @returns {Child} */
function drawTask({task, face, head, inner}, box) {
  const result = resultOf(state.run, task.path);
  const isChosen = state.choice !== null && state.choice.task === task.path;
  const time = result ? duration(elapsed(result)) : '';
  const contents = inner && {x: box.x + (box.width - inner.arrangement.width) / 2, y: box.y + head.height + 4};
  return [
    card(face, box, {
      id: task.path,
      kinds: classes(inner !== null && 'container', task.type === 'handler' && 'handler', task.disabled && 'disabled',
        task.components.length > 0 && 'flow', isChosen && 'chosen'),
      status: result ? result.status : '',
      figure: result && result.runs > 1 ? `${result.runs}× · ${time}` : time,
      press: () => choose({task: task.path}),
      open: task.components.length > 0 ? () => showFlow(task.path) : undefined,
    }),
    inner && contents && svg('g', {transform: `translate(${contents.x} ${contents.y})`}, drawLevel(inner)),
  ];
}

/** @param {Level} level @returns {Child} */
function drawLevel({members, links, arrangement}) {
  return [
    links.map(({constraint}, i) => arrow(arrangement.routes[i].points, constraint.result)),
    links.map(({constraint}, i) => captionOf(constraint) !== '' &&
      svg('text', {class: `caption ${constraint.result}`, ...arrangement.routes[i].label}, captionOf(constraint))),
    members.map((member) => drawTask(member, /** @type {Box} */ (arrangement.boxes.get(member.task.path)))),
  ];
}

/** @param {Graph} graph @returns {Child} */
export function controlFlow(graph) {
  const level = layOut(graph);
  const legend = ['success', 'failure', 'completion'].map((result) => html('span', {class: `key ${result}`}, result));
  return level && canvas('Control flow', level.arrangement, drawLevel(level), legend);
}
