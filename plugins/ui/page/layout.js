// Places boxes and arrows with dagre: a box's contents first, since they give it its size.

export const HEADING_HEIGHT = 44;
// dagre takes seconds for more, and recurses along a chain.
export const MOST_BOXES = 500;
const CHARACTER_WIDTH = 7.6;
const MOST_CHARACTERS = 40;

/** @param {string} text */
export const shortened = (text) => (text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS - 1)}…` : text);

/** @param {Box} box */
export const subtitleOf = (box) =>
  [box.type, box.delayed && "delayed validation", box.disabled && "disabled"].filter(Boolean).join(" · ");

/** @param {string} text */
const widthOf = (text) => shortened(text).length * CHARACTER_WIDTH;

/** @type {(box: Box, isOpen: (box: Box) => boolean) => Placed} */
function sized(box, isOpen) {
  const inside = box.boxes.length > 0 && isOpen(box) ? layOut(box, isOpen) : undefined;
  const width = Math.max(widthOf(box.name) + 50, widthOf(subtitleOf(box)) * 0.85 + 28, inside ? inside.width : 0);
  return { box, inside, x: 0, y: 0, width, height: HEADING_HEIGHT + (inside ? inside.height : 0) };
}

/** @type {(parent: Box, isOpen: (box: Box) => boolean) => Layout} Positions are of centres. */
export function layOut(parent, isOpen) {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 24, ranksep: 26, marginx: 14, marginy: 10 });
  const boxes = parent.boxes.map((box) => sized(box, isOpen));
  boxes.forEach((placed, index) => graph.setNode(`box ${index}`, placed));
  /** @param {Box} box */
  const nodeOf = (box) => `box ${parent.boxes.indexOf(box)}`;
  const arrows = parent.arrows.map((arrow, index) => {
    // A path has room for any count, so that nothing moves during a run.
    const width = widthOf(arrow.label) + (arrow.path ? 110 : 0);
    const placed = { arrow, points: [], x: 0, y: 0, width, height: width ? 18 : 0, labelpos: "c" };
    if (!arrow.to) graph.setNode(`end ${index}`, { width: 1, height: 1 });
    graph.setEdge(nodeOf(arrow.from), arrow.to ? nodeOf(arrow.to) : `end ${index}`, placed, String(index));
    return placed;
  });
  dagre.layout(graph);
  const { width, height } = graph.graph();
  return { boxes, arrows, width, height };
}
