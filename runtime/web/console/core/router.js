// A page is a module whose default export takes `{params, query, signal, setTitle}` and gives, or promises, its
// content. `signal` is aborted on leaving: hand it to every request, poll and listener.
import { errorState, loadingState } from "../ui/states.js";
import { api, persistently } from "./api.js";
import { fill } from "./dom.js";

const HOME = "/chat";

export function navigate(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Keeps a page's state in the address without loading the page again. An empty value is removed. */
export function setQuery(values) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(values)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  history.replaceState(null, "", address);
}

function match(routes, pathname) {
  for (const route of routes) {
    const found = pathname.match(`^${route.path.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`);
    if (found) return { route, params: { ...found.groups } };
  }
  return null;
}

export function startRouter(routes, { outlet, arrive }, signedIn) {
  let visit;

  async function show() {
    const found = match(routes, location.pathname);
    if (!found) return navigate(HOME, { replace: true });
    const { route, params } = found;
    const isFirst = !visit;
    visit?.abort();
    visit = new AbortController();
    const signal = AbortSignal.any([visit.signal, signedIn]);
    const setTitle = (title) => signal.aborted || (document.title = `${title} · intentd`);
    setTitle(route.title);
    arrive(route);
    fill(outlet, loadingState());
    let content;
    try {
      const page = await moduleOf(route, signal);
      signal.throwIfAborted();
      const query = new URLSearchParams(location.search);
      content = await persistently(() => page.default({ params, query, signal, setTitle }), signal);
    } catch (error) {
      if (!signal.aborted && error.status === undefined) reportError(error);
      content = errorState(error, show);
    }
    if (signal.aborted) return;
    fill(outlet, content).scrollTo(0, 0);
    const wanted = matchMedia("(pointer: fine)").matches && outlet.querySelector("[autofocus]");
    (wanted || (isFirst ? null : outlet))?.focus({ preventScroll: true });
  }

  function follow(event) {
    const link = event.target.closest("a[href]");
    const isPlain = !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    if (!isPlain || link?.origin !== location.origin || link.target || !match(routes, link.pathname)) return;
    event.preventDefault();
    navigate(link.href);
  }

  addEventListener("popstate", show, { signal: signedIn });
  addEventListener("click", follow, { signal: signedIn });
  show();
}

/** A browser remembers that an import failed, so after an outage only loading everything again helps. */
async function moduleOf(route, signal) {
  try {
    return await import(`../pages/${route.module}`);
  } catch (error) {
    let attempts = 0;
    await persistently(() => (attempts++, api.get("/health")), signal);
    if (attempts === 1) throw error;
    location.reload();
    return new Promise(() => {});
  }
}
