// Draws a level as one bar for each node, from its start to its end.
import { fill, h } from "../core/dom.js";
import { duration } from "../core/format.js";
import { eachFrame, options } from "./options.js";

const ROW = 32;
const TICKS = [0, 0.5, 1];

export function timelineView({ onselect, onopen }) {
  let level, start, span;
  const [axis, rows] = [h("div.axis", { "aria-hidden": true }), h("div.rows")];
  const redraw = eachFrame(draw);
  const list = h("div.bars", { role: "listbox", "aria-label": "Timeline", tabindex: 0, onscroll: redraw, onclick, onkeydown }, rows);
  const drawRows = options(list, rows, { className: "bar-row", place: (index) => ({ top: `${index * ROW}px` }), render });
  new ResizeObserver(() => level && redraw()).observe(list);

  function render(element, _, node) {
    const percent = (ms) => `${(100 * ms) / span}%`;
    const style = { left: percent(node.began - start), width: percent((node.ended ?? level.latest.now) - node.began) };
    fill(element, h("span.clip", node.name), h("span.track", node.began && h("span.bar", { style })), h("small", level.elapsed(node) || node.status));
  }

  function draw() {
    const first = Math.floor(list.scrollTop / ROW);
    drawRows(level, [...level.nodes.keys()].slice(first, first + Math.ceil(list.clientHeight / ROW) + 1));
  }

  function onclick({ clientY, detail }) {
    const index = Math.floor((clientY - rows.getBoundingClientRect().top) / ROW);
    if (detail > 1 && level.nodes[index]?.size) onopen(index);
    else onselect(level.nodes[index] ? index : -1);
  }

  function onkeydown(event) {
    const step = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    onselect(Math.min(Math.max(level.selected + step, 0), level.nodes.length - 1));
  }

  return {
    element: h("div.timeline", axis, list),
    update(shown) {
      if (shown !== level) list.scrollTop = 0;
      level = shown;
      const begun = level.nodes.filter((node) => node.began);
      start = begun.reduce((first, node) => Math.min(first, node.began), Infinity);
      span = begun.reduce((most, node) => Math.max(most, (node.ended ?? level.latest.now) - start), 1);
      rows.style.height = `${level.nodes.length * ROW}px`;
      fill(axis, h("span", TICKS.map((part) => h("small", duration(part * span)))));
      redraw();
    },
    reveal() {
      const top = level.selected * ROW;
      if (top >= 0) list.scrollTop = Math.min(Math.max(list.scrollTop, top + ROW - list.clientHeight), top);
    },
  };
}
