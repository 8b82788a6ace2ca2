// One block, straightened and magnified, with its edge drawn.

import { blankContext } from "./dom.js";
import { pictures } from "./pictures.js";

const END_MARGIN = 0.7; // In heights of the block: about one character.
const SIDE_MARGIN = 0.15;
const LEAST_VIEW = 24; // Pixels of the picture, so that a speck is seen with its surroundings.
const SQUARISH = 1.3; // Long side over short side.
const CHARACTER = 3;
const STANDING = 0.25; // The cosine of the angle.

const theme = getComputedStyle(document.documentElement);
const COLOURS = Object.fromEntries(
  ["TDB", "MDB", "FDB", "IGNORE"].map((name) => [name, theme.getPropertyValue(`--${name.toLowerCase()}`)]),
);

/** A block is laid flat, unless it is squarish or stands like one character: those are turned as little as can be. */
function frame([x, y, long, short, angle]) {
  const stubby = long < short * (Math.abs(Math.cos(angle)) < STANDING ? CHARACTER : SQUARISH);
  const step = stubby ? Math.PI / 2 : Math.PI;
  const turns = Math.round(angle / step);
  const [width, height] = stubby && turns % 2 ? [short, long] : [long, short];
  return { x, y, width, height, angle: angle - turns * step };
}

/** `edge` is {verdict, suggested}, or null for the bare picture. */
export function drawCrop(canvas, size, task, block, edge) {
  const { x, y, width, height, angle } = frame(block.rectangle);
  const scale = Math.min(
    size.width / Math.max(width + 2 * END_MARGIN * height, LEAST_VIEW),
    size.height / Math.max(height * (1 + 2 * SIDE_MARGIN), LEAST_VIEW),
  );
  const context = blankContext(canvas, size.width, size.height);
  context.translate(size.width / 2, size.height / 2);
  context.scale(scale, scale);
  context.rotate(-angle);
  context.translate(-x, -y);
  pictures.draw(context, task, scale * devicePixelRatio);
  if (!edge) return;

  context.beginPath();
  for (const point of block.points) context.lineTo(...point);
  context.closePath();
  context.lineJoin = "round";
  stroke(context, "rgb(0 0 0 / 55%)", 3 / scale, []);
  stroke(context, COLOURS[edge.verdict], 1.75 / scale, edge.suggested ? [6 / scale, 3 / scale] : []);
}

function stroke(context, colour, width, dashes) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.setLineDash(dashes);
  context.stroke();
}
