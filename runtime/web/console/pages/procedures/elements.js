// Where the user's runs have found elements before.
import { api, path } from "../../core/api.js";
import { fill, h, uniqueId } from "../../core/dom.js";
import { ago } from "../../core/format.js";
import { button, field, form, iconButton } from "../../ui/controls.js";
import { confirmed, dialog } from "../../ui/overlays.js";
import { paged } from "../../ui/paged.js";
import { emptyState } from "../../ui/states.js";
import { badge, refusalOf, table } from "../../ui/surfaces.js";

const FOUND_BY = { user: "you", vision: "the vision model", picture: "its picture", coordinates: "its position" };
const HINT = 'Its role and name, as in: button "Edit" near "Ann". Plain words will also do. The old picture is dropped.';

const pictureOf = ({ picture, description }) =>
  picture ? h("img.cutting", { src: `data:image/png;base64,${picture}`, alt: `Picture of ${description}` }) : h("small", "None");

export function rememberedElements(signal) {
  function correct({ id, description, page, label }) {
    const [input, refusal, formId] = [h("input", { value: label, required: true, maxlength: 400, autofocus: true }), h("div.optional"), uniqueId()];
    async function onsubmit() {
      try {
        await api.put(path`/api/elements/${id}`, { label: input.value });
      } catch (error) {
        if (!error.status) throw error;
        return fill(refusal, refusalOf(error));
      }
      element.close();
      await list.restart();
    }
    const body = form({ id: formId, class: "stack", onsubmit }, h("p", `What does “${description}” mean on ${page}?`), field("The right element", input, HINT), refusal);
    const element = dialog("Correct this element", body, [
      button("Go back", { onclick: () => element.close() }),
      button("Save", { kind: "primary", type: "submit", form: formId }),
    ]);
  }
  async function forget({ id, description }) {
    const text = `The next run looks for “${description}” afresh.`;
    if (await confirmed("Forget this element?", text, "Forget it")) await api.delete(path`/api/elements/${id}`).finally(list.refresh);
  }
  const actions = (each) =>
    h(
      "div.row.actions",
      button("Correct", { icon: "edit", "data-key": each.id, onclick: () => correct(each) }),
      iconButton("trash", "Forget", { onclick: () => forget(each) }),
    );
  const columns = [
    { label: "Asked for", cell: ({ description, page }) => [h("span.title", description), h("small.line", page)] },
    { label: "Means", cell: ({ label }) => h("span.plain-text", label || "what its picture shows") },
    { label: "Picture", cell: pictureOf },
    { label: "Found", cell: ({ how, at }) => [badge(`by ${FOUND_BY[how] ?? "its label"}`, how === "user" ? "info" : "plain"), h("small.line", ago(at))] },
    { label: "Actions", numeric: true, cell: actions },
  ];
  const none = "When a run finds a button or a field, or you point at one, it is kept here so that the next run need not search.";
  const list = paged({
    load: (query) => api.get("/api/elements", { query, signal }),
    render: ({ elements }) => (elements.length ? table("Remembered elements", columns, elements) : emptyState("bookmark", "No elements yet", none)),
    signal,
  });
  return list;
}
