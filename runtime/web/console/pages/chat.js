import { outbox } from "../chat/outbox.js";
import { follow } from "../chat/stream.js";
import { api, path } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { session } from "../core/session.js";
import { waiting } from "../core/waiting.js";
import { button } from "../ui/controls.js";
import { composer, messageList } from "../ui/messages.js";
import { toast } from "../ui/overlays.js";
import { choiceButtons } from "../ui/questions.js";
import { emptyState } from "../ui/states.js";
import { statusBadge } from "../ui/surfaces.js";

const FIRST_PAGE = 50;
const SUGGESTIONS = ["/help", "Set a timer for 10 minutes", "Remind me to stretch every day at 15:00"];
const RUN = /\brun ([a-z2-9]{10})(?=[).,:]| (?:is|was|has|waits)\b)/gi;

export default async function ({ signal }) {
  const address = path`/api/conversations/${session.conversation}`;
  const history = async (last) => (await api.get(`${address}/messages`, { query: { last }, signal })).messages;
  const messages = await history(FIRST_PAGE);

  const suggestions = SUGGESTIONS.map((text) => button(text, { onclick: () => send(text) }));
  const list = messageList({ empty: emptyState("chat", "What can I do for you?", "Ask in plain words, or pick a role with its /command.", suggestions) });
  const box = composer({ onsend: (text) => send(text) });
  const [unsent, progress] = [h("div.log"), h("div.log")];
  list.footer.append(progress, unsent);
  /** For each turn that has no reply yet, what has been written of it. */
  const drafts = new Map();
  const offers = new Map();

  function withExtras(message) {
    const { sender, text, file, question } = message;
    const runs = sender === "agent" ? new Set([...text.matchAll(RUN)].map((found) => found[1])) : [];
    if (question) offers.set(question, h("div"));
    const extra = h(
      "div.row.wrap.extras",
      question && offers.get(question),
      file && button("Download", { icon: "download", href: path`/api/files/${file}`, download: true }),
      [...runs].slice(0, 3).map((run) => button(`Run ${run}`, { icon: "graph", kind: "quiet", href: `/runs/${run}` })),
    );
    return { ...message, extra };
  }

  function show(message) {
    list.add(withExtras(message));
    if (message.sender === "user") drafts.set(message.turn, "");
    else drafts.delete(message.turn);
    showDraft();
  }

  const showDraft = () => list.setDraft(drafts.size ? [...drafts.values()].filter(Boolean).join("\n\n") : null);

  function showOffers() {
    for (const [id, place] of offers) {
      const question = waiting.questions.find((each) => each.id === id);
      if (!question) fill(place);
      else if (!place.firstChild) fill(place, choiceButtons(question, (choice) => send(`/answer ${id} ${choice}`)));
    }
  }

  async function showEarlier() {
    const wanted = 2 * messages.length;
    const found = await history(wanted);
    const earlier = found.slice(0, Math.max(found.findIndex((each) => each.id === messages[0].id), 0));
    messages.unshift(...earlier);
    list.prepend(earlier.map(withExtras));
    if (found.length < wanted) fill(list.header);
    showOffers();
  }

  const send = outbox({
    onchange: (left) => fill(unsent, left.map(({ text }) => h("div.message.user.unsent", h("p.plain-text", text), h("small", "Sending…")))),
    onrefused(text, error) {
      toast(error.message, "bad");
      box.setText(box.input.value || text);
    },
    signal,
  });
  const handlers = {
    message(message) {
      messages.push(message);
      show(message);
      if (message.sender === "agent") waiting.refresh();
    },
    draft({ turn, text }) {
      if (drafts.has(turn)) drafts.set(turn, text);
      showDraft();
    },
    progress: ({ runs }) => fill(progress, runs.map(progressCard)),
  };

  messages.forEach(show);
  if (messages.length === FIRST_PAGE) list.header.append(button("Show earlier messages", { kind: "quiet", onclick: showEarlier }));
  waiting.addEventListener("change", showOffers, { signal });
  showOffers();
  follow(address, messages.at(-1)?.id ?? "0-0", handlers, signal);
  return h("div.conversation", h("h1.unseen", "Chat"), list.element, box.element);
}

function progressCard({ id, name, status, done, total }) {
  return h(
    "a.card.stack.tight.progress",
    { href: `/runs/${id}` },
    h("div.row", h("strong.grow.clip", name), statusBadge(status)),
    h("div.row", h("progress.grow", { max: total, value: done, "aria-label": "Tasks done" }), h("small", `${number(done)} of ${count(total, "task")}`)),
  );
}
