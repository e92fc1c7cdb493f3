// One step of a report. Its parts are drawn apart, so that what the user has opened stays open.
import { h } from "../../core/dom.js";
import { count, duration } from "../../core/format.js";
import { icon } from "../../ui/icons.js";
import { dialog } from "../../ui/overlays.js";
import { slot } from "../../ui/states.js";
import { badge, notice } from "../../ui/surfaces.js";
import { screenshotAddress, verdictBadge } from "./common.js";
import { zoomable } from "./zoom.js";

const PHASES = { action: "Action", verification: "Verification" };
const DOERS = { model: "the model", recording: "its recording", both: "its recording and the model" };
const SHOWN_CHARACTERS = 600;

const pairs = (values) => Object.entries(values).map(([name, value]) => `${name} = ${value}`).join(", ");

function excerpt(value) {
  const text = typeof value === "string" ? value : JSON.stringify(value ?? null);
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}

const toolCall = ({ intent, arguments: given, output, error }) =>
  h("li", h("strong", intent), ` ${excerpt(given)}`, h(`span.line.${error ? "bad" : "plain"}`, error ? `failed: ${error}` : `→ ${excerpt(output)}`));

function attempt({ phase, by, passed, confidence, note, kept, tools }) {
  const facts = `${PHASES[phase]} by ${DOERS[by]} · ${Math.round(confidence * 100)}% sure${tools.length ? ` · ${count(tools.length, "tool call")}` : ""}`;
  const outcome = h(`span.outcome-mark.${passed ? "good" : "bad"}`, { role: "img", "aria-label": passed ? "Passed" : "Failed" }, icon(passed ? "check" : "close"));
  return h(
    "details.attempt",
    h("summary", outcome, h("span.grow", h("small.line", facts), h("span.plain-text", note, pairs(kept) && ` Kept ${pairs(kept)}.`)), icon("down")),
    tools.length ? h("ol.tool-calls", { "aria-label": "Tool calls" }, tools.map(toolCall)) : h("p.tool-calls", "No tool was used."),
  );
}

function screenshotButton(src, title) {
  const alt = `The page after ${title.toLowerCase()}`;
  const onclick = () => dialog(alt, zoomable(h("img", { src, alt }))).classList.add("wide");
  return h("button.screenshot", { type: "button", title: "Enlarge", onclick }, h("img", { src, alt, loading: "lazy" }));
}

/** Its `show(step)` brings it up to date. */
export function stepCard(run, { title, action, data, expect }) {
  const head = slot("header.row.wrap", ({ status, seconds, by }) => [
    h("h2", title),
    verdictBadge(status),
    by && badge(`by ${DOERS[by]}`),
    seconds !== null && h("small", duration(seconds * 1000)),
  ]);
  const written = Object.entries({ Action: action, Data: pairs(data), Expected: expect }).filter(([, text]) => text);
  const words = h("dl.step-words", written.map(([label, text]) => [h("dt", label), h("dd.plain-text", text)]));
  const trouble = slot("div.optional", (error) => error && notice("bad", error));
  const attempts = h("div.optional");
  const picture = slot("div.optional.step-picture", (id) => id && screenshotButton(screenshotAddress(run, id), title));
  const element = h("article.card.report-step", { "aria-label": title }, h("div.stack.tight", head, words, trouble, attempts), picture);

  element.show = ({ status, seconds, error, screenshot, results }) => {
    const doers = new Set(results.map(({ by }) => by));
    element.dataset.status = status;
    head.show({ status, seconds, by: doers.size > 1 ? "both" : [...doers][0] });
    trouble.show(error);
    picture.show(screenshot);
    attempts.append(...results.slice(attempts.children.length).map(attempt));
  };
  return element;
}
