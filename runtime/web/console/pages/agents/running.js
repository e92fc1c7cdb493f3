// The form that starts an agent, and its run as it goes on.
import { api, path, poll } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { ENDED } from "../../runs/level.js";
import { button, field, form } from "../../ui/controls.js";
import { questionList } from "../../ui/questions.js";
import { errorState, loadingState } from "../../ui/states.js";
import { refusalOf, statusBadge } from "../../ui/surfaces.js";
import { same } from "./merge.js";
import { outcome, stepResults } from "./results.js";
import { controlFor, fromText, TYPES } from "./values.js";

const POLL_MS = 600;

/** `typed` is a Map that keeps what was entered, by field name, for a later form. */
export function runForm({ fields, start, typed = new Map() }) {
  const refusal = h("div.refusal");
  const controls = fields.map((spec) => Object.assign(controlFor(spec), { value: typed.get(spec.fieldName) ?? "" }));
  async function onsubmit() {
    fields.forEach(({ fieldName }, index) => typed.set(fieldName, controls[index].value));
    fill(refusal);
    try {
      await start(Object.fromEntries(fields.map(({ fieldName, type }) => [fieldName, fromText(typed.get(fieldName), type)])));
    } catch (error) {
      if (error.status === undefined) throw error;
      fill(refusal, refusalOf(error));
    }
  }
  const hint = ({ type, description }, control) => [description, type !== "string" && TYPES[type], !control.required && "optional"].filter(Boolean).join(" · ");
  return form(
    { class: "stack", "aria-label": "Run it", onsubmit },
    fields.map((spec, index) => field(spec.fieldName, controls[index], hint(spec, controls[index]))),
    !fields.length && h("p.muted", "It takes no input."),
    refusal,
    h("div", button("Run", { kind: "primary", icon: "play", type: "submit" })),
  );
}

/** Follows a run to its end. `onstatus` is called whenever its status has changed. */
export function liveRun({ run, graph, onstatus, signal }) {
  const [heading, asked, result, steps] = [h("div.row.wrap"), h("div"), h("div"), h("div", loadingState())];
  const element = h("section.stack.live-run", { "aria-label": "This run" }, heading, asked, result, graph, steps);
  const asking = new AbortController();
  let shown;

  async function look() {
    const view = await api.get(path`/api/agents/runs/${run}`, { signal });
    const hasEnded = ENDED.includes(view.status);
    if (view.status !== shown?.status) {
      const cancel = button("Cancel run", { kind: "danger", icon: "stop", onclick: () => api.post(path`/api/runs/${run}/cancel`) });
      fill(heading, h("h2", "This run"), h("span.grow", { role: "status" }, statusBadge(view.status)), h("a", { href: `/runs/${run}` }, "Cost and timeline"), !hasEnded && cancel);
      fill(result, outcome(view));
      onstatus?.();
    }
    if (view.status === "waiting" && !asked.firstChild) {
      const load = (query) => api.get(path`/api/runs/${run}/questions`, { query, signal });
      fill(asked, questionList({ load, signal: AbortSignal.any([signal, asking.signal]) }));
    }
    if (hasEnded) {
      asking.abort();
      fill(asked);
    }
    if (!same(view.steps, shown?.steps)) fill(steps, stepResults(view));
    shown = view;
    return !hasEnded;
  }
  poll(look, POLL_MS, signal).catch((error) => fill(element, errorState(error)));
  return element;
}

/** An element with `show(make)`. `make` gets a signal, which aborts when something else is shown. */
export function runSlot(signal) {
  let latest;
  const element = h("div.run-slot");
  element.show = (make) => {
    latest?.abort();
    latest = new AbortController();
    fill(element, make(AbortSignal.any([signal, latest.signal])));
  };
  return element;
}
