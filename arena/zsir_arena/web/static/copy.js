// Makes the Copy buttons work, also those that come later with a fresh part of the page.

addEventListener("click", async ({ target: button }) => {
  if (!button.matches("[data-copy]")) return;
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code); // all that can be done where there is no clipboard
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(code.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});
