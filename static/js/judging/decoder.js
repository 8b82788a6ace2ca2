// A worker that fetches and decodes pictures, so that a large one never holds up the page.

const SMALLEST_SIDE = 1400;
const PATIENCE_MS = 120_000;

/** The picture, then copies of half the size each: drawing from the nearest one is both quick and sharp. */
async function decode(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const levels = [await createImageBitmap(await response.blob())];
  for (let last = levels[0]; Math.max(last.width, last.height) > SMALLEST_SIDE; last = levels.at(-1)) {
    const size = { resizeWidth: Math.ceil(last.width / 2), resizeHeight: Math.ceil(last.height / 2) };
    levels.push(await createImageBitmap(last, size));
  }
  return levels;
}

// One at a time, so that the picture which is needed first comes first.
let turn = Promise.resolve();

onmessage = ({ data: url }) => {
  turn = turn
    .then(() => decode(url))
    .then(
      (levels) => postMessage({ url, levels }, levels),
      () => postMessage({ url, levels: null }),
    );
};
