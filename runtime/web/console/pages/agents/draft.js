// An agent's definition, and the plain changes that the canvas makes to it. The list alone orders the steps.
export const BLANK = {
  name: "Untitled agent", description: "", visibility: "private",
  inputSchema: [], outputSchema: [], outputMapping: {}, context: {}, steps: [],
};
const STEP = { name: "", transformMode: "auto", inputMapping: {}, missingFieldsResolution: {} };

export const newField = (fieldName, type = "string") => ({ fieldName, type, required: true, default: null, description: "" });
export const unnumbered = (draft) => draft && { ...draft, steps: draft.steps.map(({ order, ...step }) => step) };
export const withoutStep = (draft, id) => ({ ...draft, steps: draft.steps.filter((step) => step.stepId !== id) });
export const withInput = (draft, field) => ({ ...draft, inputSchema: [...draft.inputSchema, field] });

/** Adds the step, or replaces the one with its id, so that it ends up at that index. */
export const withStep = (draft, step, index = draft.steps.length) => ({
  ...draft,
  steps: withoutStep(draft, step.stepId).steps.toSpliced(index, 0, step),
});

/** A first step's inputs become the agent's, if that has none yet. */
export function withNewStep(draft, step, takes, index) {
  const isFirst = !draft.steps.length && !draft.inputSchema.length;
  const added = { ...step, stepId: freeId(draft, step.name) };
  return withStep(isFirst ? { ...draft, inputSchema: takes } : draft, added, index);
}

export const modelStep = (inputSchema) => ({ ...STEP, type: "llm", systemPrompt: "", inputSchema, outputSchema: [newField("result")] });
export const agentStep = ({ agentId, name }) => ({ ...STEP, type: "agent", name, agentId, agentVersion: null });

export const workflowStep = () => ({
  ...STEP, type: "workflow", inputSchema: [], outputSchema: [],
  workflow: { tasks: [{ id: "copy", intent: "data.value", args: { value: "{{input.text}}" } }] },
});

function freeId({ steps }, name) {
  const stem = name.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("_").match(/.{1,30}/u)[0] ?? "step";
  const taken = ["input", "context", ...steps.map((step) => step.stepId)];
  let id = stem;
  for (let number = 2; taken.includes(id); number++) id = `${stem}${number}`;
  return id;
}
