// Draws a level as a graph. All edges are one path, and from afar all nodes of one tone are another.
import { fill, h, svg } from "../core/dom.js";
import { iconButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { Camera } from "./camera.js";
import { layOut } from "./layout.js";
import { subtitle, toneOfNode } from "./level.js";
import { eachFrame, options } from "./options.js";

const READABLE = 0.4;
const TRACED_EDGES = 40;
const TONES = ["plain", "good", "info", "warn", "bad"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const GLYPHS = { succeeded: "check", failed: "close", waiting: "pause", uncertain: "alert", cancelled: "stop", skipped: "minus" };

const outline = ({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`;
const overlap = (a, b) => a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;

function renderNode(element, level, node) {
  element.title = node.name;
  fill(
    element,
    h("span.mark", node.status === "running" ? h("span.spinner") : icon(GLYPHS[node.status] ?? "clock")),
    h("div.grow", h("div.clip", node.name), h("small.row", h("span.grow.clip", subtitle(node)), !node.size && level.elapsed(node))),
    node.size > 0 && icon("right"),
  );
}

export function canvasView({ onselect, onopen }) {
  let level, layout, paintedFor;
  const [frames, edges, traced] = ["frames", "edges", "traced"].map((name) => svg(`path.${name}`));
  const specks = TONES.map((tone) => svg(`path.specks.${tone}`));
  const world = h("div.world", svg("svg", { "aria-hidden": true }, frames, edges, traced, specks));
  const viewport = h("div.viewport", { role: "listbox", "aria-label": "Tasks", tabindex: 0, onkeydown }, world);
  const place = (index) => ({ translate: `${layout.boxes[index].x}px ${layout.boxes[index].y}px` });
  const drawNodes = options(viewport, world, { className: "node", place, render: renderNode });
  const redraw = eachFrame(draw);
  const camera = new Camera(viewport, { onmove: redraw, ontap });
  new ResizeObserver(() => layout && (camera.isSteered ? redraw() : camera.fit())).observe(viewport);

  function draw() {
    const { x, y, scale, view } = camera;
    const isFar = scale < READABLE;
    world.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    viewport.classList.toggle("far", isFar);
    drawNodes(level, isFar ? [] : [...layout.boxes.keys()].filter((index) => overlap(layout.boxes[index], view)));
    if (!isFar || paintedFor === level.latest) return;
    paintedFor = level.latest;
    const byTone = Object.groupBy(layout.boxes, (_, index) => toneOfNode(level.nodes[index]));
    TONES.forEach((tone, index) => specks[index].setAttribute("d", byTone[tone]?.map(outline).join("") ?? ""));
  }

  function ontap(point, isDouble) {
    const index = layout.boxes.findIndex((box) => overlap(box, { ...point, width: 0, height: 0 }));
    const box = layout.boxes[index];
    const isOnArrow = box && camera.scale >= READABLE && point.x > box.x + box.width - 32;
    if (level.nodes[index]?.size && (isDouble || isOnArrow)) onopen(index);
    else onselect(index);
  }

  function onkeydown(event) {
    const zoom = { "+": () => camera.zoom(1.4), "=": () => camera.zoom(1.4), "-": () => camera.zoom(1 / 1.4), 0: () => camera.fit() };
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (ARROWS[event.key]) onselect(level.selected < 0 ? 0 : neighbour(...ARROWS[event.key]));
    else if (zoom[event.key]) zoom[event.key]();
    else return;
    event.preventDefault();
  }

  function neighbour(right, down) {
    const from = layout.boxes[level.selected];
    let [nearest, least] = [level.selected, Infinity];
    layout.boxes.forEach(({ x, y }, index) => {
      const ahead = (x - from.x) * right + (y - from.y) * down;
      const cost = ahead + Math.abs((x - from.x) * down) / 4 + Math.abs((y - from.y) * right) * 8;
      if (ahead > 0 && cost < least) [nearest, least] = [index, cost];
    });
    return nearest;
  }

  function trace() {
    const { nodes, selected } = level;
    const pairs = nodes.flatMap(({ next }, from) => next.filter((to) => from === selected || to === selected).map((to) => [from, to]));
    traced.setAttribute("d", pairs.length > TRACED_EDGES ? "" : pairs.map((pair) => layout.route(...pair)).join(""));
  }

  const zoomButtons = h(
    "div.zoom",
    iconButton("plus", "Zoom in", { onclick: () => camera.zoom(1.6) }),
    iconButton("minus", "Zoom out", { onclick: () => camera.zoom(1 / 1.6) }),
    iconButton("fit", "Fit to view", { onclick: () => camera.fit() }),
  );
  return {
    element: h("div.canvas", viewport, zoomButtons),
    update(shown) {
      if (shown !== level) {
        [level, layout] = [shown, layOut(shown.nodes)];
        frames.setAttribute("d", layout.frames.map(outline).join(""));
        edges.setAttribute("d", layout.edges);
        camera.fit(layout);
      }
      redraw();
    },
    reveal() {
      trace();
      if (level.selected >= 0) camera.reveal(layout.boxes[level.selected], READABLE);
    },
  };
}
