// One agent: what it is made of, a form to run it, its runs and its versions.
import { api, path } from "../../core/api.js";
import { fill, h, useStyles } from "../../core/dom.js";
import { ago, number } from "../../core/format.js";
import { navigate, setQuery } from "../../core/router.js";
import { session } from "../../core/session.js";
import { runGraph } from "../../runs/graph.js";
import { button, iconButton } from "../../ui/controls.js";
import { confirmed, toast } from "../../ui/overlays.js";
import { badge, card, notice, pageHeader, stats } from "../../ui/surfaces.js";
import { studioAddress } from "./conversation.js";
import { agentStep, BLANK, withNewStep } from "./draft.js";
import { flow } from "./flow.js";
import { runList, versionList } from "./history.js";
import { liveRun, runForm, runSlot } from "./running.js";
import { badgesOf } from "./shelf.js";
import { asText, TYPES } from "./values.js";

await useStyles(import.meta.resolve("./agents.css"));

const section = (title, content) => h("section.stack.tight", { "aria-label": title }, h("h2", title), content);

function schema(title, fields) {
  const entry = ({ fieldName, type, required, default: fallback, description }) => [
    h("dt.row.wrap", h("span.chip", fieldName), h("small.grow", TYPES[type]), badge(required && fallback === null ? "required" : "optional")),
    h("dd.muted", description, fallback !== null && h("div", `By default “${asText(fallback)}”`)),
  ];
  return card({ title }, fields.length ? h("dl.schema", fields.map(entry)) : h("p.muted", "None"));
}

function actionsOf(agent) {
  const { agentId, name, version } = agent;
  const address = path`/api/agents/${agentId}`;
  async function edit() {
    const { sessions } = await api.get("/api/agents/chat", { query: { agentId, limit: 1 } });
    navigate(studioAddress((sessions[0] ?? (await api.post("/api/agents/chat", { agentId, sessionId: null }))).sessionId));
  }
  async function useAsStep() {
    const isOlder = version < agent.publishedVersion;
    const draft = withNewStep(BLANK, { ...agentStep(agent), agentVersion: isOlder ? version : null }, agent.inputSchema);
    navigate(studioAddress((await api.post("/api/agents/chat/draft", { draft })).sessionId));
  }
  async function publish() {
    toast(`Published. Use it in chat with /${(await api.post(`${address}/publish`)).command}.`);
    navigate(location.pathname, { replace: true });
  }
  async function remove() {
    if (!(await confirmed(`Delete ${name}?`, "All of its versions go, and its /command. Agents that have it as a step go on working.", "Delete"))) return;
    await api.delete(address);
    toast(`Deleted ${name}.`);
    navigate("/agents");
  }
  /** Not a link, which would save a refusal as if it were the file. */
  async function download() {
    const file = await api.get(`${address}/export`, { query: { version } });
    const href = URL.createObjectURL(new Blob([asText(file, 2)], { type: "application/json" }));
    h("a", { href, download: `${agent.command ?? name}.agent.json` }).click();
    URL.revokeObjectURL(href);
  }
  const isMine = agent.authorId === session.user;
  return [
    button("Use as a step", { icon: "layers", onclick: useAsStep }),
    button("Export", { icon: "download", onclick: download }),
    isMine && button("Edit", { icon: "edit", onclick: edit }),
    isMine && agent.status === "draft" && button("Publish", { kind: "primary", onclick: publish }),
    isMine && iconButton("trash", "Delete", { kind: "danger", onclick: remove }),
  ];
}

export default async function ({ params: { id }, query, signal, setTitle }) {
  const address = path`/api/agents/${id}`;
  const agent = await api.get(address, { query: { version: query.get("version") }, signal });
  const { version, publishedVersion, command } = agent;
  const wiring = await api.get(`${address}/wiring`, { query: { version }, signal });
  const [figures, slot, runs] = [h("div"), runSlot(signal), runList(agent, signal)];
  setTitle(agent.name);

  const showUse = ({ callCount, lastUsedAt }) =>
    fill(figures, stats({ Version: version, Uses: number(callCount), "Last used": lastUsedAt ? ago(lastUsedAt) : "Never", "In chat": command ? `/${command}` : "Once published" }));

  function onstatus() {
    runs.refresh();
    api.get(address, { signal }).then(showUse, () => {}); // the figures that are shown stay
  }
  const follow = (run) => slot.show((shown) => liveRun({ run, graph: runGraph({ run, signal: shown }), onstatus, signal: shown }));

  async function start(input) {
    const { id: run } = await api.post(`${address}/run`, { input, version }, { signal });
    setQuery({ run });
    follow(run);
    slot.scrollIntoView({ block: "start" });
  }
  showUse(agent);
  if (query.get("run")) follow(query.get("run"));

  const about = [agent.description && h("p.plain-text", agent.description), h("div.row.wrap.byline", badgesOf(agent), h("small", `by ${agent.authorName}`))];
  const inUse = h("a", { href: `/agents/${id}?version=${publishedVersion}` }, `version ${publishedVersion}`);
  return [
    pageHeader(agent.name, about, h("div.row.wrap.agent-actions", actionsOf(agent))),
    publishedVersion && version !== publishedVersion && notice("info", `This is ${agent.status === "draft" ? "a draft" : "an older version"}. Chat runs `, inUse, "."),
    figures,
    h(
      "div.agent-parts",
      h("div.stack", card({ title: "Run it" }, runForm({ fields: agent.inputSchema, start })), schema("Takes", agent.inputSchema), schema("Gives", wiring.outputs.map((link) => link.field))),
      h("section.card.shown-canvas", { "aria-label": "Canvas" }, h("div.flow", flow(agent, wiring))),
    ),
    slot,
    section("Runs", runs),
    section("Versions", versionList(agent, signal)),
  ];
}
