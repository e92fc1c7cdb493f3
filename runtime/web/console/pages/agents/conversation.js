// A conversation with the builder and its draft, kept in step with the daemon. It fires "change".
//
// Requests go one at a time. While a message is being answered the canvas's edits are held back, and then merged
// with the chat's, so that neither can overwrite the other unseen. What is unsent is also kept in the browser.
import { api, path, persistently, poll } from "../../core/api.js";
import { sleep } from "../../core/connection.js";
import { uniqueId } from "../../core/dom.js";
import { session } from "../../core/session.js";
import { BLANK, unnumbered } from "./draft.js";
import { merge, same } from "./merge.js";

const TYPING_MS = 250;
const BUSY_MS = 700;
const IDLE_MS = 3000;

export const studioAddress = (sessionId) => path`/agents/new?session=${sessionId}`;

export class Conversation extends EventTarget {
  /** As the daemon last gave it. */
  state = { sessionId: null, stage: "clarifying", draft: null, revision: 0, agentId: null, messages: [], busy: false };
  /** With the edits that the daemon does not have yet. */
  draft = null;
  /** Each is `{what, kept, other}`: the things that both changed, and the draft with either's changes winning. */
  clashes = [];
  /** Why the draft could not be stored or looked at, if so. */
  problem = "";
  #outbox = [];
  #queue = Promise.resolve();
  #timer;

  async open(sessionId, signal) {
    this.state.sessionId = sessionId;
    const unsent = JSON.parse(this.#storage.getItem(this.#key));
    if (unsent) [this.state.draft, this.draft, this.#outbox, this.clashes] = unsent;
    await this.#look();
    for (const message of this.#outbox) this.#inBackground(() => this.#talk(message));
    this.#inBackground(() => this.#push());
    const keepUp = () => this.#inBackground(() => this.#look().then(() => this.#push()));
    sleep(IDLE_MS, signal).then(() => poll(keepUp, IDLE_MS, signal));
    return this;
  }

  get isStored() {
    return same(this.draft, this.state.draft);
  }

  /** A first draft ends the builder's questions, so a mere name or visibility waits here for the first step. */
  get hasEditsToSend() {
    return !this.isStored && (this.state.draft !== null || this.draft.steps.length > 0);
  }

  get isAnswering() {
    return this.state.busy || this.#outbox.length > 0;
  }

  /** With those that are on their way. */
  get messages() {
    const { messages } = this.state;
    const hasArrived = ({ text, after }) => messages.some((each) => each.sender === "user" && each.text === text && Date.parse(each.at) > after);
    return [...messages, ...this.#outbox.filter((each) => !hasArrived(each)).map(({ text }) => ({ sender: "user", text }))];
  }

  /** `from` is the draft that the edit was made to, which the chat may have changed since. */
  edit(next, from = this.draft) {
    this.#join(from, next, this.draft);
    this.#changed();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#inBackground(() => this.#push()), TYPING_MS);
  }

  settle(clash, takesTheOther) {
    this.clashes = this.clashes.filter((each) => each !== clash);
    this.edit(takesTheOther ? clash.other : clash.kept, clash.kept);
  }

  send(text) {
    const message = { text, id: uniqueId() };
    this.#outbox.push(message);
    this.#changed();
    return this.#inTurn(() => this.#talk(message));
  }

  save(publish, replace) {
    return this.#inTurn(async () => {
      await this.#push();
      try {
        this.#receive(await api.post(`${this.#address}/save`, { publish, replace, revision: this.state.revision }));
      } catch (error) {
        if (error.status === 409) await this.#look();
        throw error;
      }
    });
  }

  /** `after` is set once it has been sent, and then the daemon may be answering it already. */
  async #talk(message) {
    try {
      if (message.after === undefined) await this.#push();
      message.after ??= Date.parse(this.state.messages.at(-1)?.at) || 0;
      this.#changed();
      const answered = new AbortController();
      const body = { message: message.text, id: message.id, sessionId: this.state.sessionId };
      const reply = persistently(() => api.post("/api/agents/chat", body)).finally(() => answered.abort());
      const watching = sleep(BUSY_MS, answered.signal).then(() => poll(() => this.#look(), BUSY_MS, answered.signal));
      this.#become((await Promise.all([reply, watching]))[0].sessionId);
      await this.#look();
    } finally {
      this.#outbox = this.#outbox.filter((each) => each !== message);
      this.#changed();
    }
  }

  async #push() {
    while (this.hasEditsToSend) {
      if (this.state.busy) {
        await sleep(BUSY_MS);
        await this.#look();
        continue;
      }
      const [draft, { sessionId, revision }, id] = [this.draft, this.state, uniqueId()];
      const put = () => (sessionId ? api.put(`${this.#address}/draft`, { draft, revision }) : api.post("/api/agents/chat/draft", { draft, id }));
      try {
        const state = await persistently(put);
        this.#become(state.sessionId);
        [this.state, this.problem] = [{ ...state, draft: unnumbered(state.draft) }, ""];
        this.draft = merge(draft, this.draft, this.state.draft).draft; // the daemon may have tidied it
        this.#changed();
      } catch (error) {
        if (error.status !== 409) throw error;
        await this.#look();
      }
    }
  }

  async #look() {
    if (this.state.sessionId) this.#receive(await persistently(() => api.get(this.#address)));
  }

  #receive(state) {
    const draft = unnumbered(state.draft);
    this.#join(this.state.draft, this.draft, draft);
    this.state = { ...state, draft };
    if (this.isStored) this.problem = "";
    this.#changed();
  }

  #join(base, mine, theirs) {
    const { draft, clashes = [] } = same(base, mine) ? { draft: theirs } : same(base, theirs) ? { draft: mine } : merge(base ?? BLANK, mine, theirs);
    if (clashes.length) this.clashes.push({ what: clashes, kept: draft, other: merge(base ?? BLANK, theirs, mine).draft });
    this.draft = draft;
  }

  #become(sessionId) {
    this.#storage.removeItem(this.#key);
    this.state.sessionId = sessionId;
    this.#changed();
  }

  #changed() {
    if (this.isStored && !this.#outbox.length && !this.clashes.length) this.#storage.removeItem(this.#key);
    else this.#storage.setItem(this.#key, JSON.stringify([this.state.draft, this.draft, this.#outbox, this.clashes]));
    this.dispatchEvent(new Event("change"));
  }

  #inTurn(job) {
    const done = this.#queue.then(job);
    this.#queue = done.catch(() => {});
    return done;
  }

  #inBackground(job) {
    return this.#inTurn(job).catch((error) => {
      if (error.status === undefined) reportError(error);
      this.problem = error.message;
      this.#changed();
    });
  }

  get #address() {
    return path`/api/agents/chat/${this.state.sessionId}`;
  }

  /** One that has no id yet belongs to this tab alone. */
  get #storage() {
    return this.state.sessionId ? localStorage : sessionStorage;
  }

  get #key() {
    return `unsent ${session.user} ${this.state.sessionId}`;
  }
}
