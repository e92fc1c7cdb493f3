// The box for a new procedure.
import { fill, h } from "../../core/dom.js";
import { button, field, form } from "../../ui/controls.js";
import { card, refusalOf } from "../../ui/surfaces.js";
import { start } from "./common.js";

const HINT = "Its name, the address to start at, then numbered steps with the expected result after an arrow. It replaces any procedure of the same name.";
const EXAMPLE = `Log in
url: https://…
1. Click "Log in" -> The heading is "Welcome back"
2. Fill in the form and click "Log in"
   Data: email = ann@example.com, password = correct horse
   Expect: It says "Signed in as Ann"`;

// It outlasts the page, to be mended after a failed run, but is not stored: it may hold a password.
let draft = "";

export function writingBox() {
  const refusal = h("div.refusal.optional");
  const input = h("textarea.written", { rows: 8, required: true, spellcheck: "false", placeholder: EXAMPLE, value: draft, oninput });

  function oninput() {
    draft = input.value;
    input.ariaInvalid = null;
  }
  async function onsubmit() {
    fill(refusal);
    try {
      await start({ procedure: input.value });
    } catch (error) {
      if (!error.status) throw error;
      input.ariaInvalid = true;
      fill(refusal, refusalOf(error)).scrollIntoView({ block: "nearest" });
    }
  }
  const run = h("div.row", button("Run", { icon: "play", kind: "primary", type: "submit" }));
  return card({ title: "New procedure" }, form({ class: "stack", onsubmit }, field("Its text", input, HINT), refusal, run));
}
