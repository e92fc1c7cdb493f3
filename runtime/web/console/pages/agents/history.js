// An agent's runs and its versions.
import { api, path } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago, count, duration } from "../../core/format.js";
import { icon } from "../../ui/icons.js";
import { paged } from "../../ui/paged.js";
import { emptyState } from "../../ui/states.js";
import { badge, statusBadge, table } from "../../ui/surfaces.js";
import { outcome, stepResults } from "./results.js";
import { statusOf } from "./shelf.js";
import { asText } from "./values.js";

export function runList({ agentId }, signal) {
  const opened = new Set();
  const entry = (run) =>
    h(
      "details.past-run",
      { open: opened.has(run.id), ontoggle: ({ target }) => opened[target.open ? "add" : "delete"](run.id) },
      h(
        "summary.row.wrap",
        icon("right"),
        statusBadge(run.status),
        h("span.grow.clip", Object.values(run.input ?? {}).map((each) => asText(each)).filter(Boolean).join(" · ").slice(0, 200) || "No input"),
        h("small", `${run.startedByName} · version ${run.version} · `, ago(run.startedAt), run.endedAt && ` · ${duration(new Date(run.endedAt) - new Date(run.startedAt))}`),
      ),
      h("div.stack", outcome(run), stepResults(run), h("a", { href: `/runs/${run.id}` }, "Graph, cost and timeline")),
    );
  const none = emptyState("play", "No runs yet", "Runs from this page, from chat and from schedules are listed here.");
  const render = ({ runs }) => h("div.card.past-runs", runs.length ? runs.map(entry) : none);
  const load = (query) => api.get(path`/api/agents/${agentId}/runs`, { query, signal });
  return paged({ load, limit: 10, render, signal });
}

export function versionList(shown, signal) {
  const name = ({ agentId, version }) =>
    version === shown.version ? h("b", `Version ${version}`) : h("a", { href: `/agents/${agentId}?version=${version}` }, `Version ${version}`);
  const columns = [
    { label: "Version", cell: name },
    { label: "Status", cell: (each) => h("div.row", statusOf(each), each.version === each.publishedVersion && badge("In use", "info")) },
    { label: "Size", cell: ({ steps }) => count(steps.length, "step") },
    { label: "Saved", cell: ({ updatedAt }) => ago(updatedAt) },
  ];
  const load = (query) => api.get(path`/api/agents/${shown.agentId}/versions`, { query, signal });
  return paged({ load, limit: 5, render: ({ versions }) => table("Versions", columns, versions), signal });
}
