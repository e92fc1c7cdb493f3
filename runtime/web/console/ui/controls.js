import { fill, h, uniqueId } from "../core/dom.js";
import { number } from "../core/format.js";
import { icon } from "./icons.js";
import { toast } from "./overlays.js";

/** Runs what an element does. Until that has ended the element is busy, and a failure is shown as a toast. */
async function act(element, action) {
  if (element.ariaBusy) return;
  element.ariaBusy = true;
  try {
    await action();
  } catch (error) {
    if (error.name === "AbortError") return;
    if (error.status === undefined) reportError(error);
    toast(error.message, "bad");
  } finally {
    element.ariaBusy = null;
  }
}

/** `kind` is "primary", "danger" or "quiet". With `href` it is a link. `onclick` may be async. */
export function button(label, { kind, icon: glyph, onclick, ...attributes } = {}) {
  const element = h(
    `${attributes.href ? "a" : "button"}.button${kind ? `.${kind}` : ""}`,
    { type: attributes.href ? null : "button", ...attributes },
    glyph && icon(glyph),
    label,
  );
  if (onclick) element.addEventListener("click", (event) => act(element, () => onclick(event)));
  return element;
}

export function iconButton(glyph, label, options = {}) {
  const element = button(null, { kind: "quiet", icon: glyph, title: label, "aria-label": label, ...options });
  element.classList.add("square");
  return element;
}

/** `onsubmit` may be async, as a button's `onclick`. */
export function form({ onsubmit, ...attributes }, ...children) {
  const element = h("form", attributes, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    act(element, () => onsubmit(event));
  });
  return element;
}

/** Labels an `input`, `textarea` or `select`. */
export function field(label, control, hint) {
  control.id ||= uniqueId();
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h("div.field", h("label", { for: control.id }, label), control, hint && h("small", { id: `${control.id}-hint` }, hint));
}

/** `options` maps values to labels. */
export const select = (options, attributes = {}) =>
  h("select", attributes, Object.entries(options).map(([value, label]) => h("option", { value }, label)));

/** Calls `onsearch` with the text once typing pauses. */
export function searchBox(label, onsearch, attributes = {}) {
  let timer;
  function oninput({ target }) {
    clearTimeout(timer);
    timer = setTimeout(() => target.isConnected && onsearch(target.value.trim()), 200);
  }
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, maxlength: 200, oninput, ...attributes });
  return h("div.search", icon("search"), input);
}

/** One of a few. `options` maps values to labels, which are text or `{icon, label}`. */
export function segments(label, options, chosen, onchoose) {
  const buttons = Object.entries(options).map(([value, face]) => {
    function onclick({ currentTarget }) {
      for (const each of buttons) each.ariaPressed = each === currentTarget;
      onchoose(value);
    }
    const attributes = { kind: "quiet", "aria-pressed": value === chosen, onclick };
    return face.icon ? iconButton(face.icon, face.label, attributes) : button(face, attributes);
  });
  return h("div.segments", { role: "group", "aria-label": label }, buttons);
}

/** `panels` is a list of `{id, label, render}`. A panel is rendered each time that it is chosen. */
export function tabs(label, panels, { selected, onselect } = {}) {
  const panel = h("div", { role: "tabpanel", id: uniqueId() });
  const buttons = panels.map((each, index) =>
    h("button", { type: "button", role: "tab", id: uniqueId(), "aria-controls": panel.id, onclick: () => choose(index) }, each.label),
  );
  function show(chosen) {
    buttons.forEach((each, index) => Object.assign(each, { ariaSelected: index === chosen, tabIndex: index === chosen ? 0 : -1 }));
    panel.setAttribute("aria-labelledby", buttons[chosen].id);
    fill(panel, panels[chosen].render());
  }
  function choose(index) {
    show(index);
    buttons[index].focus();
    onselect?.(panels[index].id);
  }
  function onkeydown({ key, target }) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) choose((buttons.indexOf(target) + step + buttons.length) % buttons.length);
  }
  show(Math.max(panels.findIndex((each) => each.id === selected), 0));
  return h("div.tabs", h("div", { role: "tablist", "aria-label": label, onkeydown }, buttons), panel);
}

/** Nothing, if there is only one page. `onpage` gets the new offset. */
export function pager({ offset, limit, total }, onpage) {
  if (!offset && total <= limit) return null;
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    h("span.muted", `${number(Math.min(offset + 1, total))}–${number(Math.min(offset + limit, total))} of ${number(total)}`),
    button("Previous", { icon: "left", "data-key": "previous", disabled: !offset, onclick: () => onpage(Math.max(offset - limit, 0)) }),
    button(["Next", icon("right")], { "data-key": "next", disabled: offset + limit >= total, onclick: () => onpage(offset + limit) }),
  );
}
