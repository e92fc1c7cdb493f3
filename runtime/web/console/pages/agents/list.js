// The user's agents and the marketplace.
import { api, ApiError, path } from "../../core/api.js";
import { h, useStyles } from "../../core/dom.js";
import { ago, count } from "../../core/format.js";
import { navigate, setQuery } from "../../core/router.js";
import { button, form, iconButton, tabs } from "../../ui/controls.js";
import { icon } from "../../ui/icons.js";
import { confirmed, toast } from "../../ui/overlays.js";
import { paged } from "../../ui/paged.js";
import { emptyState } from "../../ui/states.js";
import { badge, pageHeader, table } from "../../ui/surfaces.js";
import { studioAddress } from "./conversation.js";
import { badgesOf, shelf, useOf } from "./shelf.js";

await useStyles(import.meta.resolve("./agents.css"));

const STAGES = { clarifying: "Being described", confirming: "To be confirmed", planning: "Being planned", editing: "Not saved yet", saved: "Saved" };
const SHELVES = { mine: "My agents", marketplace: "Marketplace" };
const RECENT = { looked: 20, shown: 3 };

const agentCard = (agent, scope) =>
  h(
    "a.card.agent-card",
    { href: `/agents/${agent.agentId}` },
    h("div.row", h("span.kind", icon("agent")), h("div.grow", h("h2", agent.name), h("small", count(agent.steps.length, "step"), agent.command && ` · /${agent.command}`))),
    h("p.muted.brief", agent.description),
    h("div.row.wrap", h("small.grow", useOf(agent)), scope === "mine" ? badgesOf(agent) : h("small.clip", `by ${agent.authorName}`)),
  );

function conversations(signal) {
  async function discard({ sessionId, name }) {
    const text = `The messages about “${name}” are deleted, with any changes that were not saved. An agent that was saved from them stays.`;
    if (!(await confirmed("Delete this conversation?", text, "Delete"))) return;
    await api.delete(path`/api/agents/chat/${sessionId}`);
    navigate(location.href, { replace: true }); // it may be among the unfinished ones too
  }
  const columns = [
    { label: "About", cell: ({ sessionId, name }) => h("a", { href: studioAddress(sessionId) }, name) },
    { label: "Stage", cell: ({ stage }) => badge(STAGES[stage], stage === "saved" ? "good" : "warn") },
    { label: "Changed", cell: ({ updatedAt }) => ago(updatedAt) },
    { label: "Delete", numeric: true, cell: (each) => iconButton("trash", `Delete the conversation about ${each.name}`, { onclick: () => discard(each) }) },
  ];
  const none = emptyState("chat", "No conversations yet", "Whatever you begin in the studio is kept here, so that you can go on later.");
  const load = (query) => api.get("/api/agents/chat", { query, signal });
  return paged({ load, render: ({ sessions }) => (sessions.length ? table("Conversations", columns, sessions) : none), signal });
}

function importer() {
  async function onsubmit() {
    const text = await picker.files[0].text();
    element.reset();
    const agent = await api.post("/api/agents/import", parsed(text));
    toast(`Imported ${agent.name} as a private draft.`);
    navigate(`/agents/${agent.agentId}`);
  }
  const picker = h("input", { type: "file", accept: ".json", hidden: true, onchange: () => picker.files.length && element.requestSubmit() });
  const element = form({ onsubmit }, picker, button("Import", { icon: "upload", onclick: () => picker.click() }));
  return element;
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new ApiError(422, "That file is not JSON. Choose one that was exported, or use `intentd agents import` for YAML.");
  }
}

export default async function ({ query, signal }) {
  const { sessions } = await api.get("/api/agents/chat", { query: { limit: RECENT.looked }, signal });
  const unfinished = sessions.filter(({ stage }) => stage !== "saved").slice(0, RECENT.shown);
  const resumer = ({ sessionId, name, stage, updatedAt }) =>
    h("a.card.row", { href: studioAddress(sessionId) }, icon("chat"), h("div.grow", h("h3.clip", name), h("small", STAGES[stage], " · ", ago(updatedAt))), icon("right"));
  const resume = h("section.stack.tight", { "aria-label": "Unfinished" }, h("h2", "Pick up where you left off"), h("div.grid", unfinished.map(resumer)));

  function shelfOf(scope) {
    const { q, sort } = Object.fromEntries(new URLSearchParams(location.search));
    return shelf({ scope, q, sort, render: (agents) => h("div.grid", agents.map((agent) => agentCard(agent, scope))), onchange: setQuery, signal });
  }
  const panels = [
    ...Object.entries(SHELVES).map(([id, label]) => ({ id, label, render: () => shelfOf(id) })),
    { id: "conversations", label: "Conversations", render: () => conversations(signal) },
  ];
  return [
    pageHeader("Agents", "Roles that you build by chatting, and use from any chat.", importer(), button("New agent", { kind: "primary", icon: "plus", href: "/agents/new" })),
    unfinished.length > 0 && resume,
    tabs("Agents", panels, { selected: query.get("tab"), onselect: (tab) => setQuery({ tab }) }),
  ];
}
