// Rows of controls for a schema's fields, and for where each one's value comes from.
import { fill, h } from "../../core/dom.js";
import { button, field, iconButton, select } from "../../ui/controls.js";
import { newField } from "./draft.js";
import { asText, fromText, TYPES } from "./values.js";

const NAME = { required: true, maxlength: 64, pattern: "[\\p{L}\\p{N}][\\p{L}\\p{N}_\\-]*", title: "Letters, digits, _ and -, with no spaces" };
const OTHERWISE = { "": "Do nothing", default: "Use a default", ask: "Ask the user" };

const chosen = (options, value) => Object.assign(select(options), { value });

/**
 * `read()` gives `{schema, mapping, resolutions}`. With `sources`, a list of `PLACE.field`, each field's source can be
 * chosen; with `resolutions`, also what happens if it has none. Fields that are `fixed` belong to something else.
 */
export function fieldsEditor(legend, { schema, hint, sources, mapping = {}, resolutions, fixed = false }) {
  const list = h("div.stack.tight");
  const rows = new Map();
  const own = (table, name) => (Object.hasOwn(table, name) ? table[name] : undefined);

  function sourceControl(name) {
    const mapped = own(mapping, name) ?? "";
    return chosen({ "": "The same name", ...Object.fromEntries([...sources, mapped].filter(Boolean).map((each) => [each, each])) }, mapped);
  }

  function otherwiseControls(name) {
    const { strategy = "", value = null, question = "" } = own(resolutions, name) ?? {};
    const [choice, given] = [chosen(OTHERWISE, strategy), h("input", { required: true, value: asText(value) })];
    const asked = h("input", { maxlength: 500, value: question });
    const [slot, details] = [h("div.wide"), { default: field("Default", given), ask: field("Question", asked) }];
    choice.addEventListener("change", () => fill(slot, details[choice.value]));
    const read = (type) =>
      choice.value && {
        strategy: choice.value,
        value: choice.value === "default" ? fromText(given.value, type) : null,
        question: choice.value === "ask" ? asked.value : "",
      };
    return { elements: [field("If it is missing", choice), fill(slot, details[strategy])], read };
  }

  function add(spec) {
    const name = h("input", { ...NAME, value: spec.fieldName, readonly: fixed, autocapitalize: "off" });
    const type = Object.assign(chosen(TYPES, spec.type), { disabled: fixed });
    const required = h("input", { type: "checkbox", checked: spec.required, disabled: fixed });
    const about = h("input", { maxlength: 500, value: spec.description });
    const fallback = h("input", { value: asText(spec.default) });
    const source = sources && sourceControl(spec.fieldName);
    const otherwise = resolutions && otherwiseControls(spec.fieldName);
    const hasDefault = !fixed && (!otherwise || spec.default !== null);
    function remove() {
      rows.delete(element);
      element.remove();
      adder.focus();
    }
    const element = h(
      "div.field-row",
      { role: "group", "aria-label": spec.fieldName || "New field" },
      field("Field name", name),
      field("Type", type),
      h("div.row.flags", h("label.row", required, "Required"), !fixed && iconButton("trash", "Remove the field", { onclick: remove })),
      h("div.more", !fixed && field("Description", about), hasDefault && field("Default value", fallback), source && field("Comes from", source), otherwise?.elements),
    );
    rows.set(element, () => ({
      spec: { fieldName: name.value, type: type.value, required: required.checked, default: fromText(fallback.value, type.value), description: about.value },
      source: source?.value,
      resolution: otherwise?.read(type.value),
    }));
    list.append(element);
    return name;
  }

  function read() {
    const all = [...rows.values()].map((row) => row());
    const table = (key) => Object.fromEntries(all.filter((row) => row[key]).map((row) => [row.spec.fieldName, row[key]]));
    return { schema: all.map((row) => row.spec), mapping: table("source"), resolutions: table("resolution") };
  }

  const adder = button("Add a field", { icon: "plus", kind: "quiet", onclick: () => add(newField("")).focus() });
  schema.forEach(add);
  const element = h("fieldset.stack.tight", { hidden: fixed && !schema.length }, h("legend", legend), hint && h("small", hint), list, !fixed && h("div", adder));
  return { element, read };
}
