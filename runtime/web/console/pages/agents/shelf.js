// The user's own agents, or the marketplace's, with search.
import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago, count } from "../../core/format.js";
import { button, searchBox, select } from "../../ui/controls.js";
import { paged } from "../../ui/paged.js";
import { emptyState } from "../../ui/states.js";
import { badge } from "../../ui/surfaces.js";

const SORTS = { createdAt: "Newest first", lastUsedAt: "Last used first" };

export const statusOf = ({ status }) => (status === "published" ? badge("Published", "good") : badge("Draft", "warn"));
export const badgesOf = (agent) => [statusOf(agent), agent.visibility === "public" ? badge("Public", "info") : badge("Private")];
export const useOf = ({ callCount, lastUsedAt }) => (lastUsedAt ? [count(callCount, "use"), " · last used ", ago(lastUsedAt)] : "Not used yet");

function nothing(scope, words, isCompact) {
  if (words) return emptyState("search", "No agent matches", `None has all of “${words}” in its name or description.`);
  const start = !isCompact && button("Build an agent", { icon: "plus", href: "/agents/new" });
  return scope === "mine"
    ? emptyState("agent", "You have no agents yet", "An agent is a job that you describe once, and then run from any chat.", start)
    : emptyState("layers", "The marketplace is empty", "Agents that anyone here publishes as public are listed here, the most used first.", start);
}

/** `render` gets a page's agents. `onchange` gets `{q, sort}`, which are also how it starts. */
export function shelf({ scope, q = "", sort = "", isCompact = false, render, onchange, signal }) {
  const wanted = { q, sort: scope === "mine" && Object.hasOwn(SORTS, sort) ? sort : "" };
  const list = paged({
    load: async (page) => ({ words: wanted.q, ...(await api.get("/api/agents", { query: { scope, ...wanted, ...page }, signal })) }),
    limit: isCompact ? 10 : 18,
    render: ({ agents, words }) => (agents.length ? render(agents) : nothing(scope, words, isCompact)),
    signal,
  });
  function change(values) {
    Object.assign(wanted, values);
    onchange?.(wanted);
    list.restart();
  }
  const sorting = select(SORTS, { "aria-label": "Order", value: wanted.sort || "createdAt", onchange: ({ target }) => change({ sort: target.value }) });
  const search = searchBox("Search agents", (words) => change({ q: words }), { value: q });
  return h("div.stack", h("div.row.shelf-tools", search, scope === "mine" && !isCompact && sorting), list);
}
