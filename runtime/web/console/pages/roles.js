import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { button, form, searchBox } from "../ui/controls.js";
import { paged } from "../ui/paged.js";
import { prose } from "../ui/prose.js";
import { emptyState } from "../ui/states.js";
import { badge, card, pageHeader, valueBlock, withCode } from "../ui/surfaces.js";

function outcome({ role, model_calls: calls, intents, reply }) {
  const part = (title, ...content) => h("section.stack.tight", { "aria-label": title }, h("h3", title), content);
  return [
    h("div.row.wrap", badge(role ? `/${role}` : "no role", role ? "info" : "plain"), h("small", `${count(calls, "model call")}. Nothing was changed.`)),
    h(
      "div.halves",
      part("It would reply", h("div.hypothetical", prose(reply))),
      part("Intents", intents.length ? intents.map(valueBlock) : h("p.muted", "None.")),
    ),
  ];
}

export default async function ({ signal }) {
  const { roles } = await api.get("/api/roles", { signal });
  const input = h("input.grow", { "aria-label": "A message to try", placeholder: "Remind me to call Grace tomorrow at 9", required: true });
  const result = h("div.stack.optional", { role: "status" });
  let words = [];

  async function onsubmit() {
    fill(result, outcome(await api.post("/api/try", { text: input.value }, { signal })));
  }
  function roleCard({ name, description, examples, routed, uses_model: usesModel, tools, events }) {
    function pick() {
      input.value = `/${name} ${examples[0] ?? ""}`;
      input.focus();
    }
    return h(
      "article.card.stack.tight",
      h("header.row", h("h2.grow.clip", `/${name}`), button("Try", { icon: "play", kind: "quiet", "aria-label": `Try /${name}`, onclick: pick })),
      h("p.muted.grow", withCode(description)),
      tools.length > 0 && h("small", `Tools: ${tools.join(", ")}`),
      h("div.row.wrap", usesModel ? badge("uses a model", "info") : badge("no model"), !routed && badge("command only"), events.map((each) => badge(`on ${each}`))),
    );
  }
  const list = paged({
    load({ offset, limit }) {
      const found = roles.filter(({ name, description }) => words.every((word) => `/${name} ${description}`.toLowerCase().includes(word)));
      return { shown: found.slice(offset, offset + limit), total: found.length };
    },
    render: ({ shown }) => (shown.length ? h("div.grid", shown.map(roleCard)) : emptyState("search", "No role fits", "Try fewer or other words.")),
    limit: 48,
    signal,
  });
  function search(text) {
    words = text.toLowerCase().split(/\s+/);
    list.restart();
  }
  return [
    pageHeader("Roles", "Each handles one kind of request.", searchBox("Search roles", search)),
    card(
      { title: "Try a message" },
      h("p.muted", "See which role would take it, and what it would do. Only reads are carried out."),
      form({ class: "row", onsubmit }, input, button("Try it", { kind: "primary", type: "submit" })),
      result,
    ),
    list,
  ];
}
