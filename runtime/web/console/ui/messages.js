// A conversation: its messages, and the box to write in. Put both into a `div.conversation`.
import { fill, h } from "../core/dom.js";
import { ago } from "../core/format.js";
import { form, iconButton } from "./controls.js";
import { prose } from "./prose.js";

const NEAR_THE_END = 60;

/**
 * `add({sender, text, at?, extra?})` appends a message, whose sender is "user" or "agent", and gives its element.
 * `setDraft(text)` shows a reply that is being written: "" while there are no words yet, and null for none.
 * `empty` is shown while there are no messages. `header` and `footer` are there to be filled.
 */
export function messageList({ label = "Messages", empty } = {}) {
  const log = h("div.log", { role: "log", "aria-label": label });
  const [header, draft, footer] = [h("div.log-header"), h("div.draft"), h("div.log-footer")];
  const column = h("div.column", header, log, h("div.log-empty", empty), draft, footer);
  let isFollowing = true;
  let top = 0;
  const element = h("div.messages", { tabindex: 0, role: "group", "aria-label": `${label}, scrollable` }, column);
  element.addEventListener("scroll", () => {
    const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_THE_END;
    isFollowing = isAtEnd || (isFollowing && element.scrollTop >= top);
    top = element.scrollTop;
  });
  const resized = new ResizeObserver(() => isFollowing && element.scrollTo(0, element.scrollHeight));
  resized.observe(column);
  resized.observe(element);

  return {
    element,
    header,
    footer,
    add(message) {
      isFollowing ||= message.sender === "user";
      return log.appendChild(bubble(message));
    },
    prepend: (messages) => log.prepend(...messages.map(bubble)),
    clear: () => fill(log),
    setDraft(text) {
      const dots = h("span.typing", { role: "status", "aria-label": "Working on a reply" }, h("i"), h("i"), h("i"));
      if (text !== "" || !draft.querySelector(".typing")) fill(draft, text !== null && h("div.message.agent", text ? h("p.plain-text", text) : dots));
    },
  };
}

function bubble({ sender, text, at, extra }) {
  const isUser = sender === "user";
  return h(
    `article.message.${isUser ? "user" : "agent"}`,
    { "aria-label": isUser ? "You" : "intentd" },
    isUser ? h("p.plain-text", text) : prose(text),
    extra,
    at && h("small", ago(at)),
  );
}

/** Enter sends, and Shift+Enter starts a line. If `onsend(text)` fails, the text is put back. */
export function composer({ label = "Message", placeholder = "Write a message", onsend }) {
  function onkeydown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    element.requestSubmit();
  }
  function setText(text) {
    input.value = text;
    grow();
  }
  function grow() {
    input.style.height = "auto";
    input.style.height = `${input.scrollHeight}px`;
  }
  async function onsubmit() {
    const text = input.value.trim();
    if (!text) return;
    setText("");
    try {
      await onsend(text);
    } catch (error) {
      setText(`${text}\n${input.value}`.trim());
      throw error;
    }
  }
  const input = h("textarea", { rows: 1, "aria-label": label, placeholder, autofocus: true, onkeydown, oninput: grow });
  const element = form({ class: "composer", onsubmit }, input, iconButton("send", "Send", { kind: "primary", type: "submit" }));
  return { element, input, setText };
}
