// Draws an agent from top to bottom: its inputs, a card for each step, and its outputs.
import { fill, h } from "../../core/dom.js";
import { icon } from "../../ui/icons.js";
import { badge, notice } from "../../ui/surfaces.js";
import { asText, TYPES } from "./values.js";

export const KINDS = {
  llm: { label: "Model", glyph: "spark" },
  agent: { label: "Agent", glyph: "agent" },
  workflow: { label: "Workflow", glyph: "graph" },
};
const OF_A_STEP = /^Step \d+ \(/;

export const wiredOf = (wiring, id) => wiring?.steps.find((each) => each.stepId === id);
export const titleOf = (step, wiring) => step.name || wiredOf(wiring, step.stepId)?.title || step.stepId;

const joint = () => h("div.joint", { "aria-hidden": true });
const faultList = (faults = []) => faults.map((fault) => notice("warn", fault[0].toUpperCase() + fault.slice(1)));

const chip = ({ fieldName, type, required, description }) =>
  h("span.chip", { title: description || null }, fieldName, (type !== "string" || !required) && h("small", TYPES[type], !required && ", optional"));

/** `tools` adds the controls for editing. Each of its functions gives what goes into one place. */
export function flow(draft, wiring, tools) {
  function placeName(place) {
    const step = draft.steps.find((each) => each.stepId === place);
    return step ? titleOf(step, wiring) : `the ${place}`;
  }
  function origin({ field, source, otherwise }) {
    const fallback = { default: `“${asText(field.default)}”`, ask: "asked for" }[otherwise];
    if (!source) return fallback ?? (otherwise === "null" ? "left empty" : h("span.unfed", "has no source"));
    const renamed = source.field.fieldName !== field.fieldName && ` (${source.field.fieldName})`;
    return ["from ", h("b", placeName(source.place)), renamed, fallback && `, or else ${fallback}`];
  }
  const links = (all, extra) => all.map((link) => h("div.link", chip(link.field), h("span.muted", origin(link)), extra?.(link)));
  const side = (label, content) => content.length > 0 && [h("dt", label), h("dd", content)];

  function stepCard(step, index) {
    const [wired, title, { label, glyph }] = [wiredOf(wiring, step.stepId), titleOf(step, wiring), KINDS[step.type]];
    const kind = step.type === "agent" ? h("a", { href: `/agents/${step.agentId}`, "data-key": `${step.stepId} link` }, label) : label;
    return h(
      `article.step.card.${step.type}`,
      { "aria-label": `Step ${index + 1}: ${title}`, onpointerdown: tools?.lift(step) },
      h(
        "header.row",
        tools?.grip(step),
        h("span.kind", icon(glyph)),
        h("div.grow", h("h3", title), h("small", `Step ${index + 1} · `, kind, step.agentVersion && `, version ${step.agentVersion}`)),
        tools?.actions(step),
      ),
      step.systemPrompt && h("p.prompt.plain-text", step.systemPrompt),
      !tools && step.workflow && h("details", h("summary", "Its workflow"), h("pre", asText(step.workflow, 2))),
      wired && h("dl.sides", side("Takes", links(wired.inputs, tools?.remedy(step))), side("Gives", wired.outputs.map(chip))),
      faultList(wired?.faults),
    );
  }
  const end = (label, content, ...more) =>
    h(
      "section.end",
      { "aria-label": label },
      h("div.row", badge(label), h("div.grow.fields", content.length ? content : h("span.muted", "None yet")), tools?.end(label)),
      more,
    );

  const faults = draft.steps.length ? wiring?.faults.filter((fault) => !OF_A_STEP.test(fault)) : [];
  return [
    end("Inputs", draft.inputSchema.map(chip)),
    h("ol.steps", { "aria-label": "Steps" }, draft.steps.map((step, index) => h("li", joint(), stepCard(step, index)))),
    joint(),
    tools && [tools.adder, h("div.stem")],
    end("Outputs", links(wiring?.outputs ?? []), faultList(faults)),
  ];
}

/** Draws again, and gives the focus back to the control with the same `data-key`. */
export function refill(element, content) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  fill(element, content());
  if (!focused) return;
  const twin = [...element.querySelectorAll("[data-key]")].find((each) => each.dataset.key === focused.dataset.key);
  (twin ?? element).focus({ preventScroll: true });
}
