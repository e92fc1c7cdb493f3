// The studio's chat column.
import { fill, h } from "../../core/dom.js";
import { button } from "../../ui/controls.js";
import { composer, messageList } from "../../ui/messages.js";
import { toast } from "../../ui/overlays.js";
import { emptyState } from "../../ui/states.js";

const IDEAS = ["Judge the mood of a customer review", "Turn meeting notes into a list of actions"];
const HINTS = { clarifying: "Describe it, or answer here", confirming: "Say yes, or correct it" };

export function chatColumn(conversation) {
  const empty = h("div");
  const list = messageList({ label: "Conversation with the builder", empty });
  const box = composer({ onsend: send });
  const agree = h("div", button("Yes, build it", { kind: "primary", icon: "check", onclick: () => send("yes") }));
  const ideas = h("div.stack.tight.ideas", IDEAS.map((idea) => button(idea, { onclick: () => send(idea) })));
  const beginning = emptyState("spark", "What should it do?", "Describe the agent in your own words. I ask about what is unclear, then draft it.", ideas);
  const goingOn = emptyState("chat", "Change it by chatting", "The chat sees the canvas. Try “add a step that translates the result”.");
  let shown = [];

  /** It does not wait for the reply, so that the next message can be written meanwhile. */
  function send(text) {
    conversation.send(text).catch((error) => {
      box.setText(`${text}\n${box.input.value}`.trim());
      toast(error.message, "bad");
    });
  }

  function update() {
    const { messages, isAnswering, state } = conversation;
    if (!shown.every(({ sender, text }, index) => messages[index]?.sender === sender && messages[index].text === text)) {
      list.clear();
      shown = [];
    }
    for (const { sender, text } of messages.slice(shown.length)) list.add({ sender, text });
    shown = messages;
    list.setDraft(isAnswering ? "" : null);
    only(empty, state.draft ? goingOn : beginning);
    only(list.footer, state.stage === "confirming" && !isAnswering ? agree : null);
    box.input.placeholder = HINTS[state.stage] ?? "Say what to change";
  }
  const toEnd = () => list.element.scrollTo(0, list.element.scrollHeight);
  return { element: h("section.conversation", { "aria-label": "Chat" }, list.element, box.element), update, toEnd, send };
}

const only = (parent, child) => parent.firstChild === child || fill(parent, child);
