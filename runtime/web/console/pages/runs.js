import { api } from "../core/api.js";
import { setQuery } from "../core/router.js";
import { runsTable } from "../runs/table.js";
import { button, segments } from "../ui/controls.js";
import { paged } from "../ui/paged.js";
import { emptyState } from "../ui/states.js";
import { pageHeader } from "../ui/surfaces.js";

const FILTERS = { "": "All", active: "Unfinished", ended: "Ended" };

export default function ({ query, signal }) {
  let status = Object.hasOwn(FILTERS, query.get("status")) ? query.get("status") : "";
  const empty = () =>
    status
      ? emptyState("graph", `No ${FILTERS[status].toLowerCase()} runs`, "Choose All to see the others.")
      : emptyState("graph", "No runs yet", "Ask for something that takes several steps, or run an agent.", button("Go to chat", { href: "/chat" }));
  const list = paged({
    load: (page) => api.get("/api/runs", { query: { ...page, status }, signal }),
    render: ({ runs }) => (runs.length ? runsTable(runs) : empty()),
    every: 2000,
    signal,
  });
  function filter(chosen) {
    setQuery({ status: (status = chosen) });
    list.restart();
  }
  return [pageHeader("Runs", "Workflows and agents at work, and those that have ended.", segments("Show", FILTERS, status, filter)), list];
}
