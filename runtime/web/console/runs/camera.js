// Pans and zooms a drawing inside an element: by dragging, by two fingers, and by the wheel.

const CLOSEST = 1.6;
const MARGIN = 28;
const DRAG_FROM = 5;

/** A point of the drawing is shown at `x + point * scale`. `onmove` is called after each change. */
export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  /** Whether the user has taken over, after which the view is not fitted again unasked. */
  isSteered = false;
  #element;
  #onmove;
  #drawing = { width: 1, height: 1 };
  #pointers = new Map();

  constructor(element, { onmove, ontap }) {
    [this.#element, this.#onmove] = [element, onmove];
    let travelled = 0;
    element.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      travelled = this.#pointers.size ? DRAG_FROM : 0;
      this.#pointers.set(event.pointerId, this.#within(event));
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => {
      const [before, now] = [this.#pointers.get(event.pointerId), this.#within(event)];
      if (!before) return;
      this.#pointers.set(event.pointerId, now);
      if ((travelled += distance(before, now)) < DRAG_FROM) return;
      const other = [...this.#pointers.values()].find((each) => each !== now);
      if (other) this.zoom(distance(other, now) / distance(other, before) || 1, other);
      else this.pan(now.x - before.x, now.y - before.y);
    });
    element.addEventListener("lostpointercapture", (event) => this.#pointers.delete(event.pointerId));
    element.addEventListener("click", (event) => {
      const { x, y } = this.#within(event);
      if (travelled < DRAG_FROM) ontap({ x: (x - this.x) / this.scale, y: (y - this.y) / this.scale }, event.detail > 1);
    });
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** The part of the drawing that is in view. */
  get view() {
    const { clientWidth, clientHeight } = this.#element;
    return { x: -this.x / this.scale, y: -this.y / this.scale, width: clientWidth / this.scale, height: clientHeight / this.scale };
  }

  fit(drawing = this.#drawing) {
    this.#drawing = drawing;
    this.scale = this.#fitting();
    this.#centre({ x: 0, y: 0, ...drawing });
    this.isSteered = false;
  }

  /** Brings a box into view, at no less than that scale. */
  reveal(box, scale) {
    const { x, y, width, height } = this.view;
    const isInView = box.x >= x && box.y >= y && box.x + box.width <= x + width && box.y + box.height <= y + height;
    if (isInView && this.scale >= scale) return;
    if (this.scale < scale) this.scale = 0.9;
    this.#centre(box);
  }

  pan(right, down) {
    const { clientWidth, clientHeight } = this.#element;
    const kept = (at, size, room) => Math.min(Math.max(at, 2 * MARGIN - size * this.scale), room - 2 * MARGIN);
    this.x = kept(this.x + right, this.#drawing.width, clientWidth);
    this.y = kept(this.y + down, this.#drawing.height, clientHeight);
    this.isSteered = true;
    this.#onmove();
  }

  zoom(factor, about = { x: this.#element.clientWidth / 2, y: this.#element.clientHeight / 2 }) {
    const ratio = Math.min(Math.max(this.scale * factor, this.#fitting() / 2), CLOSEST) / this.scale;
    this.scale *= ratio;
    this.pan((about.x - this.x) * (1 - ratio), (about.y - this.y) * (1 - ratio));
  }

  #fitting() {
    const room = (size) => Math.max(size - 2 * MARGIN, 1);
    const { clientWidth, clientHeight } = this.#element;
    return Math.min(room(clientWidth) / this.#drawing.width, room(clientHeight) / this.#drawing.height, 1);
  }

  #centre(box) {
    this.x = this.#element.clientWidth / 2 - (box.x + box.width / 2) * this.scale;
    this.y = this.#element.clientHeight / 2 - (box.y + box.height / 2) * this.scale;
    this.pan(0, 0);
  }

  /** Until the drawing has the focus, the wheel scrolls the page. A trackpad's pinch comes as Ctrl and the wheel. */
  #wheel(event) {
    const zooms = event.ctrlKey || event.metaKey;
    if (!zooms && document.activeElement !== this.#element) return;
    event.preventDefault();
    if (zooms) this.zoom(Math.exp(-Math.max(Math.min(event.deltaY, 30), -30) / 100), this.#within(event));
    else this.pan(-event.deltaX, -event.deltaY);
  }

  #within({ clientX, clientY }) {
    const { left, top } = this.#element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }
}

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
