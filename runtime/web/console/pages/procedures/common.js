// What the list and the report share.
import { api, path } from "../../core/api.js";
import { useStyles } from "../../core/dom.js";
import { navigate } from "../../core/router.js";
import { statusBadge } from "../../ui/surfaces.js";

await useStyles(import.meta.resolve("./procedures.css"));

const VERDICTS = { succeeded: "passed", skipped: "not run", pending: "not run" };

/** For the status of a run or a step. */
export const verdictBadge = (status) => statusBadge(status, VERDICTS[status]);

export const reportAddress = (run) => path`/procedures/runs/${run}`;
export const screenshotAddress = (run, screenshot) => path`/api/procedures/runs/${run}/screenshots/${screenshot}`;

/** Starts `{procedure}`, or `{name, fresh}` again, and goes to its report. */
export async function start(what) {
  const { id } = await api.post("/api/procedures/runs", what);
  navigate(reportAddress(id));
}
