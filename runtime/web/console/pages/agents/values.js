// The values of fields, as people read and type them.
import { h } from "../../core/dom.js";
import { select } from "../../ui/controls.js";

export const TYPES = {
  string: "text", number: "number", integer: "whole number", boolean: "yes or no", date: "date", array: "list", object: "object", any: "any",
};
const PARSED_AS = { number: "number", integer: "number", boolean: "boolean", array: "object", object: "object" };

export const asText = (value, indent) => (typeof value === "string" ? value : value === null ? "" : JSON.stringify(value, null, indent));

/** Null for a blank. What is not JSON of the type stays text, which the daemon converts or refuses. */
export function fromText(text, type) {
  if (!text.trim()) return null;
  try {
    const value = JSON.parse(text);
    const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
    return !isRounded && (type === "any" || typeof value === PARSED_AS[type]) ? value : text;
  } catch {
    return text;
  }
}

export function controlFor({ type, required, default: fallback }) {
  const attributes = { required: required && fallback === null, placeholder: asText(fallback) || { array: "One on each line", object: "{ }" }[type] };
  if (type === "boolean") return select({ "": "", true: "Yes", false: "No" }, attributes);
  if (type === "date") return h("input", { type, ...attributes });
  if (PARSED_AS[type] === "number") return h("input", { type: "number", step: type === "number" ? "any" : 1, ...attributes });
  return h("textarea.growing", { rows: 2, ...attributes });
}

/** A control for a JSON object, which keeps its form from being sent while it holds anything else. */
export function objectBox(value, rows) {
  function oninput({ target }) {
    try {
      const parsed = JSON.parse(target.value);
      target.setCustomValidity(parsed && typeof parsed === "object" && !Array.isArray(parsed) ? "" : "Write one JSON object, in braces.");
    } catch (error) {
      target.setCustomValidity(`This is not JSON. ${error.message}`);
    }
  }
  return h("textarea.json", { rows, spellcheck: "false", value: asText(value, 2), oninput });
}

export function valueList(values) {
  const entries = Object.entries(values ?? {});
  const entry = ([name, value]) => h("div", h("dt", name), h("dd.plain-text", asText(value, 2) || h("span.muted", "empty")));
  return entries.length ? h("dl.values", entries.map(entry)) : h("p.muted", "None");
}
