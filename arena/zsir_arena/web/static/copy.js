for (const button of document.querySelectorAll("[data-copy]")) {
  button.onclick = async () => {
    const code = button.previousElementSibling;
    getSelection().selectAllChildren(code); // all that can be done where there is no clipboard
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
}
