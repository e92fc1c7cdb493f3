// Building an agent: chat, canvas and marketplace.
import { api } from "../../core/api.js";
import { fill, h, useStyles } from "../../core/dom.js";
import { navigate, setQuery } from "../../core/router.js";
import { button, iconButton, tabs } from "../../ui/controls.js";
import { dialog, toast } from "../../ui/overlays.js";
import { emptyState } from "../../ui/states.js";
import { notice, refusalOf } from "../../ui/surfaces.js";
import { canvasColumn } from "./canvas.js";
import { chatColumn } from "./chat.js";
import { Conversation } from "./conversation.js";
import { marketColumn } from "./market.js";
import { same } from "./merge.js";
import { liveRun, runForm, runSlot } from "./running.js";

await useStyles(import.meta.resolve("./agents.css"));

const STAGES = { clarifying: "Describe", confirming: "Confirm", planning: "Plan", editing: "Edit", saved: "Saved" };
const WIDE = "(min-width: 1180px)";

export default async function ({ query, signal, setTitle }) {
  let conversation;
  try {
    conversation = await new Conversation().open(query.get("session"), signal);
  } catch (error) {
    if (error.status !== 404) throw error;
    return emptyState("chat", "This conversation is gone", error.message, button("Start a new one", { kind: "primary", href: "/agents/new" }));
  }
  const [chat, canvas] = [chatColumn(conversation), canvasColumn(conversation, signal)];
  const market = marketColumn(canvas, () => conversation.state.agentId, signal);
  const stages = Object.values(STAGES).map((label) => h("li", h("span", label)));
  const [keeping, alerts, columns] = [h("small.keeping"), h("div.alerts"), h("div.columns")];
  const toAgent = button("Open agent", { kind: "quiet", href: "/agents" });
  const typed = new Map();
  let [refused, alerted] = [null, null];

  async function save(publish, replace = false) {
    try {
      await conversation.save(publish, replace);
    } catch (error) {
      if (error.status !== 422 && error.status !== 412) throw error;
      refused = { error, publish, draft: conversation.draft };
      return update();
    }
    refused = null;
    update();
    const { agentId, draft } = conversation.state;
    toast(publish ? `Published ${draft.name}. It is ${draft.visibility === "public" ? "in the marketplace" : "private"}.` : "The draft is saved.");
    if (publish && !signal.aborted) navigate(`/agents/${agentId}`);
  }

  function tryDraft() {
    const [agent, closed] = [conversation.draft, new AbortController()];
    const slot = runSlot(AbortSignal.any([signal, closed.signal]));
    async function start(input) {
      const { id } = await api.post("/api/agents/try", { agent, input });
      slot.show((shown) => liveRun({ run: id, signal: shown }));
    }
    const element = dialog(`Try ${agent.name}`, [h("p.muted", "This runs the draft for real, without saving it."), runForm({ fields: agent.inputSchema, start, typed }), slot]);
    element.classList.add("agent-dialog");
    element.addEventListener("close", () => closed.abort());
    element.querySelector("form :is(input, textarea, select, button)").focus();
  }

  const actions = [
    button("Try", { icon: "play", onclick: tryDraft }),
    button("Save draft", { onclick: () => save(false) }),
    button("Save & Publish", { kind: "primary", onclick: () => save(true) }),
  ];

  function clashNotice(clash) {
    const text = `The chat and the canvas both changed ${new Intl.ListFormat("en").format(clash.what)}. The canvas shows your version.`;
    const choice = (label, takesTheOther) => button(label, { onclick: () => conversation.settle(clash, takesTheOther) });
    return h("div", { role: "alert" }, notice("warn", h("div.row.wrap", h("span.grow", text), choice("Keep mine", false), choice("Use the chat's", true))));
  }

  function refusalNotice({ error }) {
    if (error.status !== 412) return refusalOf(error);
    const discard = button("Discard my changes", { onclick: () => chat.send("Discard my changes") });
    const choices = [discard, button("Replace it", { kind: "danger", onclick: () => save(refused.publish, true) })];
    return h("div", { role: "alert" }, notice("warn", h("div.row.wrap", h("span.grow", error.message), choices)));
  }

  function update() {
    const { state, draft, problem, clashes, hasEditsToSend, isAnswering } = conversation;
    if (!signal.aborted && state.sessionId !== new URLSearchParams(location.search).get("session")) setQuery({ session: state.sessionId });
    setTitle(draft?.name ?? "New agent");
    const reached = Object.keys(STAGES).indexOf(hasEditsToSend ? "editing" : state.stage);
    stages.forEach((each, index) => Object.assign(each, { ariaCurrent: index === reached ? "step" : null, className: index < reached ? "passed" : "" }));
    fill(keeping, hasEditsToSend && !problem && (isAnswering ? "Your edits wait for the reply" : "Storing…"));
    Object.assign(toAgent, { hidden: !state.agentId, href: `/agents/${state.agentId}` });
    for (const each of actions) each.disabled = !draft?.steps.length;
    if (refused && !same(refused.draft, draft)) refused = null;
    const alerting = [problem, refused?.error.message, clashes.map((each) => each.what)];
    if (!same(alerting, alerted)) fill(alerts, problem && notice("bad", problem), refused && refusalNotice(refused), clashes.map(clashNotice));
    alerted = alerting;
    chat.update();
    canvas.update();
  }

  const wide = matchMedia(WIDE);
  function layOut() {
    const parts = { Chat: chat.element, Canvas: canvas.element, Marketplace: market };
    const panels = Object.entries(parts).map(([label, element]) => ({ id: label, label, render: () => element }));
    const selected = conversation.draft && !conversation.messages.length ? "Canvas" : "Chat";
    fill(columns, wide.matches ? Object.values(parts) : tabs("Parts of the studio", panels, { selected, onselect: chat.toEnd }));
    chat.toEnd();
  }
  wide.addEventListener("change", layOut, { signal });
  conversation.addEventListener("change", update, { signal });
  layOut();
  update();

  return h(
    "div.studio",
    h(
      "header",
      h("div.row", iconButton("left", "All agents", { href: "/agents" }), h("h1", "Agent studio")),
      h("ol.stages", { "aria-label": "Stage" }, stages),
      h("div.row.actions", keeping, toAgent, actions),
    ),
    alerts,
    columns,
  );
}
