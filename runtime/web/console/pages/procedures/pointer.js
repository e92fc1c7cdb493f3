// Lets the user say which element is meant. The screenshot has one pixel for each of the browser's window.
import { fill, h, uniqueId } from "../../core/dom.js";
import { button } from "../../ui/controls.js";
import { answerForm } from "../../ui/questions.js";
import { screenshotAddress } from "./common.js";
import { zoomable } from "./zoom.js";

const BLOB = "$blob";
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STRIDE = 10;
const HELP = "Click a numbered element, or any place. On the picture, arrow keys move the mark and Enter uses it.";

const within = (value, size) => Math.min(Math.max(Math.floor(value), 0), size - 1);
const nameOf = ({ role, name }, index) => `${index + 1}, ${role}${name && ` “${name}”`}`;

/** A choice is sent only once it is confirmed, as the run will act on it and a finger easily slips. */
export function pointer(run, { screenshot, candidates }, answer) {
  const help = h("small", { id: uniqueId() }, HELP);
  const image = h("img", { src: screenshotAddress(run, screenshot[BLOB]), alt: "", draggable: "false", onload, onclick });
  const mark = h("span.place-mark", { hidden: true });
  const board = h("div.pointing-board", { tabindex: 0, role: "application", "aria-label": "The page", "aria-describedby": help.id, onkeydown }, image, mark);
  const outOfSight = h("div.row.wrap.optional");
  const status = h("span.grow", { role: "status" }, "Nothing is chosen yet.");
  const use = button("Use this", { icon: "check", kind: "primary", disabled: true, onclick: () => answer(chosen) });
  let choices = [];
  let chosen, place;

  const across = (x) => `${(100 * x) / image.naturalWidth}%`;
  const down = (y) => `${(100 * y) / image.naturalHeight}%`;

  function choose(text, words, choice) {
    chosen = text;
    for (const each of choices) each.ariaPressed = each === choice;
    mark.hidden = Boolean(choice);
    use.disabled = false;
    fill(status, `Chosen: ${words}`);
  }
  function pointAt(x, y) {
    place = [within(x, image.naturalWidth), within(y, image.naturalHeight)];
    Object.assign(mark.style, { left: across(place[0]), top: down(place[1]) });
    choose(place.join(), `the place at ${place.join(", ")}`);
  }
  function choiceOf(candidate, index) {
    const [name, [x, y, width, height]] = [nameOf(candidate, index), candidate.box];
    const [centreX, centreY] = [x + width / 2, y + height / 2];
    const attributes = { "aria-pressed": false, onclick: () => choose(`${index + 1}`, name, choices[index]) };
    const isInSight = centreX >= 0 && centreX < image.naturalWidth && centreY >= 0 && centreY < image.naturalHeight;
    if (!isInSight) return outOfSight.appendChild(button(`${name}, out of sight`, attributes));
    const style = { left: across(x), top: down(y), width: across(width), height: down(height), "--depth": down(centreY) };
    const side = centreX > image.naturalWidth / 2 ? "before" : "after";
    return board.appendChild(h("button.candidate", { type: "button", "aria-label": name, style, ...attributes }, h(`span.${side}`, index + 1)));
  }
  function onload() {
    place = [image.naturalWidth / 2, image.naturalHeight / 2];
    choices = candidates.map(choiceOf);
  }
  function onclick({ clientX, clientY }) {
    const { left, top, width, height } = image.getBoundingClientRect();
    if (place) pointAt(((clientX - left) * image.naturalWidth) / width, ((clientY - top) * image.naturalHeight) / height);
  }
  function onkeydown(event) {
    if (event.target !== board || !place) return;
    if (event.key === "Enter") use.click();
    if (!Object.hasOwn(MOVES, event.key)) return;
    event.preventDefault();
    pointAt(...MOVES[event.key].map((move, axis) => place[axis] + move * (event.shiftKey ? 1 : STRIDE)));
    mark.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  return h(
    "div.stack.pointing",
    zoomable(board, help),
    outOfSight,
    h("div.row.wrap.pointing-choice", status, button("It is not there", { onclick: () => answer("none") }), use),
    answerForm(answer, "Or describe it in other words"),
  );
}
