import { connection, sleep } from "./connection.js";
import { inView } from "./dom.js";

const OUTAGES = [0, 502, 503, 504];

export class ApiError extends Error {
  /** `status` is 0 if there was no answer. `faults` names each thing that is wrong with what was sent. */
  constructor(status, message, faults = []) {
    super(message);
    Object.assign(this, { status, faults, isOutage: OUTAGES.includes(status) });
  }
}

async function request(method, path, body, { query = {}, signal } = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  const address = given.length ? `${path}?${new URLSearchParams(given)}` : path;
  const headers = { "X-Intentd": "1", ...(body !== undefined && { "Content-Type": "application/json" }) };
  let response, text;
  try {
    response = await fetch(address, { method, headers, signal, body: JSON.stringify(body) });
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    throw reported(new ApiError(0, "The daemon cannot be reached."));
  }
  const data = text && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : null;
  if (response.ok) return data;
  throw reported(new ApiError(response.status, data?.detail ?? `The daemon answered ${response.status}.`, data?.faults));
}

function reported(error) {
  if (error.isOutage) connection.lost();
  if (error.status === 401) connection.dispatchEvent(new Event("signed-out"));
  return error;
}

/** Each takes `{query, signal}` last, gives the answer's JSON, and throws an `ApiError`. */
export const api = {
  get: (path, options) => request("GET", path, undefined, options),
  post: (path, body, options) => request("POST", path, body, options),
  put: (path, body, options) => request("PUT", path, body, options),
  delete: (path, options) => request("DELETE", path, undefined, options),
};

/** A tag for addresses, which escapes what is put into them: path`/api/runs/${id}`. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** Makes a request again after each outage, so it must be one that is safe to repeat. */
export async function persistently(send, signal) {
  for (;;) {
    try {
      return await send();
    } catch (error) {
      if (!error.isOutage) throw error;
      await connection.restored();
      signal?.throwIfAborted();
    }
  }
}

/** Calls `look` now and then every so often while the tab is in view, until it gives false or the signal aborts. */
export async function poll(look, ms, signal) {
  try {
    while (!signal.aborted && (await persistently(look, signal)) !== false) {
      await sleep(ms, signal);
      await inView();
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
