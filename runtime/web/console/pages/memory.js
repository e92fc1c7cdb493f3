import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { ago } from "../core/format.js";
import { button, form, iconButton, searchBox } from "../ui/controls.js";
import { confirmed } from "../ui/overlays.js";
import { paged } from "../ui/paged.js";
import { perform } from "../ui/perform.js";
import { emptyState } from "../ui/states.js";
import { badge, pageHeader, table } from "../ui/surfaces.js";

export default function ({ signal }) {
  let q = "";
  const input = h("input.grow", { "aria-label": "Something to remember", placeholder: "Something to remember", required: true, maxlength: 2000 });

  async function remember() {
    await perform({ type: "memory.remember", text: input.value });
    input.value = "";
    await list.restart();
  }
  async function forget({ id, text }) {
    if (await confirmed("Forget this?", text, "Forget it")) await perform({ type: "memory.forget", ids: [id] }).finally(list.refresh);
  }
  const marks = ({ instruction, outside }) => [instruction && badge("instruction", "info"), outside && badge("from outside text", "warn")];
  const columns = [
    { label: "Memory", cell: (memory) => h("div.row.wrap", h("span.plain-text", memory.text), marks(memory)) },
    { label: "Kept", cell: ({ at }) => ago(at) },
    { label: "Actions", numeric: true, cell: (memory) => h("div.row.actions", iconButton("trash", "Forget", { onclick: () => forget(memory) })) },
  ];
  const empty = () =>
    q
      ? emptyState("search", "Nothing fits", `No memory has a word of “${q}”.`)
      : emptyState("bookmark", "Nothing is remembered yet", "Add a fact above, or say “remember that …” in a chat.");
  const list = paged({
    load: async (page) => ({ q, ...(await api.get("/api/memories", { query: { ...page, q }, signal })) }),
    render: ({ memories }) => (memories.length ? table("Memories", columns, memories) : empty()),
    signal,
  });
  function search(text) {
    q = text;
    list.restart();
  }
  return [
    pageHeader("Memory", "What models are told about you, where it is relevant and nobody else is reading.", searchBox("Search memories", search)),
    form({ class: "row", onsubmit: remember }, input, button("Remember", { icon: "plus", kind: "primary", type: "submit" })),
    list,
  ];
}
