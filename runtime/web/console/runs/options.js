// A list box of a level's nodes in which only those in view exist, so that its cost does not grow with the run.
import { h, uniqueId } from "../core/dom.js";
import { toneOfNode } from "./level.js";

/** Gives `draw(level, indices)`, which keeps in `container` one option for each, filled by `render`. */
export function options(listBox, container, { className, place, render }) {
  const drawn = new Map();
  return function draw(level, indices) {
    const wanted = new Map([...indices, level.selected].filter((index) => index >= 0).map((index) => [level.nodes[index], index]));
    for (const [node, { element }] of drawn) if (!wanted.has(node) && drawn.delete(node)) element.remove();
    for (const [node, index] of wanted) {
      if (!drawn.has(node)) {
        const position = { "aria-posinset": index + 1, "aria-setsize": level.nodes.length };
        const element = h("div", { role: "option", id: uniqueId(), style: place(index), ...position });
        drawn.set(node, { element: container.appendChild(element) });
      }
      const option = drawn.get(node);
      option.element.ariaSelected = index === level.selected;
      if (option.latest === level.latest) continue;
      option.latest = level.latest;
      option.element.className = `${className} ${toneOfNode(node)}`;
      option.element.ariaLabel = `${node.name}, ${node.status}`;
      Object.assign(option.element.dataset, { status: node.status, kind: node.kind });
      render(option.element, level, node);
    }
    listBox.setAttribute("aria-activedescendant", drawn.get(level.nodes[level.selected])?.element.id ?? "");
  };
}

/** Calls `draw` once before the next frame, however often it is asked for. */
export function eachFrame(draw) {
  let frame;
  return () => {
    frame ??= requestAnimationFrame(() => {
      frame = null;
      draw();
    });
  };
}
