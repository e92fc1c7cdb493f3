// A `tone` is "good", "bad", "warn", "info" or "plain".
import { h } from "../core/dom.js";
import { icon } from "./icons.js";

const TONES = { succeeded: "good", failed: "bad", running: "info", queued: "info", waiting: "warn", uncertain: "warn" };

export const toneOf = (status) => TONES[status] ?? "plain";
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

/** For the status of a run or a task. */
export const statusBadge = (status, text = status) => h(`span.badge.status.${toneOf(status)}`, { "data-status": status }, text);

/** Text in which what stands between backticks is code. Nothing else of it is changed. */
export const withCode = (text) => text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));

export const notice = (tone, ...content) =>
  h(`div.notice.${tone}`, { role: tone === "bad" ? "alert" : null }, icon(tone === "good" ? "check" : "alert"), h("div.grow", content));

/** For an `ApiError`. */
export const refusalOf = ({ faults, message }) => notice("bad", faults.length > 1 ? h("ul", faults.map((each) => h("li", each))) : (faults[0] ?? message));

export const pageHeader = (title, subtitle, ...actions) =>
  h("header.page-header", h("div.grow", h("h1", title), subtitle && h("div.muted", subtitle)), h("div.row.wrap", actions));

export const card = ({ title, actions }, ...content) =>
  h("section.card.stack", title && h("header.row.wrap", h("h2.grow", title), actions), content);

/** A row of figures, from an object that maps labels to values. */
export const stats = (values) =>
  h("dl.stats", Object.entries(values).map(([label, value]) => h("div", h("dt", label), h("dd", value))));

/** `columns` is a list of `{label, cell(row), numeric}`. On a phone each row becomes a block. */
export function table(label, columns, rows) {
  const align = (column) => (column.numeric ? "numeric" : null);
  const cell = (column, row) => h("td", { class: align(column), "data-label": column.label }, h("div", column.cell(row)));
  return h(
    "table.table",
    { "aria-label": label },
    h("thead", h("tr", columns.map((column) => h("th", { scope: "col", class: align(column) }, column.label)))),
    h("tbody", rows.map((row) => h("tr", columns.map((column) => cell(column, row))))),
  );
}

/** Any value: text as it is, and the rest as JSON. */
export const valueBlock = (value) => h("pre", { tabindex: 0 }, typeof value === "string" ? value : JSON.stringify(value, null, 2));
