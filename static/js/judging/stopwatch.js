// The time that a person spends on each image.

const LONGEST_THOUGHT_S = 120; // A longer gap between two actions is a break, and is not timed in full.

let since = performance.now();
document.addEventListener("visibilitychange", () => (since = performance.now()));

/** Shares the time since the last call among a page's images, by their number of crops. */
export function chargeTime(page) {
  const seconds = Math.min((performance.now() - since) / 1000, LONGEST_THOUGHT_S);
  since = performance.now();
  const shares = page?.items.length ? page.items.map((item) => item.sheet) : (page?.sheets ?? []);
  for (const sheet of shares) sheet.seconds += seconds / shares.length;
}
