// Places boxes and the arrows between them, with dagre.

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));

/** @param {string} text @param {string} font a weight and size, as in style.css */
export function widthOf(text, font) {
  ruler.font = `${font} system-ui, sans-serif`;
  return Math.ceil(ruler.measureText(text).width);
}

/**
 * @typedef {{from: string, to: string, label: Size}} Link
 * @typedef {{points: Point[], label: Point}} Route
 * @typedef {Size & {boxes: Map<string, Box>, routes: Route[]}} Arrangement
 */

/**
 * The routes are in the order of the links.
 * @param {Map<string, Size>} sizes @param {Link[]} links @param {number} gap between rows @returns {Arrangement}
 */
export function arrange(sizes, links, gap) {
  // dagre keeps ids as the keys of objects, where a name such as "constructor" would clash.
  const ids = new Map([...sizes.keys()].map((name, i) => [name, `n${i}`]));
  const graph = new dagre.graphlib.Graph({multigraph: true});
  graph.setGraph({nodesep: 28, edgesep: 20, ranksep: gap});
  for (const [name, size] of sizes) graph.setNode(ids.get(name), {width: size.width, height: size.height});
  links.forEach((link, i) => graph.setEdge(ids.get(link.from), ids.get(link.to), {...link.label, labelpos: 'c'}, `e${i}`));
  dagre.layout(graph);

  /** @type {Map<string, Box>} */
  const boxes = new Map();
  for (const [name, id] of ids) {
    const {x, y, width, height} = graph.node(id);
    boxes.set(name, {x: x - width / 2, y: y - height / 2, width, height});
  }
  const routes = links.map((link, i) => {
    const edge = graph.edge(ids.get(link.from), ids.get(link.to), `e${i}`);
    /** @type {Point[]} */
    const bends = edge.points.slice(1, -1);
    const from = /** @type {Box} */ (boxes.get(link.from));
    const to = /** @type {Box} */ (boxes.get(link.to));
    const start = {x: facing(from, bends[0]), y: from.y + from.height};
    const end = {x: facing(to, bends[bends.length - 1]), y: to.y};
    return {points: [start, ...bends, end], label: edge.x === undefined ? bends[0] : {x: edge.x, y: edge.y}};
  });
  return {width: graph.graph().width, height: graph.graph().height, boxes, routes};
}

/**
 * Where along its top or bottom a box meets an arrow.
 * @param {Box} box @param {Point} bend
 */
function facing(box, bend) {
  const margin = Math.min(28, box.width / 2);
  return Math.min(Math.max(bend.x, box.x + margin), box.x + box.width - margin);
}

/**
 * Lays each out once, however often it is drawn.
 * @template {object} K
 * @template T
 * @param {(subject: K) => T} layOut
 */
export function remembered(layOut) {
  /** @type {WeakMap<K, T>} */
  const known = new WeakMap();
  return (/** @type {K} */ subject) => {
    if (!known.has(subject)) known.set(subject, layOut(subject));
    return /** @type {T} */ (known.get(subject));
  };
}
