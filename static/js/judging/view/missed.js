// The dialog that shows a person a check that they missed.

/** @import { MissedCheck, Task } from "../types.js" */
import { rectangleOf } from "../texts/polygons.js";
import { find, findAll, setAttributes, setText } from "./dom.js";
import { MOMENT_MS } from "./repeats.js";

const ASPECT = 2;

export class MissedChecks {
  #dialog = find("#missed", HTMLDialogElement);
  /** @type {{task: Task, check: MissedCheck}[]} */
  #waiting = [];
  /** @type {Set<string>} A receipt and a task may tell of the same one. */
  #known = new Set();
  #stopped = false;
  #shownAt = 0;

  /** @param {() => void} onDone Called when the last of them has been dismissed. */
  constructor(onDone) {
    // It opens unasked, and must outlast a key that was meant for the image under it.
    this.#dialog.addEventListener("submit", (event) => {
      if (performance.now() - this.#shownAt < 2 * MOMENT_MS) event.preventDefault();
    });
    this.#dialog.addEventListener("close", () =>
      this.#waiting.length ? this.show({ stopped: this.#stopped }) : onDone(),
    );
  }

  /**
   * Returns whether it is new.
   * @param {Task} task
   * @param {MissedCheck} check
   */
  add(task, check) {
    const key = `${task.id} ${check.points}`;
    if (this.#known.has(key)) return false;
    this.#known.add(key);
    this.#waiting.push({ task, check });
    return true;
  }

  /** @param {{stopped: boolean}} options Whether the person's queue has been stopped. */
  show({ stopped }) {
    this.#stopped = stopped;
    const next = !this.#dialog.open && this.#waiting.shift();
    if (!next) return;
    const { task, check } = next;
    const [x, y, long, , angle] = rectangleOf(check.points);
    const width = long * (check.kind === "half" ? 3.6 : 2) * Math.max(1, ASPECT * Math.abs(Math.sin(angle)));
    const viewBox = `${x - width / 2} ${y - width / ASPECT / 2} ${width} ${width / ASPECT}`;
    setAttributes(find("svg", SVGElement, this.#dialog), { viewBox });
    setAttributes(find("image", SVGElement, this.#dialog), { href: task.url, width: task.width, height: task.height });
    setAttributes(find("polygon", SVGElement, this.#dialog), { points: check.points });
    const answer = find("[data-answer]", HTMLElement, this.#dialog);
    setText(setAttributes(answer, { "data-verdict": check.answer ?? "" }), check.answer ?? "");
    setText(find("[data-name]", HTMLElement, this.#dialog), task.name);
    const cases = [check.kind, check.answer && "verdict", stopped ? "stopped" : "going"];
    for (const part of findAll("[data-case]", HTMLElement, this.#dialog))
      part.hidden = !cases.includes(part.dataset.case ?? "");
    this.#shownAt = performance.now();
    this.#dialog.showModal();
  }
}
