// Turns a package into boxes within boxes, with arrows between those of one parent.

/** @type {(fields: Partial<Box>) => Box} */
const newBox = (fields) =>
  ({ name: "", type: "", task: "", component: "", delayed: false, disabled: false, boxes: [], arrows: [], ...fields });

/** @type {(flow: Box, components: Component[]) => void} */
function addComponents(flow, components) {
  flow.boxes = components.map(({ name, type }) => newBox({ name, type, task: flow.task, component: name }));
  components.forEach((component, index) => {
    for (const { name, is_main, readers } of component.outputs) {
      const arrow = {
        from: flow.boxes[index],
        label: is_main ? "" : name,
        is_for_failure: name === "error",
        path: { task: flow.task, output: is_main ? component.name : `${component.name}.${name}` },
      };
      for (const reader of readers) flow.arrows.push({ ...arrow, to: flow.boxes.find((box) => box.name === reader) });
      if (readers.length === 0 && !arrow.is_for_failure) flow.arrows.push(arrow);
    }
  });
}

/** @param {Task[]} tasks Each comes after its parent. */
export function boxesOf(tasks) {
  const root = newBox({});
  const byPath = new Map([["", root]]);
  /** @param {string} path */
  const parentOf = (path) => byPath.get(path.split("/").slice(0, -1).join("/")) || root;
  const boxes = tasks.map(({ path, type, delayed, disabled, components }) => {
    const box = newBox({ name: path.slice(path.lastIndexOf("/") + 1), type, task: path, delayed, disabled });
    addComponents(box, components);
    byPath.set(path, box);
    parentOf(path).boxes.push(box);
    return box;
  });
  tasks.forEach((task, index) => {
    for (const after of task.after) {
      const from = byPath.get(after.task);
      const label = [after.result === "success" ? "" : after.result, after.if && `if ${after.if}`].join(" ").trim();
      if (from) parentOf(task.path).arrows.push({ from, to: boxes[index], label, is_for_failure: after.result === "failure" });
    }
  });
  return root;
}
