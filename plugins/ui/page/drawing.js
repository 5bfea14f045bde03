// Draws a package, and paints an execution over it.

import { boxesOf } from "./boxes.js";
import { countText, html, pressable, svg } from "./dom.js";
import { HEADING_HEIGHT, MOST_BOXES, layOut, shortened, subtitleOf } from "./layout.js";

/** @typedef {(results: Map<string, TaskResult>, taps: RowPath[]) => void} Painter */

/** @type {(a: RowPath, b: RowPath) => boolean} */
export const isSamePath = (a, b) => a.task === b.task && a.output === b.output;

/** @param {Diagnostic} fault */
export const faultText = (fault) => `${fault.line ? `line ${fault.line}: ` : ""}${fault.message}`;

/** @param {Point[]} points */
function curveThrough(points) {
  const bends = points.slice(1, -1).map((point, index) => {
    const next = points[index + 2];
    return `Q${point.x},${point.y} ${(point.x + next.x) / 2},${(point.y + next.y) / 2}`;
  });
  const last = points[points.length - 1];
  return `M${points[0].x},${points[0].y} ${bends.join(" ")} L${last.x},${last.y}`;
}

export class Drawing {
  /**
   * @param {HTMLElement} place
   * @param {(path: RowPath) => void} onPath
   */
  constructor(place, onPath) {
    this.place = place;
    this.onPath = onPath;
    /** @type {Graph} */
    this.graph = { name: "", tasks: [], diagnostics: [] };
    /** @type {Map<string, boolean>} What the user opened or closed, by task. */
    this.opened = new Map();
    /** @type {Painter[]} */
    this.painters = [];
    /** @type {Parameters<Painter>} */
    this.state = [new Map(), []];
  }

  /** @param {Graph} graph */
  draw(graph) {
    this.graph = graph;
    this.painters = [];
    const root = boxesOf(graph.tasks);
    const total = graph.tasks.reduce((sum, task) => sum + 1 + task.components.length, 0);
    /** @param {Box} box */
    const isOpen = (box) =>
      box.boxes.length <= MOST_BOXES && (this.opened.has(box.task) ? !!this.opened.get(box.task) : total <= MOST_BOXES);
    if (root.boxes.length === 0 || root.boxes.length > MOST_BOXES) {
      const why = root.boxes.length ? `More than ${MOST_BOXES} tasks side by side are not drawn.` : "There is no task to draw.";
      this.place.replaceChildren(html("p", { class: "quiet" }, why));
      return;
    }
    const layout = layOut(root, isOpen);
    const head = svg("marker", { id: "head", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
      svg("path", { d: "M0,0 L8,4 L0,8 z" }));
    const picture = svg("svg", { viewBox: `0 0 ${layout.width} ${layout.height}` }, head, ...this.contents(layout));
    // It shrinks to fit, for as long as it can be read.
    picture.style.width = `clamp(${layout.width * 0.7}px, 100%, ${layout.width}px)`;
    this.place.replaceChildren(picture);
    this.painters.forEach((painter) => painter(...this.state));
  }

  /** @type {(results: TaskResult[], taps: RowPath[]) => void} */
  paint(results, taps) {
    this.state = [new Map(results.map((result) => [result.path, result])), taps];
    this.painters.forEach((painter) => painter(...this.state));
  }

  /** @type {(layout: Layout) => SVGElement[]} */
  contents(layout) {
    return [...layout.arrows.map((arrow) => this.arrow(arrow)), ...layout.boxes.map((box) => this.box(box))];
  }

  /** @param {Placed} placed */
  box({ box, inside, x, y, width, height }) {
    const element = svg("g", {
      class: `box ${box.component ? "component" : "task"}${box.delayed ? " delayed" : ""}${box.disabled ? " disabled" : ""}`,
      transform: `translate(${x - width / 2},${y - height / 2})`,
      "data-name": box.component ? `${box.task}:${box.component}` : box.task,
    },
    svg("rect", { width, height, rx: box.component ? 16 : 6 }),
    svg("text", { class: "name", x: 14, y: 19 }, shortened(box.name), svg("title", {}, box.name)),
    svg("text", { class: "type", x: 14, y: 35 }, shortened(subtitleOf(box))));
    if (inside) {
      const transform = `translate(${(width - inside.width) / 2},${HEADING_HEIGHT})`;
      element.append(svg("g", { transform }, ...this.contents(inside)));
    }
    if (box.boxes.length > 0 && box.boxes.length <= MOST_BOXES) element.append(this.toggle(box, !!inside, width));
    this.addCross(element, box, !!inside);
    if (!box.component) {
      this.painters.push((results) => {
        const result = results.get(box.task);
        element.dataset.status = result ? result.status : "";
      });
    }
    return element;
  }

  /** @type {(box: Box, isOpen: boolean, width: number) => SVGElement} */
  toggle(box, isOpen, width) {
    const label = `${isOpen ? "Close" : "Open"} ${box.name}`;
    return pressable(svg("text", { class: "toggle", x: width - 22, y: 21, "aria-label": label }, isOpen ? "−" : "+"), () => {
      this.opened.set(box.task, !isOpen);
      this.draw(this.graph);
    });
  }

  /** @type {(element: SVGElement, box: Box, isOpen: boolean) => void} A closed box answers for its contents. */
  addCross(element, box, isOpen) {
    const faults = this.graph.diagnostics.filter(({ severity, task, component }) => {
      if (severity !== "error") return false;
      if (task === box.task) return !box.component || component === box.component;
      return !isOpen && !box.component && task.startsWith(`${box.task}/`);
    });
    if (faults.length === 0) return;
    const text = faults.map(faultText).join("\n");
    element.classList.add("faulty");
    element.append(svg("g", { class: "cross", role: "img", "aria-label": text },
      svg("title", {}, text), svg("circle", { r: 9 }), svg("path", { d: "M-4,-4 L4,4 M4,-4 L-4,4" })));
  }

  /** @param {Layout["arrows"][0]} placed */
  arrow({ arrow, points, x, y }) {
    const { label, path } = arrow;
    const d = curveThrough(points);
    const text = svg("text", { x, y: y + 4 }, shortened(label));
    const element = svg("g", { class: `arrow${arrow.is_for_failure ? " failure" : ""}` },
      svg("path", { d, class: "line", "marker-end": "url(#head)" }), text, svg("title", {}, path ? `Tap ${path.output}` : label));
    if (!path) return element;
    element.dataset.path = `${path.task}:${path.output}`;
    element.append(svg("path", { d, class: "reach" }), svg("rect", { class: "reach", x: x - 30, y: y - 10, width: 60, height: 20 }));
    this.painters.push((results, taps) => {
      const { counters = {} } = results.get(path.task) || {};
      const count = /** @type {Record<string, unknown>} */ (counters)[path.output];
      const isTapped = taps.some((tap) => isSamePath(tap, path));
      element.classList.toggle("tapped", isTapped);
      const words = [shortened(label), typeof count === "number" && countText(count)].filter(Boolean).join(": ");
      text.textContent = isTapped ? `◉ ${words}` : words;
    });
    return pressable(element, () => this.onPath(path));
  }
}
