// Puts the leaderboard's finding on the Progress page. Counting may take seconds, so the page does not wait for it.

const place = document.querySelector("[data-order-url]");

if (place instanceof HTMLElement) {
  const response = await fetch(place.dataset.orderUrl ?? "", { redirect: "manual" }).catch(() => null);
  // Otherwise the link to the leaderboard stays.
  if (response?.ok) place.innerHTML = await response.text();
}
