// One crop in the grid, with a button for each verdict.

/** @import { Item } from "../desk.js" */
import { drawCrop } from "./crop.js";
import { find, findAll, fromTemplate, setAttributes } from "./dom.js";
import { pictures } from "./pictures.js";

export class Tile {
  element = fromTemplate("tile");

  #canvas = find("canvas", HTMLCanvasElement, this.element);
  #label = find(".label", HTMLElement, this.element);
  #buttons = findAll("button", HTMLButtonElement, this.element);
  /** @type {unknown[]} All that the last painting rested on. */
  #painted = [];

  /**
   * @param {Item[]} items
   * @param {number} index
   * @param {{x: number, y: number, width: number, height: number}} place The tile's corner, and the crop's size.
   * @param {boolean} withEdge
   */
  paint(items, index, place, withEdge) {
    const { work, block } = items[index];
    const [verdict, suggested, label] = [work.shown(block), !work.verdict(block), labelOf(items[index])];
    const state = [block, index, verdict, suggested, label, pictures.has(work.task), withEdge, ...Object.values(place)];
    if (state.every((value, position) => value === this.#painted[position])) return;
    this.#painted = state;

    Object.assign(this.element.style, { left: `${place.x}px`, top: `${place.y}px` });
    setAttributes(this.element, {
      "data-index": index,
      "data-block": block.id,
      "data-verdict": verdict,
      "data-suggested": suggested,
      "aria-label": describe(items, index),
    });
    for (const button of this.#buttons) {
      setAttributes(button, { "aria-pressed": !suggested && button.dataset.verdict === verdict });
    }
    Object.assign(this.#label, { hidden: !label, textContent: label });
    drawCrop(this.#canvas, place, items[index], withEdge);
  }
}

/**
 * Why the verdict on show does not count, if it does not.
 * @param {Item} item
 */
function labelOf({ work, block }) {
  if (block.ruling && block.ruling !== work.shown(block)) return `Manager: ${block.ruling}`;
  return work.late.has(block.id) ? "Too late" : "";
}

/**
 * For screen readers.
 * @param {Item[]} items
 * @param {number} index
 */
export function describe(items, index) {
  const { work, block } = items[index];
  return `Block ${index + 1} of ${items.length}: ${work.verdict(block) ? "marked" : "suggested"} ${work.shown(block)}`;
}
