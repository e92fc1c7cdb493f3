// All of the console's elements are made here, and a string only ever becomes a text node.

const PROPERTIES = new Set(["value", "checked", "selected"]);

/**
 * `h("a.card.wide", {href, onclick}, "text", child, [more])`. The attributes may be left out. A child or an
 * attribute that is null, undefined or false is skipped, but `aria-*` attributes keep their false.
 */
export const h = (name, ...rest) => build("http://www.w3.org/1999/xhtml", name, rest);

/** As `h`, for the elements of a drawing. */
export const svg = (name, ...rest) => build("http://www.w3.org/2000/svg", name, rest);

/** Replaces an element's children, which are given as for `h`. */
export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

function build(namespace, name, rest) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElementNS(namespace, tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  fill(element, rest);
  for (const [key, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (PROPERTIES.has(key)) element[key] = value;
    else if (key === "style") for (const each of Object.entries(value)) element.style.setProperty(...each);
    else if (key.startsWith("aria-")) element.setAttribute(key, value);
    else if (value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return element;
}

/** An id that no other on the page, or in any other page, has. `crypto.randomUUID` would need HTTPS. */
export const uniqueId = () => `i${crypto.getRandomValues(new BigUint64Array(2)).join("")}`;

/** Resolves once the tab is in view. */
export async function inView() {
  if (document.hidden) await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
}

/** Loads a module's own styles: `await useStyles(import.meta.resolve("./page.css"))`. */
export const useStyles = (href) =>
  new Promise((onload, onerror) => document.head.append(h("link", { rel: "stylesheet", href, onload, onerror })));
