// The changes that a person can make to a list of located texts. Each returns a new list, or null if it cannot be done.

/** @import { Block, Point, Text, Verdict } from "../types.js" */
import { add, area, between, centre, direction, distance, dot, rounded } from "../drawing/geometry.js";
import { endsOf, heading, holds, iou, rectangleOf, rightOf, span, strip } from "./polygons.js";
import { fitOf } from "./rules.js";

/** @typedef {{texts: Text[], what: "added" | "removed" | "joined" | "cut" | "stretched", index: number}} Edited */

const LEAST_PIECE = 0.08; // Of the area of a text that is cut.
const ALIKE_IOU = 0.5;
const USUAL_LENGTH = 5; // Of a text, in heights.

/** @type {(points: Point[]) => Text} */
const textOf = (points) => ({ points: rounded(points) });

/** @type {(text: Text) => boolean} */
export const isPoint = (text) => text.points.length === 1;

/** @type {(texts: Text[], points: Point[]) => Edited} */
export const added = (texts, points) => ({ texts: [...texts, textOf(points)], what: "added", index: texts.length });

/** @type {(texts: Text[], index: number) => Edited} */
export const removed = (texts, index) => ({ texts: texts.toSpliced(index, 1), what: "removed", index });

/**
 * @param {Text[]} texts
 * @param {number} first
 * @param {number} second
 * @returns {Edited}
 */
export function joined(texts, first, second) {
  const [index, later] = [Math.min(first, second), Math.max(first, second)];
  const rectangle = rectangleOf([...texts[first].points, ...texts[second].points]);
  const whole = strip(...endsOf(rectangle), rectangle[3] > 1 ? rectangle[3] : rectangle[2] / USUAL_LENGTH);
  return { texts: texts.with(index, textOf(whole)).toSpliced(later, 1), what: "joined", index };
}

/**
 * Along a line of any length.
 * @param {Text[]} texts
 * @param {number} index
 * @param {[Point, Point]} line
 * @returns {Edited | null}
 */
export function cut(texts, index, [from, to]) {
  const { points } = texts[index];
  const pieces = [rightOf(points, [from, to]), rightOf(points, [to, from])];
  if (pieces.some((piece) => area(piece) <= LEAST_PIECE * area(points))) return null;
  pieces.sort((first, second) => dot(between(centre(second), centre(first)), [1, 1]));
  return { texts: texts.toSpliced(index, 1, ...pieces.map(textOf)), what: "cut", index };
}

/**
 * Where a block on the text ends, if that is well inside it, and otherwise in the middle.
 * @param {Text[]} texts
 * @param {number} index
 * @param {Point[]} block
 */
export function cutAcross(texts, index, block = []) {
  const [x, y, long, , angle] = rectangleOf(texts[index].points);
  const ends = span(block, heading(angle)).map((place) => place - dot([x, y], heading(angle)));
  const place = add([x, y], heading(angle), ends.find((offset) => Math.abs(offset) < 0.4 * long) ?? 0);
  return cut(texts, index, [place, add(place, heading(angle + Math.PI / 2))]);
}

/**
 * The text that begins or ends nearest to an end of this one, or -1.
 * @param {Text[]} texts
 * @param {number} index
 */
export function neighbourOf(texts, index) {
  const ends = texts.map(({ points }) => endsOf(rectangleOf(points)));
  const [start, end] = ends[index];
  const gaps = ends.map(([first, last], other) =>
    other === index ? Infinity : Math.min(distance(end, first), distance(last, start)),
  );
  return texts.length > 1 ? gaps.indexOf(Math.min(...gaps)) : -1;
}

/**
 * The smallest text at a place, or -1.
 * @param {Text[]} texts
 * @param {Point} place
 * @param {number} reach How near to a point counts as on it.
 */
export function textAt(texts, place, reach) {
  const hits = texts.filter((text) =>
    isPoint(text) ? distance(text.points[0], place) <= reach : holds(text.points, place),
  );
  return texts.indexOf(hits.toSorted((first, second) => area(first.points) - area(second.points))[0]);
}

/**
 * What a drag does. Through a text it cuts that, from one to another it joins them, out of one it stretches that,
 * and elsewhere it draws a new one.
 * @param {Text[]} texts
 * @param {Point} from
 * @param {Point} to
 * @param {number} reach
 * @returns {Edited | null}
 */
export function stroked(texts, from, to, reach) {
  const [first, last] = [textAt(texts, from, reach), textAt(texts, to, reach)];
  const cuts = texts.flatMap((text, index) => {
    const edited = !isPoint(text) && cut(texts, index, [from, to]);
    const chord = edited ? rightOf(text.points, [from, to]).filter((point) => !text.points.includes(point)) : [];
    const isLoose = index !== first && index !== last;
    return edited && isCutBy(text, chord, [from, to], isLoose)
      ? [{ edited, away: distance(centre(chord), centre([from, to])) }]
      : [];
  });
  if (cuts.length) return cuts.reduce((best, each) => (each.away < best.away ? each : best)).edited;
  if (first >= 0 && last >= 0) return first === last ? null : joined(texts, first, last);
  if (distance(from, to) < reach) return null;
  const line = strip(from, to, heightFor(texts, distance(from, to)));
  const index = Math.max(first, last);
  if (index < 0) return added(texts, line);
  const longer = isPoint(texts[index]) ? line : stretched(texts[index], first < 0 ? from : to);
  return { texts: texts.with(index, textOf(longer)), what: "stretched", index };
}

/**
 * What a verdict on a block says of the texts. A TDB where no text lies is one, and a text is none if a block of
 * much the same shape is FDB or IGNORE.
 * @param {Text[]} texts
 * @param {Block} block
 * @param {Verdict} verdict
 * @returns {Edited | null}
 */
export function followed(texts, { points, rectangle }, verdict) {
  if (verdict === "FDB" || verdict === "IGNORE") {
    const alike = texts.findIndex((text) => iou(text.points, points) > ALIKE_IOU);
    return alike < 0 ? null : removed(texts, alike);
  }
  const { text } = fitOf(points, texts);
  if (verdict === "MDB" || (text >= 0 && !isPoint(texts[text]))) return null;
  // A point may have been put beside its text. If there is just one, the block gives it a shape.
  const [x, y, long, short, angle] = rectangle;
  const around = strip(...endsOf([x, y, long + short, short, angle]), 1.5 * short);
  const near = texts.filter((each) => isPoint(each) && holds(around, each.points[0]));
  if (near.length > 1) return null;
  const index = near.length ? texts.indexOf(near[0]) : texts.length;
  return { texts: texts.toSpliced(index, 1, { points }), what: near.length ? "stretched" : "added", index };
}

/**
 * Whether a stroke goes most of the way through a text. Lengthwise, it must begin and end just outside it.
 * @param {Text} text
 * @param {Point[]} chord Where the stroke's line meets the text's edge.
 * @param {[Point, Point]} stroke
 * @param {boolean} isLoose Neither end of the stroke is on the text.
 */
function isCutBy(text, chord, stroke, isLoose) {
  const way = direction(...stroke);
  const [[start, end], [from, to]] = [span(chord, way), span(stroke, way)];
  if (!chord.length || Math.min(end, to) - Math.max(start, from) < 0.7 * (end - start)) return false;
  const isAcross = Math.abs(dot(way, heading(rectangleOf(text.points)[4]))) < Math.SQRT1_2;
  return isAcross || (isLoose && end - start > 0.6 * (to - from));
}

/**
 * @param {Text} text
 * @param {Point} place
 */
function stretched({ points }, place) {
  const [x, y, , short, angle] = rectangleOf(points);
  const way = heading(angle);
  const [start, end] = span([...points, place], way).map((along) => add([x, y], way, along - dot([x, y], way)));
  return strip(start, end, short);
}

/**
 * A guess at the height of a text of this length: that of the image's usual text, within reason.
 * @param {Text[]} texts
 * @param {number} length
 */
function heightFor(texts, length) {
  const heights = texts.filter((text) => !isPoint(text)).map(({ points }) => rectangleOf(points)[3]);
  const usual = heights.toSorted((first, second) => first - second).at(heights.length / 2) ?? length / USUAL_LENGTH;
  return Math.min(Math.max(usual, length / (2 * USUAL_LENGTH)), length / 3);
}
