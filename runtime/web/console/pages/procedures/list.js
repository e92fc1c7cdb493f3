// The user's procedures and their runs.
import { api, path } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { ago, count } from "../../core/format.js";
import { setQuery } from "../../core/router.js";
import { ENDED } from "../../runs/level.js";
import { runsTable } from "../../runs/table.js";
import { button, iconButton, tabs } from "../../ui/controls.js";
import { icon } from "../../ui/icons.js";
import { confirmed } from "../../ui/overlays.js";
import { paged } from "../../ui/paged.js";
import { emptyState, loaded } from "../../ui/states.js";
import { pageHeader, table } from "../../ui/surfaces.js";
import { reportAddress, start, verdictBadge } from "./common.js";
import { rememberedElements } from "./elements.js";
import { writingBox } from "./writing.js";

const POLL_MS = 2000;

function procedureList(signal) {
  async function remove({ id, name }) {
    const text = `“${name}” is deleted, with its recording. The reports of its runs stay.`;
    if (await confirmed("Delete this procedure?", text, "Delete")) await api.delete(path`/api/procedures/${id}`).finally(list.refresh);
  }
  function actions(procedure) {
    const { id, name } = procedure;
    return h(
      "div.row.actions",
      button("Run again", { icon: "play", title: "From its recording, where that still fits", "data-key": id, onclick: () => start({ name }) }),
      button("Run afresh", { title: "With the model for every step", "data-key": `${id} afresh`, onclick: () => start({ name, fresh: true }) }),
      iconButton("trash", "Delete", { "data-key": `${id} delete`, onclick: () => remove(procedure) }),
    );
  }
  const title = ({ name, run, status }) => (status ? h("a.title", { href: reportAddress(run) }, name) : h("span.title", name));
  const columns = [
    { label: "Procedure", cell: (each) => [title(each), h("small.line", count(each.steps, "step"))] },
    { label: "Last result", cell: ({ status }) => status && verdictBadge(status) },
    { label: "Last run", cell: ({ at }) => ago(at) },
    { label: "Actions", numeric: true, cell: actions },
  ];
  const none = "Write the steps below in plain words, each with what should follow. Once a procedure has passed, it runs again from its recording.";
  const list = paged({
    load: (query) => api.get("/api/procedures", { query, signal }),
    render: ({ procedures }) => (procedures.length ? table("Procedures", columns, procedures) : emptyState("checklist", "No procedures yet", none)),
    every: POLL_MS,
    signal,
  });
  return list;
}

function runList(signal) {
  const none = () => emptyState("graph", "No runs yet", "Each run of a procedure leaves a report here, with a screenshot of every step in a browser.");
  return paged({
    load: (query) => api.get("/api/procedures/runs", { query, signal }),
    render: ({ runs }) => (runs.length ? runsTable(runs, reportAddress, verdictBadge) : none()),
    every: POLL_MS,
    signal,
  });
}

/** A question in chat sends the user to this page, so its run must be in plain sight. */
function unfinishedRuns(signal) {
  const link = ({ id, name, status, began }) =>
    h("a.card.row", { href: reportAddress(id) }, h("div.grow", h("h3.clip", name), h("small", "Started ", ago(began))), verdictBadge(status), icon("right"));
  const element = loaded({
    load: async () => (await api.get("/api/procedures/runs", { query: { limit: 100 }, signal })).runs.filter(({ status }) => !ENDED.includes(status)),
    render: (runs) => runs.length > 0 && h("section.grid", { "aria-label": "Unfinished runs" }, runs.map(link)),
    every: POLL_MS,
    signal,
  });
  element.replaceChildren(); // there are usually none, so no room is taken while loading
  element.classList.add("optional");
  return element;
}

export default function ({ query, signal }) {
  let visit;
  /** Ends the polling of the tab before. */
  function whileShown() {
    visit?.abort();
    visit = new AbortController();
    return AbortSignal.any([signal, visit.signal]);
  }
  const panels = [
    { id: "procedures", label: "Procedures", render: () => h("div.stack.procedures", procedureList(whileShown()), writingBox()) },
    { id: "runs", label: "Runs", render: () => runList(whileShown()) },
    { id: "elements", label: "Remembered elements", render: () => rememberedElements(whileShown()) },
  ];
  return [
    pageHeader("Procedures", "Fixed steps, done in order and checked one by one."),
    unfinishedRuns(signal),
    tabs("Procedures", panels, { selected: query.get("tab"), onselect: (tab) => setQuery({ tab }) }),
  ];
}
