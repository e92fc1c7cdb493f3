import { persistently, poll } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

export const loadingState = () => h("div.state.loading", { role: "status", "aria-label": "Loading" }, h("span.spinner"));

export const emptyState = (glyph, title, text, ...actions) =>
  h("div.state", h("span.emblem", icon(glyph)), h("h2", title), h("p.muted", text), h("div.row.wrap", actions));

export function errorState(error, retry) {
  const title = { 403: "This is not open to you", 404: "Not found" }[error.status] ?? "This could not be loaded";
  const element = emptyState("alert", title, error.message, retry && button("Try again", { icon: "retry", onclick: retry }));
  element.role = "alert";
  return element;
}

/** The focus goes back to the same element, or to one with its address or `data-key`, or else to the container. */
function keepingFocus(container, redraw) {
  const focused = document.activeElement;
  const wasInside = container.contains(focused);
  redraw();
  if (!wasInside) return;
  const key = (element) => element.dataset.key ?? element.href ?? element;
  const successor = [...container.querySelectorAll("a, button:enabled, input")].find((each) => key(each) === key(focused));
  (successor ?? container).focus({ preventScroll: true });
}

/** An element whose `show(data)` draws `render(data)`, but only if the data changed. */
export function slot(name, render) {
  const element = h(name);
  let shown;
  element.show = (data) => {
    const text = JSON.stringify(data);
    if (text !== shown) keepingFocus(element, () => fill(element, render(data)));
    shown = text;
  };
  return element;
}

/**
 * An element that shows `render(await load())`, with the states of loading and failure, and waits out an outage.
 * Its `refresh()` loads again, as does `every` so many milliseconds. It is drawn again only if the data changed.
 */
export function loaded({ load, render, signal, every }) {
  const element = h("div.stack.loaded", { tabindex: -1 }, loadingState());
  let latest = 0;
  let shown;
  element.refresh = async () => {
    const mine = ++latest;
    try {
      const data = await persistently(load, signal);
      const text = JSON.stringify(data);
      if (mine !== latest || text === shown) return;
      shown = text;
      keepingFocus(element, () => fill(element, render(data)));
    } catch (error) {
      if (signal.aborted || mine !== latest) return;
      if (error.status === undefined) reportError(error);
      shown = undefined;
      fill(element, errorState(error, element.refresh));
    }
  };
  if (every) poll(element.refresh, every, signal);
  else element.refresh();
  return element;
}
