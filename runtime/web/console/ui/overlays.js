import { h, uniqueId } from "../core/dom.js";
import { button, iconButton } from "./controls.js";
import { icon } from "./icons.js";

const toasts = h("div.toasts", { popover: "manual", "aria-live": "polite" });

/** `tone` is "good" or "bad". */
export function toast(text, tone = "good") {
  const dismiss = () => element.remove();
  const element = h(
    `div.toast.${tone}`,
    { role: tone === "bad" ? "alert" : "status" },
    icon(tone === "bad" ? "alert" : "check"),
    h("span.grow", text),
    iconButton("close", "Dismiss", { onclick: dismiss }),
  );
  // What is outside an open dialog can be neither clicked nor heard.
  (document.querySelector("dialog[open]") ?? document.body).append(toasts);
  toasts.showPopover();
  toasts.append(element);
  setTimeout(dismiss, tone === "bad" ? 12_000 : 5000);
}

/** Opens a modal dialog and gives its element, which has `close(value)` and fires "close". Leaving the page closes it. */
export function dialog(title, body, actions = []) {
  const id = uniqueId();
  const close = () => element.close();
  const element = h(
    "dialog",
    { "aria-labelledby": id },
    h("header.row", h("h2.grow", { id }, title), iconButton("close", "Close", { onclick: close })),
    h("div.stack", body),
    actions.length > 0 && h("footer.row", actions),
  );
  addEventListener("popstate", close);
  element.addEventListener("close", () => {
    removeEventListener("popstate", close);
    element.remove();
  });
  document.body.append(element);
  element.showModal();
  return element;
}

/** Resolves to whether the user chose `action`. */
export function confirmed(title, text, action, kind = "danger") {
  const element = dialog(title, h("p", text), [
    button("Go back", { autofocus: true, onclick: () => element.close() }),
    button(action, { kind, onclick: () => element.close("yes") }),
  ]);
  return new Promise((resolve) => element.addEventListener("close", () => resolve(element.returnValue === "yes")));
}
