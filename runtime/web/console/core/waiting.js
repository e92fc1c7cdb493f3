// The latest questions that wait for this user, kept current. It fires "change" after each look.
import { api, persistently, poll } from "./api.js";
import { uniqueId } from "./dom.js";

const POLL_MS = 4000;

class Waiting extends EventTarget {
  questions = [];
  total = 0;

  follow(signal) {
    poll(() => this.refresh(), POLL_MS, signal);
  }

  /** If it fails, what is known stays until the next look. */
  async refresh() {
    Object.assign(this, await api.get("/api/questions", { query: { limit: 100, newest: true } }).catch(() => null));
    this.dispatchEvent(new Event("change"));
  }

  /** Gives the daemon's reply. The id makes it one answer, however often it has to be sent. */
  async answer(question, text) {
    const message = { text: `/answer ${question} ${text}`, id: uniqueId() };
    const { reply } = await persistently(() => api.post("/api/messages", message));
    await this.refresh();
    return reply;
  }
}

export const waiting = new Waiting();
