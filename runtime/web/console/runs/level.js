// One level of a run: its tasks, or what a fan-out or a sub-workflow holds.
import { api, path } from "../core/api.js";
import { count, duration, number } from "../core/format.js";
import { toneOf } from "../ui/surfaces.js";

export const ENDED = ["succeeded", "failed", "cancelled"];

export class Level {
  /** Each is the node's shape, and its latest `status`, `began`, `ended`, `hasError`, `size` and `done`. */
  nodes = [];
  /** `{run, now, dollars, tokens}` */
  latest;
  selected = -1;
  #asked = 0;
  #answered = 0;

  /** `holder` is the node that holds this level, and `parent` that node's level. */
  constructor(run, signal, parent = null, holder = null) {
    Object.assign(this, { run, signal, parent, holder });
  }

  async load() {
    this.nodes = (await this.#get("graph")).nodes;
    await this.update();
    return this;
  }

  async update() {
    const mine = ++this.#asked;
    const { states, ...latest } = await this.#get("states");
    if (mine < this.#answered) return;
    [this.#answered, this.latest] = [mine, latest];
    states.forEach(([status, began, ended, hasError, size, done], index) =>
      Object.assign(this.nodes[index], { status, began, ended, hasError, size, done }),
    );
  }

  /** A cancelled run's tasks take a moment to stop. */
  get isOver() {
    return ENDED.includes(this.latest.run.status) && !this.nodes.some((node) => node.status === "running");
  }

  inside(index) {
    return new Level(this.run, this.signal, this, this.nodes[index]).load();
  }

  /** The level that holds the first failure after that place, with it selected. Null if the run has no later one. */
  async nextFailure(after = this.selected) {
    const index = this.nodes.findIndex((node, place) => place > after && node.hasError);
    if (index < 0) return this.parent?.nextFailure(this.parent.nodes.indexOf(this.holder)) ?? null;
    this.selected = index;
    const inner = this.nodes[index].size && (await this.inside(index));
    return inner && inner.nodes.some((node) => node.hasError) ? inner.nextFailure() : this;
  }

  elapsed({ began, ended }) {
    return began ? duration((ended ?? this.latest.now) - began) : "";
  }

  #get(part) {
    return api.get(path`/api/runs/${this.run}/${part}`, { query: { within: this.holder?.id }, signal: this.signal });
  }
}

/** A node that succeeded though something within it failed is a warning. */
export const toneOfNode = (node) => (node.status === "succeeded" && node.hasError ? "warn" : toneOf(node.status));

export function subtitle({ kind, about, size, done }) {
  const noun = { each: "item", workflow: "task" }[kind];
  if (!noun || size === null) return about || (kind === "each" ? "for each item" : "sub-workflow");
  const progress = done === size ? count(size, noun) : `${number(done)} of ${count(size, noun)}`;
  return about ? `${progress} · ${about}` : progress;
}
