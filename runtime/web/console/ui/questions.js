import { fill, h } from "../core/dom.js";
import { ago } from "../core/format.js";
import { waiting } from "../core/waiting.js";
import { button, form } from "./controls.js";
import { paged } from "./paged.js";
import { prose } from "./prose.js";
import { badge, withCode } from "./surfaces.js";

const KINDS = { approval: ["Approval", "warn"], uncertain: ["Outcome unknown", "bad"], question: ["Question", "info"] };
const VERDICTS = { yes: "Approve", no: "Decline" };

export function choiceButtons({ kind, choices }, answer) {
  const isApproval = kind === "approval";
  const choose = (choice) =>
    button(isApproval ? VERDICTS[choice] : choice, { kind: isApproval && choice === "yes" && "primary", onclick: () => answer(choice) });
  return h("div.row.wrap", { role: "group", "aria-label": "Answers" }, choices.map(choose));
}

export function answerForm(answer, label = "Your answer") {
  const input = h("input.grow", { "aria-label": label, placeholder: label, required: true });
  return form({ class: "row", onsubmit: () => answer(input.value) }, input, button("Answer", { kind: "primary", type: "submit" }));
}

export const answerControls = (question, answer) => (question.choices.length ? choiceButtons(question, answer) : answerForm(answer));

/** The text is not read as Markdown, which could hide a part of what is being approved. */
function questionCard(question, controls, answer) {
  const { kind, text, asked, expires, channel, requester, run, task, answerable } = question;
  return h(
    "article.card.stack",
    { "aria-label": KINDS[kind][0] },
    h(
      "header.row.wrap",
      badge(...KINDS[kind]),
      h("small", "Asked ", ago(asked), channel && ` on ${channel}`, expires && [", expires ", ago(expires)]),
      run && h("a", { href: `/runs/${run}` }, `Run ${run}`, task && `, task ${task}`),
    ),
    requester && h("p.muted.plain-text", withCode(`For ${requester}`)),
    h("p.plain-text", withCode(text)),
    answerable ? controls(question, answer) : h("p.muted", "Someone else has to answer this."),
  );
}

/**
 * Waiting questions to be answered, and the reply to the last answer. `load({offset, limit})` gives a page of them,
 * and `controls(question, answer)` the means to answer one.
 */
export function questionList({ load, controls = answerControls, empty, signal }) {
  const reply = h("div.reply", { role: "status" });
  let cards = new Map();

  async function answer(question, text) {
    fill(reply, prose(await waiting.answer(question.id, text)));
    await list.refresh();
  }
  function render({ questions, total }) {
    // A card is kept, with whatever has been typed into it.
    const key = ({ id, asked }) => `${id} ${asked}`;
    cards = new Map(questions.map((each) => [key(each), cards.get(key(each)) ?? questionCard(each, controls, (text) => answer(each, text))]));
    return total ? [...cards.values()] : empty;
  }
  const list = paged({ load, render, signal, every: 2000 });
  return h("div.stack.questions", reply, list);
}
