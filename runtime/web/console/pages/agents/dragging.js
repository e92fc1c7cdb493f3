// Drags something to a place among the canvas's steps, by mouse, pen or finger.
import { h } from "../../core/dom.js";
import { icon } from "../../ui/icons.js";

const DRAG_FROM = 6;
const EDGE = 56;

/**
 * Call it on "pointerdown". A finger drags only by a grip, and scrolls elsewhere. `ondrop` gets the number of steps
 * above the place. Escape, or letting go outside the canvas, drops nothing.
 */
export function drag(start, { label, canvas, ondrop }) {
  const isByGrip = start.target.closest(".grip");
  if (start.button || (!isByGrip && (start.pointerType === "touch" || start.target.closest("a, button")))) return;
  const [source, over] = [start.currentTarget, new AbortController()];
  const ghost = h("div.drag-ghost.row", { "aria-hidden": true }, icon("grip"), h("span.clip", label));
  let [at, place] = [start, null];

  function follow() {
    if (over.signal.aborted) return;
    const { clientX: x, clientY: y } = at;
    const { left, right, top, bottom } = canvas.getBoundingClientRect();
    const isOver = x >= left && x <= right && y >= top - EDGE && y <= bottom + EDGE;
    const steps = [...canvas.querySelectorAll(".step")].map((each) => each.getBoundingClientRect());
    place = isOver ? steps.filter((box) => box.top + box.height / 2 < y).length : null;
    ghost.style.translate = `${x}px ${y}px`;
    mark(place);
    if (isOver) canvas.scrollBy(0, (Math.max(y - bottom + EDGE, 0) - Math.max(top + EDGE - y, 0)) / 4);
  }
  /** There is a joint above each step, and one below the last. */
  const mark = (index) => canvas.querySelectorAll(".joint").forEach((joint, each) => joint.classList.toggle("target", each === index));

  function eachFrame() {
    follow();
    if (!over.signal.aborted) requestAnimationFrame(eachFrame);
  }
  function pointermove(event) {
    at = event;
    if (ghost.isConnected || Math.hypot(at.clientX - start.clientX, at.clientY - start.clientY) < DRAG_FROM) return;
    document.body.append(ghost);
    source.classList.add("lifted");
    eachFrame();
  }
  function pointerup() {
    if (ghost.isConnected) follow();
    pointercancel();
    if (place !== null) ondrop(place);
  }
  function pointercancel() {
    over.abort();
    ghost.remove();
    source.classList.remove("lifted");
    mark(null);
  }
  for (const [type, listener] of Object.entries({ pointermove, pointerup, pointercancel })) {
    addEventListener(type, (event) => event.pointerId === start.pointerId && listener(event), { signal: over.signal });
  }
  addEventListener("keydown", ({ key }) => key === "Escape" && pointercancel(), { signal: over.signal });
  addEventListener("selectstart", (event) => event.preventDefault(), { signal: over.signal });
}
