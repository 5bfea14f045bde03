// The cards and arrows that both kinds of graph are drawn with.
import {classes, pressable, svg} from './dom.js';
import {shortened} from './format.js';
import {icon} from './icons.js';
import {widthOf} from './layout.js';
import {isError} from './model.js';

/**
 * @typedef {object} Face what a card says whether or not there is a run
 * @property {string} name
 * @property {string} detail
 * @property {Diagnostic[]} problems
 * @property {boolean} [isDelayed]
 */

const textLeft = 36;
const lineHeight = 16;
const delayedWidth = 76;

/**
 * The first problem, in up to three lines.
 * @param {Face} face @returns {string[]}
 */
function problemLines(face) {
  if (face.problems.length === 0) return [];
  const {line, message} = face.problems[0];
  const lines = `${line ? `Line ${line}: ` : ''}${message}`.match(/\S.{0,45}(?=\s|$)|\S{46}/gu) ?? [];
  return lines.length > 3 ? [...lines.slice(0, 2), `${lines[2]}…`] : lines;
}

/**
 * It leaves room for a duration or a count.
 * @param {Face} face @returns {Size}
 */
export function cardSize(face) {
  const lines = problemLines(face);
  const width = Math.max(
    widthOf(shortened(face.name, 40), '600 13px') + (face.isDelayed ? delayedWidth : 0),
    widthOf(face.detail, '11.5px') + 84,
    ...lines.map((line) => widthOf(line, '11.5px')));
  return {width: Math.max(200, textLeft + width + 14), height: 46 + lines.length * lineHeight};
}

/**
 * @param {Face} face @param {Box} box
 * @param {{id: string, kinds: string, status: string, figure: string, press: () => unknown, open?: () => unknown}} live
 */
export function card(face, box, {id, kinds, status, figure, press, open}) {
  const [problem] = face.problems;
  const severity = problem && (isError(problem) ? 'error' : 'warning');
  const label = [face.name, face.detail, status, face.isDelayed && 'validation delayed', problem && problem.message];
  return svg('g', {
    class: classes('card', kinds, status, severity && `has-${severity}`),
    transform: `translate(${box.x} ${box.y})`,
    'data-name': id,
    ...pressable(label.filter(Boolean).join(', '), press),
    ondblclick: open,
  },
  svg('title', {}, [id, ...face.problems.map(({message}) => message)].join('\n')),
  svg('rect', {width: box.width, height: box.height, rx: 8}),
  status ? icon(status, {x: 12, y: 15}) : svg('circle', {class: 'dot', cx: 20, cy: 23, r: 4}),
  svg('text', {class: 'name', x: textLeft, y: 20}, shortened(face.name, 40)),
  svg('text', {class: 'detail', x: textLeft, y: 36}, face.detail),
  svg('text', {class: 'detail figure', x: box.width - 12, y: 36}, figure),
  problemLines(face).map((line, i) => svg('text', {class: 'problem', x: textLeft, y: 53 + i * lineHeight}, line)),
  face.isDelayed && [
    icon('delayed', {x: box.width - 26, y: 9, width: 14, height: 14}),
    svg('text', {class: 'delayed-mark', x: box.width - 30, y: 20}, 'delayed'),
  ],
  severity && icon(severity, {x: box.width - 12, y: -10, width: 22, height: 22}));
}

/**
 * A curve that goes straight down at each point.
 * @param {Point[]} points @param {string} kinds
 */
export function arrow(points, kinds) {
  const end = points[points.length - 1];
  const stops = [...points.slice(0, -1), {x: end.x, y: end.y - 6}];
  const curves = stops.slice(1).map((to, i) => {
    const middle = (stops[i].y + to.y) / 2;
    return `C${stops[i].x} ${middle} ${to.x} ${middle} ${to.x} ${to.y}`;
  });
  const d = `M${stops[0].x} ${stops[0].y}${curves.join('')}`;
  return svg('g', {class: `arrow ${kinds}`},
    svg('path', {class: 'reach', d}), svg('path', {class: 'line', d}),
    svg('path', {class: 'head', d: `M${end.x} ${end.y}l-4 -7h8z`}));
}
