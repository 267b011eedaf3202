// A static site has no server to find a match, but its packs hold each one under its id.

const form = document.getElementById("find");
for (const control of form?.elements ?? []) control.disabled = false;
form?.addEventListener("submit", (event) => {
  event.preventDefault();
  // As Python's quote writes it.
  const id = encodeURIComponent(form.elements.id.value.trim()).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
  location = `open.html?page=matches/${encodeURIComponent(id)}/`;
});
