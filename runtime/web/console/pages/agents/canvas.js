// The studio's canvas: the draft, with all that edits it.
import { api, persistently } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { button, iconButton, select } from "../../ui/controls.js";
import { toast } from "../../ui/overlays.js";
import { agentStep, BLANK, modelStep, withInput, withNewStep, withoutStep, withStep, workflowStep } from "./draft.js";
import { drag } from "./dragging.js";
import { editInputs, editOutputs, editStep } from "./editors.js";
import { flow, refill, titleOf, wiredOf } from "./flow.js";
import { same } from "./merge.js";

const VISIBILITIES = { private: "Private", public: "Public" };

export function canvasColumn(conversation, signal) {
  let [wiring, drawn, checking] = [null, null, Promise.resolve()];
  const current = () => conversation.draft ?? BLANK;
  const check = (draft) => api.post("/api/agents/check", draft, { query: { agent: conversation.state.agentId }, signal });
  const details = detailsOf(current, (changes) => conversation.edit({ ...current(), ...changes }));
  const board = h("div.flow", { tabindex: -1 });
  const [undoing, removals] = [h("div.undo"), []];
  const spoken = h("p.unseen", { role: "status" });
  const element = h("section.studio-canvas", { "aria-label": "Canvas" }, h("div.sheet.stack", details.element, board, undoing), spoken);

  /** What an editor needs. Its result is joined with whatever the chat does while it is open. */
  async function editing() {
    await checking;
    const from = conversation.draft;
    return { draft: current(), wiring, check, apply: (next) => conversation.edit(next, from) };
  }
  async function reopen(id) {
    const context = await editing();
    const step = context.draft.steps.find((each) => each.stepId === id);
    if (step) editStep(step, context);
  }
  async function addModelStep() {
    const context = await editing();
    const offered = wiredOf(wiring, context.draft.steps.at(-1)?.stepId)?.outputs ?? context.draft.inputSchema;
    editStep(modelStep(offered), context);
  }

  const indexOf = ({ stepId }) => current().steps.findIndex((each) => each.stepId === stepId);

  function move(step, to) {
    const [{ steps }, from] = [current(), indexOf(step)];
    if (from < 0) return;
    const index = Math.min(Math.max(to, 0), steps.length - 1);
    if (index !== from) conversation.edit(withStep(current(), steps[from], index));
    fill(spoken, `${titleOf(step, wiring)} is ${index === from ? "still" : "now"} step ${index + 1} of ${steps.length}.`);
  }

  function remove(step) {
    const [before, after] = [current(), withoutStep(current(), step.stepId)];
    removals.push({ before, after, title: titleOf(step, wiring) });
    conversation.edit(after);
    fill(spoken, `Removed ${removals.at(-1).title}.`);
    offerUndo();
  }
  function putBack() {
    const { before, after, title } = removals.pop();
    conversation.edit(before, after);
    fill(spoken, `${title} is back.`);
    offerUndo();
  }
  function forgetRemovals() {
    removals.length = 0;
    offerUndo();
  }
  function offerUndo() {
    const undo = removals.length > 0 && button("Undo", { onclick: putBack });
    fill(undoing, undo && [h("span.grow.clip", `Removed ${removals.at(-1).title}.`), undo, iconButton("close", "Dismiss", { onclick: forgetRemovals })]);
    (undo || board).focus({ preventScroll: true });
  }

  function addAgent(agent, index = current().steps.length) {
    conversation.edit(withNewStep(current(), agentStep(agent), agent.inputSchema, index));
    const text = `${agent.name} is now step ${index + 1}.`;
    if (!element.isConnected) return toast(text);
    fill(spoken, text);
    board.querySelectorAll(".step")[index].scrollIntoView({ block: "nearest" });
  }

  const tools = {
    lift: (step) => (event) =>
      drag(event, { label: titleOf(step, wiring), canvas: element, ondrop: (place) => move(step, place - (place > indexOf(step))) }),
    grip: (step) =>
      iconButton("grip", `Reorder ${titleOf(step, wiring)}`, {
        class: "grip",
        title: "Drag it, or press the up and down arrows",
        "data-key": `${step.stepId} grip`,
        onkeydown(event) {
          const by = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
          if (!by) return;
          event.preventDefault();
          move(step, indexOf(step) + by);
          document.activeElement.scrollIntoView({ block: "nearest" });
        },
      }),
    actions: (step) => [
      iconButton("edit", `Edit ${titleOf(step, wiring)}`, { "data-key": `${step.stepId} edit`, onclick: () => reopen(step.stepId) }),
      iconButton("trash", `Remove ${titleOf(step, wiring)}`, { "data-key": `${step.stepId} remove`, onclick: () => remove(step) }),
    ],
    remedy: (step) => ({ field: wanted, source, otherwise }) =>
      !source && otherwise === "fail" && step.transformMode === "auto" && !Object.hasOwn(step.inputMapping, wanted.fieldName) &&
      !current().inputSchema.some((each) => each.fieldName === wanted.fieldName) &&
      button("Make it an input", { class: "remedy", onclick: () => conversation.edit(withInput(current(), wanted)) }),
    end: (label) =>
      iconButton("edit", `Edit the ${label.toLowerCase()}`, {
        "data-key": label,
        onclick: async () => (label === "Inputs" ? editInputs : editOutputs)(await editing()),
      }),
    adder: h(
      "div.adder",
      h("p.muted", "The steps appear here as you chat. Or add them yourself, and drag agents over from the marketplace."),
      button("Model step", { icon: "plus", "aria-label": "Add a model step", "data-key": "model", onclick: addModelStep }),
      button("Workflow step", { icon: "plus", "aria-label": "Add a workflow step", "data-key": "workflow", onclick: async () => editStep(workflowStep(), await editing()) }),
    ),
  };

  // A button that is replaced while it is held down gets no click.
  let [isHeld, isStale] = [false, false];
  function draw() {
    isStale = isHeld;
    if (!isHeld) refill(board, () => flow(current(), wiring, tools));
  }
  function release() {
    isHeld = false;
    setTimeout(() => isStale && draw());
  }
  board.addEventListener("pointerdown", ({ button: pressed }) => (isHeld = !pressed));
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, { signal });

  async function rewire(draft) {
    // A draft that is refused here is refused when it is stored too, and the studio says why.
    const found = await persistently(() => check(draft), signal).catch(() => wiring);
    if (draft !== drawn || same(found, wiring)) return;
    wiring = found;
    draw();
  }

  function update() {
    details.update();
    const draft = { ...current(), name: BLANK.name, description: "", visibility: BLANK.visibility };
    if (same(draft, drawn)) return;
    drawn = draft;
    draw();
    checking = rewire(draft);
  }

  return {
    element,
    update,
    addAgent,
    liftAgent: (event, agent) => drag(event, { label: agent.name, canvas: element, ondrop: (place) => addAgent(agent, place) }),
  };
}

function detailsOf(current, change) {
  const controls = {
    name: h("input.agent-name", { "aria-label": "Agent name", maxlength: 80, required: true }),
    description: h("textarea.growing", { "aria-label": "Description", rows: 1, maxlength: 500, placeholder: "What is it for? Chat and search go by this." }),
    visibility: select(VISIBILITIES, { "aria-label": "Visibility", title: "A public agent is in the marketplace once it is published" }),
  };
  function update() {
    for (const [key, control] of Object.entries(controls)) {
      const isBeingTyped = control === document.activeElement && control.required && !control.value.trim();
      if (!isBeingTyped && control.value.trim() !== current()[key]) control.value = current()[key];
    }
  }
  for (const [key, control] of Object.entries(controls)) {
    control.addEventListener("input", () => (control.value.trim() || !control.required) && change({ [key]: control.value.trim() }));
    control.addEventListener("blur", update);
  }
  return { element: h("div.agent-details", Object.values(controls)), update };
}
