// The located texts over the picture, each with its number, and the stroke that is being drawn.

/** @import { Point, Rectangle, Text } from "../types.js" */
/** @import { Viewer } from "../view/viewer.js" */
import { setAttributes, svg } from "../view/dom.js";
import { pin } from "../view/viewer.js";
import { isPoint } from "./edits.js";
import { endsOf, heading, rectangleOf } from "./polygons.js";

const RADIUS = 10; // Of a number's disc, in screen pixels.
const EDGE = 0.04; // Of the picture's size. Nearer to its edge, a number would be out of sight.

/** A pointer's event tells which number it hit by `data-mark`, the index of the text. */
export class TextLayer {
  #viewer;
  /** @type {Text[]} */
  #drawn = [];

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
  }

  /**
   * @param {Text[]} texts
   * @param {{inFocus: number, numbered: boolean}} options They are not numbered where the count is another.
   */
  show(texts, { inFocus, numbered }) {
    const layers = [this.#viewer.layer("texts"), this.#viewer.layer("marks")];
    if (texts !== this.#drawn) {
      this.#drawn = texts;
      layers[0].replaceChildren(...texts.map(({ points }) => svg("polygon", { points })));
      layers[1].replaceChildren(...texts.map((text, index) => this.#number(text, index)));
    }
    for (const layer of layers) {
      setAttributes(layer, { "data-numbered": numbered });
      for (const [index, each] of [...layer.children].entries()) each.classList.toggle("current", index === inFocus);
    }
  }

  /**
   * @param {Point[]} stroke
   * @param {Text[]} outcome The texts that it would make.
   */
  showStroke(stroke, outcome) {
    const polygons = [...outcome.map((text) => text.points), stroke].map((points) => svg("polygon", { points }));
    this.#viewer.layer("stroke").replaceChildren(...polygons);
  }

  /**
   * It stands just before its text, so as to hide no character.
   * @param {Text} text
   * @param {number} index
   */
  #number(text, index) {
    const rectangle = asWritten(rectangleOf(text.points));
    const [[x, y], { width, height }] = [endsOf(rectangle)[0], this.#viewer.camera.picture];
    const hasRoom = !isPoint(text) && x > EDGE * width && y > EDGE * height && y < (1 - EDGE) * height;
    const [dx, dy] = heading(rectangle[4]).map((part) => part * RADIUS * (hasRoom ? -1 : isPoint(text) ? 0 : 1));
    const parts = [
      svg("circle", { r: RADIUS }),
      svg("text", { class: "number" }, String(index + 1)),
      svg("text", { class: "cross" }, "×"),
    ];
    return pin([x, y], { "data-mark": index }, svg("g", { transform: `translate(${dx} ${dy})` }, ...parts));
  }
}

/**
 * One or two upright characters are higher than they are wide, and still begin on the left.
 * @param {Rectangle} rectangle
 * @returns {Rectangle}
 */
function asWritten([x, y, long, short, angle]) {
  const isStanding = long < 2 * short && Math.abs(angle) > Math.PI / 4;
  return isStanding ? [x, y, short, long, angle - (Math.sign(angle) * Math.PI) / 2] : [x, y, long, short, angle];
}
