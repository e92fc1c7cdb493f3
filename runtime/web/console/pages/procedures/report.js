// A procedure's run, step by step, as it goes on.
import { api, path, poll } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { dateTime, duration, number } from "../../core/format.js";
import { session } from "../../core/session.js";
import { ENDED } from "../../runs/level.js";
import { button } from "../../ui/controls.js";
import { confirmed } from "../../ui/overlays.js";
import { answerControls, questionList } from "../../ui/questions.js";
import { errorState, slot } from "../../ui/states.js";
import { notice, pageHeader, stats } from "../../ui/surfaces.js";
import { start, verdictBadge } from "./common.js";
import { pointer } from "./pointer.js";
import { stepCard } from "./step.js";

const POLL_MS = 1000;
const STEERING = { pause: ["Pause", "pause"], resume: ["Resume", "play"] };

export default async function ({ params: { id }, signal, setTitle }) {
  const address = path`/api/procedures/runs/${id}`;
  const load = () => api.get(address, { signal });
  const first = await load();
  let asked = 0;

  async function change(action) {
    await api.post(path`/api/runs/${id}/${action}`).finally(refresh);
  }
  async function stop() {
    const text = "The step in progress is interrupted, and no more are started. What is already done stays done.";
    if (await confirmed("Stop this run?", text, "Stop the run")) await change("cancel");
  }
  const download = (label, kind) => button(label, { icon: "download", href: `${address}/report.${kind}`, download: true });
  const actions = slot("div.row.wrap", ({ isOver, steering }) => [
    steering && button(STEERING[steering][0], { icon: STEERING[steering][1], "data-key": "steer", onclick: () => change(steering) }),
    !isOver && button("Stop", { icon: "stop", kind: "danger", onclick: stop }),
    isOver && [download("JUnit XML", "xml"), download("HTML", "html")],
    button("Graph", { icon: "graph", href: `/runs/${id}` }),
    isOver && first.user === session.user && button("Run again", { icon: "play", kind: "primary", onclick: () => start({ name: first.name }) }),
  ]);
  const notices = slot("div.stack.optional", ({ error, steering }) => [
    error && notice("bad", error),
    steering === "resume" && notice("warn", "Paused. What has begun is finished, and the rest waits."),
  ]);
  const [figures, steps] = [h("div"), first.steps.map((step) => stepCard(id, step))];

  /** Gives whether there is more to come. A stopped run's step takes a moment to end. */
  function show(report) {
    const { status, began, ended, error, steering } = report;
    const isOver = ENDED.includes(status);
    const passed = report.steps.filter((step) => step.status === "succeeded").length;
    actions.show({ isOver, steering });
    notices.show({ error, steering });
    fill(
      figures,
      stats({
        Status: verdictBadge(status),
        Passed: `${passed} of ${steps.length}`,
        Duration: duration((ended ?? Date.now()) - began),
        "Model calls": number(report.model_calls),
      }),
    );
    report.steps.forEach((step, index) => steps[index].show(step));
    return !isOver || report.steps.some((step) => step.status === "running");
  }
  async function refresh() {
    const mine = ++asked;
    const report = await load();
    return mine !== asked || show(report);
  }
  /** The report is read after the questions, so that it knows of each. */
  async function loadQuestions(query) {
    const page = await api.get(path`/api/runs/${id}/questions`, { query, signal });
    const pointing = page.total ? (await load()).pointing : null;
    return { ...page, questions: page.questions.map((each) => (each.id === pointing?.question ? { ...each, pointing } : each)) };
  }
  const controls = (question, answer) => (question.pointing ? pointer(id, question.pointing, answer) : answerControls(question, answer));

  setTitle(first.name);
  if (show(first)) poll(refresh, POLL_MS, signal).catch((error) => fill(notices, errorState(error)));
  return [
    pageHeader(first.name, [h("a", { href: "/procedures" }, "Procedures"), ` / ${id} · started ${dateTime(first.began)}`], actions),
    figures,
    notices,
    questionList({ load: loadQuestions, controls, signal }),
    h("section.stack.steps", { "aria-label": "Steps" }, steps),
  ];
}
