import { h, useStyles } from "../core/dom.js";

await useStyles(import.meta.resolve("./chart.css"));

/** The least of 2, 4, 6, 8 and 10 times a power of ten that is no less, so that its half is round too. */
function roundUp(value) {
  const unit = 2 * 10 ** Math.floor(Math.log10(value));
  return Math.ceil(value / unit) * unit;
}

/** `points` is a list of `{label, value}`. Pointing at a bar, or the arrow keys, read one out. */
export function barChart(title, points, format) {
  const top = roundUp(Math.max(...points.map((point) => point.value)) || 1);
  const readout = h("figcaption", { "aria-live": "polite" });
  let current;
  function choose(index) {
    bars[current]?.classList.remove("current");
    current = Math.min(Math.max(index, 0), points.length - 1);
    bars[current].classList.add("current");
    readout.textContent = `${points[current].label}: ${format(points[current].value)}`;
  }
  function onkeydown({ key }) {
    choose(current + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0));
  }
  const bars = points.map(({ value }, index) =>
    h("span", { onpointerenter: () => choose(index) }, value > 0 && h("i", { style: { height: `${(100 * value) / top}%` } })),
  );
  choose(points.length - 1);
  const marked = [points[0], points[Math.floor(points.length / 2)], points.at(-1)];
  return h(
    "figure.chart",
    readout,
    h("div.scale", { "aria-hidden": true }, [top, top / 2, 0].map((value) => h("small", format(value)))),
    h("div.plot", { role: "group", "aria-label": `${title}. The arrow keys read each value.`, tabindex: 0, onkeydown }, bars),
    h("div.labels", { "aria-hidden": true }, marked.map((point) => h("small", point.label))),
  );
}
