// Says when the server has gone. It keeps a page's #live part fresh by fetching the page again, so
// that part is drawn in one place only.

const EVERY_MS = 3000;
const PATIENCE_MS = 10000;

async function refresh() {
  const shown = document.getElementById("live");
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(shown ? location.pathname : import.meta.url, { signal, cache: "no-cache" });
  if (!response.ok) throw new Error(response.statusText);
  if (!shown) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("#live, #settled");
  if (fresh && !fresh.isEqualNode(shown)) replace(shown, fresh);
}

function replace(shown, fresh) {
  const focused = shown.contains(document.activeElement) && document.activeElement.getAttribute("href");
  const scrolled = shown.querySelector(".scroll")?.scrollLeft ?? 0;
  shown.replaceWith(fresh);
  fresh.querySelector(".scroll")?.scrollTo({ left: scrolled });
  [...fresh.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

for (;;) {
  await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
  if (!document.hidden) document.getElementById("gone").hidden = await refresh().then(() => true, () => false);
}
