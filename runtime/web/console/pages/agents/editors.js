// The dialogs that edit a step, an agent's inputs, and its outputs.
import { fill, h, uniqueId } from "../../core/dom.js";
import { button, field, form, select } from "../../ui/controls.js";
import { dialog } from "../../ui/overlays.js";
import { notice } from "../../ui/surfaces.js";
import { withNewStep, withStep } from "./draft.js";
import { fieldsEditor } from "./fields-editor.js";
import { KINDS, titleOf, wiredOf } from "./flow.js";
import { objectBox } from "./values.js";

const CALLER = ["currentUserId", "currentUserName", "now", "today", "timezone"];

const checkbox = (checked) => h("input", { type: "checkbox", checked });

/** If `onapply` fails, the dialog stays open and says why. */
function editor(title, action, body, onapply) {
  const [id, refusal] = [uniqueId(), h("div.refusal")];
  async function onsubmit() {
    try {
      await onapply();
      element.close();
    } catch (error) {
      if (error.status === undefined) throw error;
      fill(refusal, notice("bad", error.message)).scrollIntoView({ block: "center" });
    }
  }
  const element = dialog(title, form({ id, class: "stack", onsubmit }, body, refusal), [
    button("Cancel", { onclick: () => element.close() }),
    button(action, { kind: "primary", type: "submit", form: id }),
  ]);
  element.classList.add("agent-dialog");
}

/** All that is there before the step at that index. */
function sourcesBefore(index, draft, wiring) {
  const of = (place, fields) => fields.map((each) => `${place}.${each.fieldName}`);
  return [
    ...of("input", draft.inputSchema),
    ...draft.steps.slice(0, index).flatMap(({ stepId }) => of(stepId, wiredOf(wiring, stepId)?.outputs ?? [])),
    ...[...Object.keys(draft.context), ...CALLER].map((name) => `context.${name}`),
  ];
}

/** For each kind of step: its own controls, and how to read them. */
const OWN_PARTS = {
  llm(step) {
    const prompt = h("textarea.growing", { rows: 4, required: true, maxlength: 20_000, value: step.systemPrompt });
    return [field("Prompt", prompt, "What the model is to do. It is also shown the fields that the step takes."), () => ({ systemPrompt: prompt.value.trim() })];
  },
  agent({ agentVersion }) {
    const keeps = checkbox(true);
    const control = agentVersion && h("label.row", keeps, `Keep to version ${agentVersion}, rather than take the latest when saving`);
    return [control, () => ({ agentVersion: keeps.checked ? agentVersion : null })];
  },
  workflow(step) {
    const box = objectBox(step.workflow, 12);
    return [field("Workflow, as JSON", box, "It reads the step's fields as {{input.NAME}}."), () => ({ workflow: JSON.parse(box.value) })];
  },
};

/** In each of these, `check(draft)` promises a wiring or refuses the draft's shape, and `apply(draft)` takes the result. */
export function editStep(step, { draft, wiring, check, apply }) {
  const isNew = !step.stepId;
  const index = isNew ? draft.steps.length : draft.steps.indexOf(step);
  const isModel = step.type === "llm";
  const name = h("input", { maxlength: 80, value: step.name, required: isNew, autofocus: true });
  const places = Array.from({ length: draft.steps.length + isNew }, (_, each) => `Step ${each + 1}`);
  const position = Object.assign(select({ ...places }), { value: index });
  const byName = checkbox(step.transformMode === "auto");
  const [ownControls, readOwn] = OWN_PARTS[step.type](step);
  const inputs = fieldsEditor("Takes", {
    schema: isModel ? step.inputSchema : (wiredOf(wiring, step.stepId)?.inputs.map((link) => link.field) ?? []),
    sources: sourcesBefore(index, draft, wiring),
    mapping: step.inputMapping,
    resolutions: step.missingFieldsResolution,
    fixed: !isModel,
  });
  const hint = !isModel && "With none, it gives the keys of the workflow's output, or else “result”.";
  const outputs = step.outputSchema && fieldsEditor("Gives", { schema: step.outputSchema, hint });

  async function onapply() {
    const { schema, mapping, resolutions } = inputs.read();
    const edited = {
      ...step,
      ...readOwn(),
      ...(isModel && { inputSchema: schema }),
      ...(outputs && { outputSchema: outputs.read().schema }),
      name: name.value.trim(),
      transformMode: byName.checked ? "auto" : "manual",
    };
    const at = Number(position.value);
    const placed = (fields) => {
      const kept = (table) => Object.fromEntries(Object.entries(table).filter(([key]) => fields.some((each) => each.fieldName === key)));
      const whole = { ...edited, inputMapping: kept(mapping), missingFieldsResolution: kept(resolutions) };
      const unfed = fields.filter(({ fieldName }) => !Object.hasOwn({ ...mapping, ...resolutions }, fieldName));
      return isNew ? withNewStep(draft, whole, unfed, at) : withStep(draft, whole, at);
    };
    // Only the daemon knows which fields a changed workflow reads.
    const { inputs: links } = (await check(placed(schema))).steps[at];
    apply(placed(isModel ? schema : links.map((link) => link.field)));
  }
  const title = isNew ? `New ${KINDS[step.type].label.toLowerCase()} step` : `Edit ${titleOf(step, wiring)}`;
  const body = [
    h("div.name-and-place", field("Step name", name), field("Position", position)),
    ownControls,
    inputs.element,
    h("label.row", byName, "Fill fields from earlier ones of the same name"),
    outputs?.element,
  ];
  editor(title, isNew ? "Add step" : "Apply", body, onapply);
}

export function editInputs({ draft, check, apply }) {
  const inputs = fieldsEditor("Takes", { schema: draft.inputSchema, hint: "What a user gives it. In chat, these are taken from the message." });
  const context = objectBox(draft.context, 3);
  const body = [inputs.element, field("Fixed values, as JSON", context, `Its steps can read these, and always ${CALLER.join(", ")}.`)];
  editor("The agent's inputs", "Apply", body, async () => {
    const next = { ...draft, inputSchema: inputs.read().schema, context: JSON.parse(context.value) };
    await check(next);
    apply(next);
  });
}

export function editOutputs({ draft, wiring, check, apply }) {
  const outputs = fieldsEditor("Gives", {
    schema: draft.outputSchema,
    hint: "With none, it gives what its last step gives.",
    sources: sourcesBefore(draft.steps.length, draft, wiring),
    mapping: draft.outputMapping,
  });
  editor("The agent's outputs", "Apply", outputs.element, async () => {
    const { schema, mapping } = outputs.read();
    const next = { ...draft, outputSchema: schema, outputMapping: mapping };
    await check(next);
    apply(next);
  });
}
