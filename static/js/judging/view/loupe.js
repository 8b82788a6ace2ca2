// The block in focus, larger than its tile can show it.

/** @import { Item } from "../desk.js" */
import { drawCrop } from "./crop.js";
import { blankContext } from "./dom.js";

export class Loupe {
  #canvas;
  #size = { width: 0, height: 0 };
  /** @type {Item | undefined} */
  #item;
  #withEdge = true;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(([{ contentRect }]) => {
      this.#size = contentRect;
      this.render(this.#item, this.#withEdge);
    }).observe(canvas);
  }

  /**
   * @param {Item | undefined} item
   * @param {boolean} withEdge
   */
  render(item, withEdge) {
    [this.#item, this.#withEdge] = [item, withEdge];
    if (item && this.#size.height) drawCrop(this.#canvas, this.#size, item, withEdge);
    else blankContext(this.#canvas, { width: 1, height: 1 });
  }
}
