// Shows the page of a static site that the address names, from the pack that holds it.

const wanted = new URLSearchParams(location.search).get("page") ?? "";
const firstPaths = JSON.parse(document.getElementById("packs").textContent);

function fail(reason) {
  document.getElementById("opening").textContent = reason;
}

/** A pack's script calls this. */
globalThis.unpack = async (base64) => {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const pages = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  if (!Object.hasOwn(pages, wanted)) return fail(wanted.startsWith("matches/") ? "There is no such match." : "There is no such page.");
  const page = pages[wanted];
  if (page.movedTo) return location.replace(`?page=${page.movedTo}${location.hash}`);
  document.open();
  addEventListener("load", () => document.getElementById(location.hash.slice(1))?.scrollIntoView());
  document.write(page);
  document.close();
};

const pack = document.createElement("script");
pack.src = `packs/${Math.max(0, firstPaths.findLastIndex((path) => path <= wanted))}.js`;
pack.onerror = () => fail(`This page is in ${pack.getAttribute("src")}, which could not be loaded.`);
addEventListener("load", () => document.head.append(pack));
