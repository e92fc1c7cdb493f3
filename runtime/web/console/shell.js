// What surrounds every page: the navigation, the theme switch, and the notice that the daemon is down.
import { api } from "./core/api.js";
import { connection } from "./core/connection.js";
import { fill, h } from "./core/dom.js";
import { session } from "./core/session.js";
import { waiting } from "./core/waiting.js";
import { routes } from "./routes.js";
import { button, iconButton, segments } from "./ui/controls.js";
import { icon } from "./ui/icons.js";

const THEMES = {
  system: { icon: "screen", label: "Follow the system's theme" },
  light: { icon: "sun", label: "Light theme" },
  dark: { icon: "moon", label: "Dark theme" },
};

export const offlineNotice = h("div.offline", { role: "status" });
connection.addEventListener("down", () =>
  offlineNotice.replaceChildren(h("span.spinner"), "The daemon cannot be reached. Reconnecting…"),
);
connection.addEventListener("up", () => offlineNotice.replaceChildren());

export const brand = () => h("span.brand", h("img", { src: "/assets/logo.svg", alt: "" }), "intentd");

export function shell(signal) {
  const links = routes
    .filter((route) => route.icon)
    .map((route) => h("a", { href: route.path }, icon(route.icon), route.title));
  links.find((link) => link.pathname === "/approvals").append(waitingCount(signal));
  const outlet = h("main", { tabindex: -1 });
  const menu = iconButton("menu", "Menu", { "aria-expanded": false, onclick: () => openMenu(menu.ariaExpanded !== "true") });
  const sidebar = h("div.sidebar", brand(), h("nav", { "aria-label": "Console" }, links), account());
  const element = h(
    "div.shell",
    button("Skip to the page", { class: "skip", onclick: () => outlet.focus() }),
    h("header.topbar", menu, brand()),
    sidebar,
    outlet,
  );

  function openMenu(open) {
    menu.ariaExpanded = open;
    sidebar.classList.toggle("open", open);
  }
  addEventListener("keydown", (event) => event.key === "Escape" && openMenu(false), { signal });

  function arrive(route) {
    openMenu(false);
    outlet.classList.toggle("full", Boolean(route.full));
    for (const link of links) link.ariaCurrent = `${route.path}/`.startsWith(`${link.pathname}/`) ? "page" : null;
  }
  return { element, outlet, arrive };
}

function waitingCount(signal) {
  const element = h("span.count");
  const show = () => fill(element, waiting.total > 0 && [waiting.total, h("span.unseen", " waiting")]);
  waiting.addEventListener("change", show, { signal });
  waiting.follow(signal);
  return element;
}

function account() {
  async function signOut() {
    await api.delete("/api/session");
    connection.dispatchEvent(new Event("signed-out"));
  }
  return h(
    "div.account",
    themeSwitch(),
    h(
      "div.row",
      h("span.avatar", { "aria-hidden": true }, [...session.name][0]),
      h("span.grow.clip", session.name),
      iconButton("exit", "Sign out", { onclick: signOut }),
    ),
  );
}

function themeSwitch() {
  const { dataset } = document.documentElement;
  return segments("Theme", THEMES, dataset.theme, (theme) => localStorage.setItem("theme", (dataset.theme = theme)));
}
