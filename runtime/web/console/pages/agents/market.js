// The studio's column of agents that can be steps.
import { h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { iconButton, tabs } from "../../ui/controls.js";
import { shelf, statusOf } from "./shelf.js";

export function marketColumn({ addAgent, liftAgent }, itself, signal) {
  const offer = (agent) =>
    h(
      "article.offer.card",
      { "aria-label": agent.name, onpointerdown: (event) => liftAgent(event, agent) },
      h("div.row", h("h3.grow", agent.name), iconButton("plus", `Add ${agent.name} as a step`, { disabled: agent.agentId === itself(), onclick: () => addAgent(agent) })),
      agent.description && h("p.muted.brief", agent.description),
      h("small.row", h("span.grow.clip", `${agent.authorName} · ${count(agent.callCount, "use")}`), agent.status === "draft" && statusOf(agent)),
    );
  const render = (agents) => h("div.stack.tight", agents.map(offer));
  const panel = (scope, label) => ({ id: scope, label, render: () => shelf({ scope, isCompact: true, render, signal }) });
  return h("aside.market", { "aria-label": "Marketplace" }, tabs("Agents to add", [panel("marketplace", "Public agents"), panel("mine", "My agents")]));
}
