// What one task, or else the whole run, was given and what came of it.
import { api, path } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { button, iconButton } from "../ui/controls.js";
import { loaded } from "../ui/states.js";
import { notice, statusBadge, valueBlock } from "../ui/surfaces.js";
import { subtitle } from "./level.js";

function excerpt(label, value) {
  if (!value) return null;
  const shown = [...value.text].length;
  const cut = value.characters > shown && h("small", `The first ${number(shown)} of ${number(value.characters)} characters.`);
  return h("section.stack.tight", { "aria-label": label }, h("h3", label), valueBlock(value.text), cut);
}

function values({ input, output, error, failures }) {
  return [
    error && notice("bad", error),
    failures > 0 && h("p.muted", `${count(failures, "earlier attempt")} failed.`),
    excerpt("Input", input),
    excerpt("Output", output),
    !(input || output || error) && h("p.muted", "There is no input or output to show."),
  ];
}

export function inspector({ run, signal, onselect, onopen }) {
  const element = h("aside.inspector.stack", { "aria-label": "Details" });
  let shown;
  function update(level) {
    const node = level.nodes[level.selected] ?? level.holder;
    const isSelected = level.selected >= 0;
    const subject = node ?? level.latest.run;
    const failed = node ? [] : level.nodes.filter((each) => each.status === "failed");
    const key = JSON.stringify([failed.length, node?.id, isSelected, subject.status, subject.ended, node?.size, node || level.isOver]);
    if (key === shown) return;
    shown = key;
    const load = () => api.get(path`/api/runs/${run}/values`, { query: { node: node?.id }, signal });
    fill(
      element,
      h(
        "header.stack.tight",
        h("div.row", h("h2.grow", node ? node.name : "The whole run"), isSelected && iconButton("close", "Close the task", { onclick: () => onselect(-1) })),
        node && h("div.row.wrap", statusBadge(node.status), node.ended && h("small", level.elapsed(node)), h("code.clip", node.id)),
        h("small", isSelected ? subtitle({ ...node, size: null }) : "Choose a task to see its own values."),
      ),
      failed.length > 0 && notice("bad", `“${failed[0].name}”${failed.length > 1 ? ` and ${count(failed.length - 1, "other task")}` : ""} failed.`),
      isSelected && node.size > 0 && button(`Open ${count(node.size, node.kind === "each" ? "item" : "task")}`, { icon: "layers", onclick: () => onopen(level.selected) }),
      loaded({ load, render: values, signal }),
    );
  }
  return { element, update };
}
