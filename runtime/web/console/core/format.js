// Numbers and times for people. Times are in the user's zone, and may be given as milliseconds or as ISO text.
import { h } from "./dom.js";
import { session } from "./session.js";

const UNITS = [["day", 86_400_000], ["hour", 3_600_000], ["minute", 60_000]];

export const number = (value) => value.toLocaleString("en");
export const compact = (value) => value.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;

export const money = (dollars) =>
  dollars.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits: dollars < 1 ? 4 : 2 });

export function duration(ms) {
  if (ms < 1000) return `${Math.max(Math.round(ms), 0)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const minutes = Math.floor(ms / 60_000);
  const parts = minutes < 60 ? { min: minutes, s: Math.floor(ms / 1000) % 60 } : { h: Math.floor(minutes / 60), min: minutes % 60 };
  return Object.entries(parts).flatMap(([unit, amount]) => (amount ? [amount, unit] : [])).join(" ");
}

export const dateTime = (when) =>
  new Date(when).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short", timeZone: session.timezone });

export function relative(when) {
  const ms = new Date(when) - Date.now();
  const [unit, size] = UNITS.find(([, each]) => Math.abs(ms) >= each) ?? [];
  if (!unit) return ms > 5000 ? "in under a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(ms / size), unit);
}

/** A `<time>` such as "5 minutes ago", which keeps itself current. */
export const ago = (when) => h("time.ago", { datetime: new Date(when).toISOString(), title: dateTime(when) }, relative(when));

setInterval(() => {
  for (const each of document.querySelectorAll("time.ago")) each.textContent = relative(each.dateTime);
}, 30_000);
