// Keeps the standings fresh by fetching the page again, so they are drawn in one place only.

const EVERY_MS = 3000;

async function refresh() {
  const response = await fetch(location.pathname);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
  const shown = document.getElementById("live");
  if (!fresh || fresh.isEqualNode(shown)) return;
  const focused = shown.contains(document.activeElement) && document.activeElement.getAttribute("href");
  shown.replaceWith(fresh);
  [...fresh.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

for (;;) {
  await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
  // While the server restarts, the last standings stay up.
  if (!document.hidden) await refresh().catch(() => {});
}
