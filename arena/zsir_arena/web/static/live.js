// Keeps a page's parts that are marked data-live fresh by fetching the page again, so that they are
// drawn in one place only. It says when the server or the page has gone.

const EVERY_SECONDS = 3;
const PATIENCE_MS = 10000;

/** Gives the HTTP status. */
async function refresh() {
  const parts = document.querySelectorAll("[data-live]");
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(parts.length ? location.href : import.meta.url, { signal, cache: "no-cache" });
  if (response.redirected) location.reload(); // as when a session has ended
  if (!response.ok || !parts.length) return response.status;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const shown of parts) {
    const fresh = page.querySelector(`[data-live="${shown.dataset.live}"], #settled`);
    if (fresh && !fresh.isEqualNode(shown) && !isBeingFilledIn(shown)) replace(shown, fresh);
  }
  return response.status;
}

function isBeingFilledIn(part) {
  const served = (field) => field.defaultValue ?? (field.querySelector("[selected]") ?? field.options[0]).value;
  return [...part.querySelectorAll("input, select")].some((field) => field === document.activeElement || field.value !== served(field));
}

function replace(shown, fresh) {
  const target = (element) => element.getAttribute("href") ?? element.form?.getAttribute("action");
  const focused = shown.contains(document.activeElement) && target(document.activeElement);
  const scrolled = shown.querySelector(".scroll")?.scrollLeft ?? 0;
  shown.replaceWith(fresh);
  fresh.querySelector(".scroll")?.scrollTo({ left: scrolled });
  [...fresh.querySelectorAll("a, button")].find((element) => focused && target(element) === focused)?.focus({ preventScroll: true });
}

for (;;) {
  const asked = [...document.querySelectorAll("[data-refresh-seconds]")].map((part) => part.dataset.refreshSeconds);
  await new Promise((resolve) => setTimeout(resolve, 1000 * (asked.length ? Math.min(...asked) : EVERY_SECONDS)));
  if (document.hidden) continue;
  const status = await refresh().catch(() => null);
  const gone = document.getElementById("gone");
  gone.textContent = status === 404 ? "What this page shows is no longer in the records." : "The server does not answer, so this page may be out of date. Trying again…";
  gone.hidden = status === 200;
}
