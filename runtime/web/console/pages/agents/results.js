// What a run of an agent did, step by step.
import { h } from "../../core/dom.js";
import { duration } from "../../core/format.js";
import { notice, statusBadge } from "../../ui/surfaces.js";
import { valueList } from "./values.js";

const part = (label, values) => h("section", { "aria-label": label }, h("h4", label), valueList(values));

const stepResult = ({ name, status, input, output, latencyMs, error }, index) =>
  h(
    "li.step-result",
    h("div.row", h("h3.grow", `${index + 1}. ${name}`), latencyMs !== null && h("small", duration(latencyMs)), statusBadge(status)),
    error && notice("bad", error),
    (input || output) && h("div.in-and-out", input && part("Input", input), output && part("Output", output)),
  );

export const outcome = ({ status, output, error }) =>
  status === "succeeded" ? h("section.outcome", { "aria-label": "Result" }, h("h3", "Result"), valueList(output)) : error && notice("bad", error);

export const stepResults = ({ steps }) => h("ol.step-results", { "aria-label": "Each step's result" }, steps.map(stepResult));
