// The block in focus, larger than its tile can show it.

import { drawCrop } from "./crop.js";
import { blankContext } from "./dom.js";

export class Loupe {
  #canvas;
  #size = { width: 0, height: 0 };
  #item = null;
  #edges = true;

  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(([{ contentRect }]) => {
      this.#size = contentRect;
      this.render(this.#item, this.#edges);
    }).observe(canvas);
  }

  render(item, edges) {
    [this.#item, this.#edges] = [item, edges];
    if (!item || !this.#size.height) return void blankContext(this.#canvas, 1, 1);
    const { sheet, block } = item;
    const edge = { verdict: sheet.shown(block), suggested: !sheet.verdict(block) };
    drawCrop(this.#canvas, this.#size, sheet.task, block, edges ? edge : null);
  }
}
