import { h } from "./core/dom.js";
import { brand } from "./shell.js";
import { notice, withCode } from "./ui/surfaces.js";

export function signedOut(refusal) {
  document.title = "Sign in · intentd";
  return h(
    "main.signed-out",
    h(
      "div.card.stack",
      brand(),
      h("h1", "Sign in with a link"),
      refusal && notice("bad", withCode(refusal)),
      h("p.muted", "There is no password. Ask for a link, which works once, in either of these ways."),
      h("div", h("p", "In a terminal on the daemon's machine:"), h("pre", "intentd console")),
      h("div", h("p", "Or in a direct chat with the bot:"), h("pre", "/console")),
    ),
  );
}
