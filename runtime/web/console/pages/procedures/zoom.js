import { h } from "../../core/dom.js";
import { segments } from "../../ui/controls.js";

const SIZES = { fit: "Fit", actual: "Actual size" };

/** A screenshot that fits its place or, as a phone needs, scrolls at its own size. `beside` goes next to the switch. */
export function zoomable(picture, beside) {
  const frame = h("div.zoomable", picture);
  const sizes = segments("Size", SIZES, "fit", (size) => frame.classList.toggle("actual", size === "actual"));
  return h("div.stack.tight", h("div.row.wrap.zoom-bar", beside, sizes), frame);
}
