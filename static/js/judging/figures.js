// The plane geometry of drawing outlines. A point is [x, y].

const add = ([x, y], [dx, dy], times = 1) => [x + dx * times, y + dy * times];
const dot = ([x, y], [u, v]) => x * u + y * v;

export const between = (from, to) => add(to, from, -1);
export const distance = (from, to) => Math.hypot(...between(from, to));
export const centre = (points) => points.reduce((sum, point) => add(sum, point, 1 / points.length), [0, 0]);
export const shifted = (points, offset) => points.map((point) => add(point, offset));
export const rounded = (points) => points.map((point) => point.map((value) => Math.round(value * 10) / 10));

function direction(from, to) {
  return add([0, 0], between(from, to), 1 / (distance(from, to) || 1));
}

export function area(points) {
  const cross = ([x, y], [u, v]) => x * v - y * u;
  return Math.abs(points.reduce((sum, point, index) => sum + cross(points.at(index - 1), point), 0)) / 2;
}

export function box([left, top], [right, bottom]) {
  return [[left, top], [right, top], [right, bottom], [left, bottom]];
}

/** The rectangle with one side from `start` to `end`, whose opposite side is in line with `reach`. */
export function rotatedBox(start, end, reach) {
  const [x, y] = direction(start, end);
  const across = [-y, x];
  const height = dot(between(start, reach), across);
  return [start, end, add(end, across, height), add(start, across, height)];
}

export function isRectangle(points) {
  const isSquare = (corner, index) =>
    Math.abs(dot(direction(corner, points.at(index - 1)), direction(corner, points[(index + 1) % 4]))) < 0.02;
  return points.length === 4 && points.every(isSquare);
}

/** A rectangle with one corner taken to `point`. The opposite corner and the angle stay. */
export function resized(points, corner, point) {
  const fixed = points[(corner + 2) % 4];
  return points.map((old, index) => {
    if (index === corner) return point;
    const side = direction(fixed, old);
    return add(fixed, side, dot(between(fixed, point), side));
  });
}

/** Turned about their centre, as far as a hand that went from `from` to `to`. */
export function turned(points, from, to) {
  const middle = centre(points);
  const bearing = (point) => Math.atan2(...between(middle, point).reverse());
  const angle = bearing(to) - bearing(from);
  return points.map((point) => {
    const turn = bearing(point) + angle;
    return add(middle, [Math.cos(turn), Math.sin(turn)], distance(middle, point));
  });
}

/** A point `gap` outside the middle of the first side. */
export function beyondFirstSide(points, gap) {
  const middle = centre(points.slice(0, 2));
  return add(middle, direction(centre(points), middle), gap);
}
