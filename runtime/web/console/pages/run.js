import { api, path } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { dateTime, duration, money, number } from "../core/format.js";
import { runGraph } from "../runs/graph.js";
import { ENDED } from "../runs/level.js";
import { button } from "../ui/controls.js";
import { confirmed } from "../ui/overlays.js";
import { questionList } from "../ui/questions.js";
import { pageHeader, stats, statusBadge } from "../ui/surfaces.js";

export default async function ({ params: { id }, signal, setTitle }) {
  const [header, figures] = [h("div"), h("div")];
  const toReport = button("Report", { icon: "checklist", href: `/procedures/runs/${id}`, hidden: true });
  let status;

  async function change(action) {
    await api.post(path`/api/runs/${id}/${action}`);
    graph.refresh();
  }
  async function cancel() {
    const text = "Its running tasks are interrupted, and no more are started. What is already done stays done.";
    if (await confirmed("Cancel this run?", text, "Cancel the run")) await change("cancel");
  }
  function show({ run, now, dollars, tokens }) {
    const took = duration((run.ended ?? now) - run.began);
    fill(figures, stats({ Status: statusBadge(run.status), Duration: took, Cost: money(dollars), Tokens: number(tokens) }));
    if (run.status === status) return;
    status = run.status;
    setTitle(run.name);
    fill(
      header,
      pageHeader(
        run.name,
        [h("a", { href: "/runs" }, "Runs"), ` / ${run.id} · started ${dateTime(run.began)}`],
        toReport,
        !ENDED.includes(status) && button("Cancel run", { icon: "stop", kind: "danger", onclick: cancel }),
        ["failed", "cancelled"].includes(status) && button("Retry", { icon: "retry", kind: "primary", onclick: () => change("retry") }),
      ),
    );
  }

  show(await api.get(path`/api/runs/${id}/states`, { signal }));
  // Only a procedure's run has a report.
  api.get(path`/api/procedures/runs/${id}`, { signal }).then(() => (toReport.hidden = false), () => {});
  const graph = runGraph({ run: id, signal, onchange: show });
  graph.style.setProperty("--graph-height", "max(28rem, 100dvh - 21rem)");
  const questions = questionList({ load: (query) => api.get(path`/api/runs/${id}/questions`, { query, signal }), signal });
  return [header, figures, questions, graph];
}
