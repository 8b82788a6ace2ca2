// How large the crops' tiles can be, and in how many columns.

export const GAP = 4;
const BORDER = 2;
const CROP_ASPECT = 3.4;
const LEAST_CROP = { width: 132, height: 40 };
const MOST_CROP_WIDTH = 420;

/**
 * The tiling that shows all the crops largest, or the smallest legible one if none shows all.
 * `crop` is the size of a tile's picture, and `step` the distance from one tile to the next.
 * @param {number} count
 * @param {{width: number, height: number, buttons: number}} room `buttons` is the height of those under a crop.
 */
export function bestTiling(count, { width, height, buttons }) {
  const trim = buttons + 2 * BORDER;
  const mostColumns = Math.max(1, Math.floor((width - GAP) / (LEAST_CROP.width + 2 * BORDER + GAP)));
  const tilings = Array.from({ length: mostColumns }, (_, index) => {
    const columns = index + 1;
    const across = Math.floor((width - GAP) / columns) - GAP - 2 * BORDER;
    const down = Math.floor((height - GAP) / Math.ceil(Math.max(count, 1) / columns)) - GAP - trim;
    const size = Math.min(across, down * CROP_ASPECT, MOST_CROP_WIDTH);
    return { columns, across, down, size, fits: down >= LEAST_CROP.height };
  });
  const largest = Math.max(...tilings.filter(({ fits }) => fits).map(({ size }) => size));
  const { columns, across, down, fits } =
    tilings.findLast(({ fits, size }) => fits && size === largest) ?? tilings[mostColumns - 1];
  const tall = Math.floor(fits ? Math.min(down, across / 2) : Math.max(LEAST_CROP.height, across / 3));
  return {
    columns,
    crop: { width: across, height: tall },
    step: { x: across + 2 * BORDER + GAP, y: tall + trim + GAP },
  };
}
