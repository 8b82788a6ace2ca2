// The located texts over the picture, each with its number, and the stroke that is being drawn.

/** @import { Point, Rectangle, Text } from "../types.js" */
/** @import { Viewer } from "../view/viewer.js" */
import { add, distance } from "../drawing/geometry.js";
import { setAttributes, svg } from "../view/dom.js";
import { pin } from "../view/viewer.js";
import { isPoint } from "./edits.js";
import { endsOf, heading, rectangleOf } from "./polygons.js";

/** @typedef {{place: Point, offset: Point}} Spot Where a number stands: in the picture, and from there on screen. */

const RADIUS = 10; // Of a number's disc, in screen pixels.
const DISC = 0.03; // About its width, as a share of the whole picture's.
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
      layers[1].replaceChildren(...spotsFor(texts, this.#viewer.camera.picture).map(numberAt));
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
}

/**
 * A number stands just before its text, so as to hide no character, or after it if another number is in the way.
 * @param {Text[]} texts
 * @param {{width: number, height: number}} picture
 */
function spotsFor(texts, { width, height }) {
  /** @type {Spot[]} */
  const spots = [];
  /** @type {(spot: Spot) => boolean} */
  const isFree = ({ place }) => spots.every((other) => distance(place, other.place) > DISC * Math.max(width, height));
  for (const text of texts) {
    const rectangle = asWritten(rectangleOf(text.points));
    const ends = endsOf(rectangle).map(([x, y], end) => {
      const hasRoom = Math.max(Math.abs(x / width - 0.5), Math.abs(y / height - 0.5)) < 0.5 - EDGE;
      const along = isPoint(text) ? 0 : hasRoom === Boolean(end) ? RADIUS : -RADIUS;
      return /** @type {Spot} */ ({ place: [x, y], offset: add([0, 0], heading(rectangle[4]), along) });
    });
    spots.push(ends.find(isFree) ?? ends[0]);
  }
  return spots;
}

/**
 * @param {Spot} spot
 * @param {number} index
 */
function numberAt({ place, offset }, index) {
  const parts = [
    svg("circle", { r: RADIUS }),
    svg("text", { class: "number" }, String(index + 1)),
    svg("text", { class: "cross" }, "×"),
  ];
  return pin(place, { "data-mark": index }, svg("g", { transform: `translate(${offset})` }, ...parts));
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
