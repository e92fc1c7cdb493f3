import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago, count, dateTime, duration } from "../core/format.js";
import { button } from "../ui/controls.js";
import { confirmed } from "../ui/overlays.js";
import { paged } from "../ui/paged.js";
import { perform } from "../ui/perform.js";
import { emptyState } from "../ui/states.js";
import { badge, pageHeader, table } from "../ui/surfaces.js";

const titleOf = ({ name, text, kind, seconds }) => name || text || (seconds ? `${duration(seconds * 1000)} ${kind}` : `Unnamed ${kind}`);

function about(schedule) {
  const { repeats, until, channel, run, failures } = schedule;
  const facts = [repeats ?? "once", until && `until ${dateTime(until)}`, channel && `on ${channel}`, failures && `failed ${count(failures, "time")}`];
  return [h("span.title", titleOf(schedule)), h("small.line", facts.filter(Boolean).join(" · "), run && [" · ", h("a", { href: `/runs/${run}` }, "last run")])];
}

export default function ({ signal }) {
  async function change(intent) {
    await perform(intent).finally(list.refresh);
  }
  function actions(schedule) {
    const { id, paused, kind } = schedule;
    async function cancel() {
      if (await confirmed(`Cancel this ${kind}?`, titleOf(schedule), `Cancel the ${kind}`)) await change({ type: "schedule.cancel", ids: [id] });
    }
    const toggle = () => change({ type: "schedule.change", id, action: paused ? "resume" : "pause" });
    return h(
      "div.row.actions",
      button(paused ? "Resume" : "Pause", { icon: paused ? "play" : "pause", "data-key": id, onclick: toggle }),
      button("Cancel", { kind: "danger", onclick: cancel }),
    );
  }
  const columns = [
    { label: "What", cell: about },
    { label: "Kind", cell: ({ kind }) => badge(kind) },
    { label: "Next", cell: ({ paused, due }) => (paused ? badge("paused", "warn") : [ago(due), h("small.line", dateTime(due))]) },
    { label: "Actions", numeric: true, cell: actions },
  ];
  const empty = () => emptyState("clock", "Nothing is scheduled", "Say “remind me to water the plants every Friday at 9” in any chat.", button("Go to chat", { href: "/chat" }));
  const list = paged({
    load: (query) => api.get("/api/schedules", { query, signal }),
    render: ({ schedules }) => (schedules.length ? table("Schedules", columns, schedules) : empty()),
    every: 5000,
    signal,
  });
  return [pageHeader("Schedules", "Your timers, reminders and recurring work."), list];
}
