// Messages on their way to the daemon. Each keeps its id, through a reload too, so sending it again does no harm.
import { api, persistently } from "../core/api.js";
import { uniqueId } from "../core/dom.js";
import { session } from "../core/session.js";

/** `onchange(unsent)` gets those not yet stored, and `onrefused(text, error)` one that never will be. */
export function outbox({ onchange, onrefused, signal }) {
  const key = `outbox:${session.user}`;
  let unsent = JSON.parse(sessionStorage.getItem(key)) ?? [];
  let line = Promise.resolve();

  function keep(messages) {
    sessionStorage.setItem(key, JSON.stringify(messages));
    onchange((unsent = messages));
  }
  async function deliver(message) {
    try {
      await persistently(() => api.post("/api/messages", message, { query: { wait: false }, signal }), signal);
    } catch (error) {
      if (signal.aborted) return;
      onrefused(message.text, error);
    }
    keep(unsent.filter((each) => each !== message));
  }
  const queue = (message) => (line = line.then(() => deliver(message)));

  onchange(unsent);
  unsent.forEach(queue);
  return function send(text) {
    const message = { text, id: uniqueId() };
    keep([...unsent, message]);
    queue(message);
  };
}
