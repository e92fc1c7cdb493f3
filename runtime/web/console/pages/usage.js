import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { compact, money, number } from "../core/format.js";
import { session } from "../core/session.js";
import { barChart } from "../ui/chart.js";
import { segments, tabs } from "../ui/controls.js";
import { paged } from "../ui/paged.js";
import { emptyState, loaded } from "../ui/states.js";
import { card, pageHeader, stats, table } from "../ui/surfaces.js";

const PERIODS = { 7: "7 days", 30: "30 days", 90: "90 days", 365: "Year" };
const MEASURES = { dollars: "Cost", tokens: "Tokens", calls: "Calls" };
const FORMATS = { dollars: money, tokens: compact, calls: number };

const dayLabel = (day) => new Date(day).toLocaleDateString(undefined, { day: "numeric", month: "short", timeZone: "UTC" });

function sums(rows) {
  const sum = (name) => rows.reduce((total, row) => total + row[name], 0);
  return { dollars: sum("dollars"), calls: sum("calls"), input: sum("input"), output: sum("output") };
}

function overTime(days, first) {
  const place = h("div");
  const draw = (measure) =>
    fill(place, barChart(`${MEASURES[measure]} by day`, days.map((each) => ({ label: dayLabel(each.day), value: each[measure] })), FORMATS[measure]));
  draw(first);
  return card({ title: "By day", actions: segments("Measure", MEASURES, first, draw) }, place);
}

function breakdown(rows, by, signal) {
  const groups = [...Map.groupBy(rows, (row) => row[by])].map(([name, own]) => ({ name, ...sums(own) }));
  groups.sort((a, b) => b.dollars - a.dollars || b.input - a.input);
  const figure = (label, name, format = number) => ({ label, numeric: true, cell: (group) => format(group[name]) });
  const columns = [
    { label: "Name", cell: ({ name }) => h("span.title", name) },
    figure("Calls", "calls"),
    figure("Tokens in", "input"),
    figure("Tokens out", "output"),
    figure("Cost", "dollars", money),
  ];
  return paged({
    load: ({ offset, limit }) => ({ shown: groups.slice(offset, offset + limit), total: groups.length }),
    render: ({ shown }) => table(`Usage by ${by}`, columns, shown),
    signal,
  });
}

export default function ({ signal }) {
  let period = "30";
  function render([{ rows }, { days }]) {
    if (!rows.length) return emptyState("chart", "No model calls in this period", "Commands, timers and most reminders need none, and cost nothing.");
    const { dollars, calls, input, output } = sums(rows);
    const panels = ["role", "model", ...(session.isOwner ? ["user"] : [])].map((by) => ({ id: by, label: `By ${by}`, render: () => breakdown(rows, by, signal) }));
    return [
      stats({ Cost: money(dollars), "Model calls": number(calls), "Tokens in": compact(input), "Tokens out": compact(output) }),
      overTime(days, dollars ? "dollars" : "tokens"),
      tabs("Breakdown", panels),
    ];
  }
  const load = () => Promise.all(["/api/usage", "/api/usage/days"].map((address) => api.get(address, { query: { days: period }, signal })));
  const report = loaded({ load, render, signal });
  function choose(days) {
    period = days;
    report.refresh();
  }
  const whose = session.isOwner ? "everyone's" : "your";
  return [pageHeader("Usage", `What ${whose} model calls have cost. A model with no known price counts as free.`, segments("Period", PERIODS, period, choose)), report];
}
