// A run, live: its graph or timeline, one level at a time, beside the values of the chosen task.
import { poll } from "../core/api.js";
import { fill, h, useStyles } from "../core/dom.js";
import { number } from "../core/format.js";
import { button, searchBox, segments } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { toast } from "../ui/overlays.js";
import { emptyState, errorState, loadingState } from "../ui/states.js";
import { badge, toneOf } from "../ui/surfaces.js";
import { canvasView } from "./canvas.js";
import { inspector } from "./inspector.js";
import { Level } from "./level.js";
import { timelineView } from "./timeline.js";

await useStyles(import.meta.resolve("./graph.css"));

const POLL_MS = 600;

/**
 * An element that follows the run with that id until it ends or the signal aborts. `--graph-height` sets its height.
 * `onchange` gets each `{run, now, dollars, tokens}`. Call the element's `refresh()` after retrying the run.
 */
export function runGraph({ run, signal, onchange }) {
  const root = new Level(run, signal);
  const actions = { onselect: select, onopen: open };
  const views = { graph: canvasView(actions), timeline: timelineView(actions) };
  const details = inspector({ run, signal, ...actions });
  let [level, view] = [root, views.graph];
  let following;

  const trail = h("nav.trail", { "aria-label": "Levels" });
  const tally = h("div.row.wrap.tally");
  const matches = h("small", { role: "status" });
  const search = searchBox("Find a task", () => find(-1), { onkeydown: ({ key }) => key === "Enter" && find(level.selected) });
  const toFailure = button("Next failure", { icon: "alert", kind: "danger", onclick: nextFailure });
  const switches = segments("View", { graph: "Graph", timeline: "Timeline" }, "graph", (name) => show(level, views[name]));
  const stage = h("div.stage", { onkeydown });
  const parts = [
    h("div.row.wrap.tools", switches, search, matches, h("span.grow"), toFailure),
    h("div.panes", h("div.drawing", h("div.row.wrap.place", trail, tally), stage), details.element),
  ];
  const element = h("section.run-graph", { "aria-label": "Run graph" }, loadingState());

  function update() {
    const groups = Object.entries(Object.groupBy(level.nodes, (node) => node.status));
    fill(tally, groups.map(([status, nodes]) => badge(`${number(nodes.length)} ${status}`, toneOf(status))));
    toFailure.hidden = ![root, level].some((each) => each.nodes.some((node) => node.hasError));
    element.dataset.status = level.latest.run.status;
    view.update(level);
    details.update(level);
  }

  function show(nextLevel, nextView = view) {
    const hadFocus = element.contains(document.activeElement);
    [level, view] = [nextLevel, nextView];
    const steps = [];
    for (let each = level; each; each = each.parent) steps.unshift(each);
    const name = (each) => each.holder?.name ?? "All tasks";
    const back = (each) => [button(name(each), { kind: "quiet", onclick: () => goTo(each) }), icon("right")];
    fill(trail, steps.slice(0, -1).map(back), h("strong.clip", name(level)));
    const content = level.nodes.length ? view.element : emptyState("layers", "Nothing in here", "Its list was empty.");
    if (stage.firstChild !== content) fill(stage, content);
    fill(matches);
    update();
    view.reveal();
    if (hadFocus && !element.contains(document.activeElement)) stage.querySelector("[role=listbox]")?.focus();
  }

  /** The levels above have not been looked at meanwhile. */
  async function goTo(other) {
    await other.update();
    show(other);
    onchange?.(other.latest);
  }

  function select(index) {
    level.selected = index;
    update();
    view.reveal();
  }

  async function open(index) {
    select(index);
    await level.inside(index).then(show, failed);
  }

  function find(after) {
    const words = search.querySelector("input").value.toLowerCase().split(/\s+/).filter(Boolean);
    const fits = ({ name, id, about, status }) => words.every((word) => `${name} ${id} ${about} ${status}`.toLowerCase().includes(word));
    const found = words.length ? [...level.nodes.keys()].filter((index) => fits(level.nodes[index])) : [];
    const place = Math.max(found.findIndex((index) => index > after), 0);
    fill(matches, found.length ? `${number(place + 1)} of ${number(found.length)}` : words.length > 0 && "No match here");
    if (found.length) select(found[place]);
  }

  async function nextFailure() {
    await root.update();
    await goTo((await level.nextFailure()) ?? (await root.nextFailure(-1)) ?? level);
  }

  function onkeydown({ key, target }) {
    if (target.role !== "listbox") return;
    if (key === "Enter" && level.nodes[level.selected]?.size) open(level.selected);
    if (key === "Backspace" && level.parent) goTo(level.parent).catch(failed);
    if (key === "Escape") select(-1);
  }

  const failed = (error) => signal.aborted || toast(error.message, "bad");

  async function look() {
    await (root.latest ? Promise.all([level.update(), level.parent?.update()]) : root.load());
    if (element.contains(stage)) update();
    else {
      fill(element, parts);
      show(level);
    }
    onchange?.(level.latest);
    return !level.isOver;
  }

  element.refresh = () => {
    following?.abort();
    following = new AbortController();
    poll(look, POLL_MS, AbortSignal.any([signal, following.signal])).catch((error) => {
      if (error.status === undefined) reportError(error);
      fill(element, errorState(error, element.refresh));
    });
  };
  element.refresh();
  return element;
}
