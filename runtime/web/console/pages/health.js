import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { session } from "../core/session.js";
import { loaded } from "../ui/states.js";
import { badge, card, notice, pageHeader, stats, withCode } from "../ui/surfaces.js";

const CHANNEL_TONES = { connected: "good", connecting: "info", degraded: "warn" };

/** `items` is a list of `[name, details, badge]`. */
function part(title, items, otherwise) {
  const row = ([name, details, state]) => h("li.row", h("div.grow", h("span.title", name), h("small.line", details.filter(Boolean).join(" · "))), state);
  return card({ title }, items.length ? h("ul.items", items.map(row)) : h("p.muted", otherwise));
}

const channelsPart = (channels, otherwise) =>
  part(
    "Channels",
    Object.entries(channels).map(([name, { state, bot, waiting, error }]) => [
      name,
      [bot, waiting && `${count(waiting, "conversation")} to deliver to`, error],
      badge(state, CHANNEL_TONES[state] ?? "bad"),
    ]),
    otherwise,
  );

const store = (reachable) => (reachable ? "Reachable" : "Unreachable");

function forOwner({ warnings, reachable, workers, backlog, active_runs: runs, channels, mcp, breakers, models }) {
  const jobs = backlog.reduce((total, queue) => total + queue.jobs, 0);
  const queue = (each) => [each.queue, [each.needs, !each.served && "no worker serves it"], badge(count(each.jobs, "job"), each.served ? "info" : "bad")];
  return [
    warnings.length ? warnings.map((warning) => notice("warn", withCode(warning))) : notice("good", "Everything is working."),
    stats({ Redis: store(reachable), Workers: number(workers.length), "Jobs waiting": number(jobs), "Unfinished runs": number(runs) }),
    h(
      "div.halves",
      part("Workers", workers.map(({ host, pid, queues }) => [host, [`process ${pid}`, `queues: ${queues.join(", ")}`], badge("running", "good")]), "None is running."),
      part("Queues", backlog.map(queue), "No job is waiting for a worker."),
      channelsPart(channels, withCode("None is set up. Add one with `intentd channels add`.")),
      part("MCP servers", Object.entries(mcp).map(([name, state]) => [name, [state]]), "None is set up."),
      part("Breakers", breakers.map((name) => [name, ["It kept failing, so calls to it are held back."], badge("open", "bad")]), "All are closed: nothing keeps failing."),
      part("Models", models.map((name, index) => [name, [], badge(index ? "fallback" : "first choice")]), "None is set up, so only what needs no model works."),
    ),
  ];
}

function forMember({ reachable, workers_running: workers, channels }) {
  const isWell = reachable && workers > 0 && Object.values(channels).every(({ state }) => state === "connected");
  return [
    isWell ? notice("good", "Everything is working.") : notice("warn", "Something is not working. The owner can see why."),
    stats({ Redis: store(reachable), Workers: number(workers) }),
    channelsPart(channels, "None is set up."),
  ];
}

export default ({ signal }) => [
  pageHeader("Health", "How the daemon is doing right now."),
  loaded({ load: () => api.get("/api/status", { signal }), render: session.isOwner ? forOwner : forMember, every: 3000, signal }),
];
