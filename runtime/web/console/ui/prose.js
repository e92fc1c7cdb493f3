// The daemon's Markdown. The daemon parses it, and only the kinds of node named here can come of it.
import { api, persistently } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { icon } from "./icons.js";

const TAGS = {
  paragraph: "p", heading: "h3", blockquote: "blockquote", bullet_list: "ul", list_item: "li", hr: "hr",
  thead: "thead", tbody: "tbody", tr: "tr", th: "th", td: "td",
  strong: "strong", em: "em", s: "s", code_inline: "code", fence: "pre",
};
const LONGEST = 100_000;
const BATCH = { texts: 200, characters: 150_000 };
const waiting = [];

/** An element that shows the text as it is at once, and with its structure a moment later. */
export function prose(text) {
  const element = h("div.prose", h("p", text));
  if (text.length <= LONGEST && waiting.push({ text, element }) === 1) queueMicrotask(parseWaiting);
  return element;
}

function parseWaiting() {
  while (waiting.length) {
    let size = 0;
    const end = waiting.findIndex((each, index) => (size += each.text.length) > BATCH.characters || index === BATCH.texts);
    const batch = waiting.splice(0, end < 0 ? waiting.length : end);
    persistently(() => api.post("/api/prose", { texts: batch.map((each) => each.text) })).then(
      ({ trees }) => batch.forEach(({ element }, index) => fill(element, trees[index].map(drawn))),
      () => {}, // the plain text is already there
    );
  }
}

function drawn(node) {
  if (typeof node === "string") return node;
  const children = node.children.map(drawn);
  switch (node.kind) {
    case "receipt":
      return h("div.receipt", { role: "note", "aria-label": "Receipt" }, icon("check"), h("div.grow", children));
    case "ordered_list":
      return h("ol", { start: node.start }, children);
    case "table":
      return h("div.scroll", { tabindex: 0 }, h("table", children));
    case "link":
      return link(node.address, children);
    default:
      return h(TAGS[node.kind] ?? "span", children);
  }
}

/** Only the address itself can be clicked, so a link cannot pretend to lead elsewhere. */
function link(address, label) {
  const anchor = h("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, address);
  return label.length && label.join("") !== address ? [label, " (", anchor, ")"] : anchor;
}
