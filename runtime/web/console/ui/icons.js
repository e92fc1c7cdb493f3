import { svg } from "../core/dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const box = (x, y, w, h) => `M${x + 2} ${y}h${w - 4}q2 0 2 2v${h - 4}q0 2-2 2h${4 - w}q-2 0-2-2v${4 - h}q0-2 2-2`;

// Strokes on a grid of 20 by 20.
export const ICONS = {
  agent: `${box(3, 6, 14, 11)}M10 6V3M7.5 10.5v1.5M12.5 10.5v1.5`,
  alert: "M10 3l8 14H2zM10 8.5v3.5M10 14.5v.1",
  bookmark: "M5 3h10v14l-5-4-5 4z",
  chart: "M3 17h14M6 14v-4M10 14V4M14 14V7",
  chat: "M5 3.5h10q2 0 2 2V12q0 2-2 2H9l-4 3v-3q-2 0-2-2V5.5q0-2 2-2",
  check: "M4 10.5l4 4 8-9",
  checklist: "M3 6l1.5 1.5 3-3.5M3 14l1.5 1.5 3-3.5M11 6h6M11 14h6",
  clock: `${ring(10, 10, 7)}M10 6v4l3 2`,
  close: "M5 5l10 10M15 5L5 15",
  down: "M5 8l5 5 5-5",
  download: "M10 3v10M6 9l4 4 4-4M4 17h12",
  edit: "M3 17l1-4L14 3l3 3L7 16zM12 5l3 3",
  exit: "M8 3H4v14h4M8 10h9M14 7l3 3-3 3",
  fit: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4",
  graph: `${ring(4.5, 10, 2)}${ring(15.5, 5, 2)}${ring(15.5, 15, 2)}M6.5 10c4 0 3-5 7-5M6.5 10c4 0 3 5 7 5`,
  grip: [5, 10, 15].map((y) => ring(7.5, y, 0.5) + ring(12.5, y, 0.5)).join(""),
  layers: "M10 3l7 4-7 4-7-4zM3 12l7 4 7-4",
  left: "M12 5l-5 5 5 5",
  menu: "M3 5h14M3 10h14M3 15h14",
  minus: "M4 10h12",
  moon: "M8.5 3a7.2 7.2 0 1 0 8.5 8.5A6.2 6.2 0 0 1 8.5 3",
  pause: "M7 4v12M13 4v12",
  play: "M6 4l10 6-10 6z",
  plus: "M4 10h12M10 4v12",
  pulse: "M2 10h4l2-6 4 12 2-6h4",
  retry: "M16 10a6 6 0 1 1-2-4.5L16 7M16 3v4h-4",
  right: "M8 5l5 5-5 5",
  roles: [3, 11].flatMap((x) => [3, 11].map((y) => box(x, y, 6, 6))).join(""),
  screen: `${box(2.5, 3.5, 15, 10)}M7 17h6`,
  search: `${ring(9, 9, 5.5)}M13 13l4 4`,
  send: "M10 16V4M5 9l5-5 5 5",
  shield: "M10 2.5L16 5v5q0 5-6 7.5Q4 15 4 10V5zM7.5 10l2 2 3-4",
  spark: "M10 2q1 7 8 8-7 1-8 8-1-7-8-8 7-1 8-8",
  stop: box(5, 5, 10, 10),
  sun: `${ring(10, 10, 3)}M10 2v2M10 16v2M2 10h2M16 10h2M4.5 4.5l1 1M14.5 14.5l1 1M4.5 15.5l1-1M14.5 5.5l1-1`,
  trash: "M3 6h14M8 6V3h4v3M5 6l1 11h8l1-11",
  up: "M5 12l5-5 5 5",
  upload: "M10 13V3M6 7l4-4 4 4M4 17h12",
};

export const icon = (name) => svg("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
