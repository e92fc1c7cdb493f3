import { api, persistently } from "../core/api.js";
import { sleep } from "../core/connection.js";
import { inView } from "../core/dom.js";

const PAUSE_MS = 500;

/**
 * Hands a conversation's events to `handlers`, by name, from the message after `cursor` and across outages.
 * A hidden tab lets go of its stream, because a browser has only six connections for all tabs of one site.
 */
export async function follow(address, cursor, handlers, signal) {
  while (!signal.aborted) {
    const source = new EventSource(`${address}/events?after=${cursor}`);
    source.addEventListener("message", (event) => (cursor = event.lastEventId));
    for (const [name, handle] of Object.entries(handlers)) source.addEventListener(name, (event) => handle(JSON.parse(event.data)));
    const listening = new AbortController();
    await new Promise((end) => {
      source.addEventListener("error", end);
      signal.addEventListener("abort", end, { signal: listening.signal });
      document.addEventListener("visibilitychange", end, { signal: listening.signal });
    });
    listening.abort();
    source.close();
    await inView();
    await sleep(PAUSE_MS, signal);
    // A stream does not say why it ended. This tells an outage from the end of the session.
    await persistently(() => api.get("/api/session", { signal }), signal).catch(() => {});
    handlers.progress({ runs: [] }); // a new stream tells only of runs that are going
  }
}
