import { api } from "./core/api.js";
import { connection } from "./core/connection.js";
import { startRouter } from "./core/router.js";
import { session } from "./core/session.js";
import { routes } from "./routes.js";
import { offlineNotice, shell } from "./shell.js";
import { signedOut } from "./signed-out.js";
import { toast } from "./ui/overlays.js";
import { errorState, loadingState } from "./ui/states.js";

const show = (...nodes) => document.body.replaceChildren(offlineNotice, ...nodes);

/** The token of a sign-in link. It is taken out of the address, and so out of the history. */
function takeToken() {
  if (location.pathname !== "/sign-in") return "";
  const [token, query = location.search] = location.hash.slice(1).split("?");
  const next = URL.parse(new URLSearchParams(query).get("next") ?? "/", location.origin);
  history.replaceState(null, "", next?.origin === location.origin && next.pathname !== "/sign-in" ? next : "/");
  return token;
}

/** `refusal` says why a link did not work. The browser may be signed in all the same. */
async function start(token, refusal) {
  show(loadingState());
  try {
    Object.assign(session, await (token ? api.post("/api/session", { token }) : api.get("/api/session")));
  } catch (error) {
    if (error.status === 401) return token ? start("", error.message) : show(signedOut(refusal));
    if (!error.isOutage) return show(errorState(error, () => start(token)));
    await connection.restored();
    return start(token);
  }
  const signedIn = new AbortController();
  const leave = () => {
    signedIn.abort();
    show(signedOut());
  };
  connection.addEventListener("signed-out", leave, { once: true });
  const frame = shell(signedIn.signal);
  show(frame.element);
  startRouter(routes, frame, signedIn.signal);
  if (refusal) toast(`That link did not work, so you are still signed in as ${session.name}.`, "bad");
}

start(takeToken());
