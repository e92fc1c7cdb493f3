import { pager } from "./controls.js";
import { loaded } from "./states.js";

/** As `loaded`, for a `load({offset, limit})` whose answer has a `total`. Its `restart()` goes back to the first page. */
export function paged({ load, render, limit = 20, ...options }) {
  let offset = 0;
  function turn(to) {
    offset = to;
    return list.refresh();
  }
  const list = loaded({
    ...options,
    async load() {
      const asked = { offset, limit };
      return { ...(await load(asked)), ...asked };
    },
    render(page) {
      if (!page.offset || page.offset < page.total) return [render(page), pager(page, turn)];
      turn(Math.max(Math.ceil(page.total / limit) - 1, 0) * limit); // the page has emptied
      return null;
    },
  });
  return Object.assign(list, { restart: () => turn(0) });
}
