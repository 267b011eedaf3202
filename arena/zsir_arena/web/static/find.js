// A static site has no server to find a match, but each one's folder is named by its id.

const form = document.getElementById("find");
for (const control of form?.elements ?? []) control.disabled = false;
form?.addEventListener("submit", (event) => {
  event.preventDefault();
  location = new URL(`${encodeURIComponent(form.elements.id.value.trim())}/index.html`, form.action);
});
