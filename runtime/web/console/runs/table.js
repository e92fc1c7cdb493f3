import { h } from "../core/dom.js";
import { ago, duration } from "../core/format.js";
import { statusBadge, table } from "../ui/surfaces.js";

export function runsTable(runs, addressOf = (id) => `/runs/${id}`, badgeOf = statusBadge) {
  const columns = [
    { label: "Run", cell: (run) => [h("a.title", { href: addressOf(run.id) }, run.name), h("small.line", run.id)] },
    { label: "Status", cell: (run) => badgeOf(run.status) },
    { label: "Started", cell: (run) => ago(run.began) },
    { label: "Took", numeric: true, cell: (run) => run.ended && duration(run.ended - run.began) },
  ];
  return table("Runs", columns, runs);
}
