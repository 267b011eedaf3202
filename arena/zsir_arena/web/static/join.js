// Puts the chosen name into the join page's commands.

import "./copy.js";

const field = document.getElementById("name");
const offered = field.defaultValue;
const commands = [...document.querySelectorAll(".command code")]
  .map((code) => [code, code.textContent])
  .filter(([, text]) => text.includes(offered));

field.oninput = () => {
  // Only what needs no quotes in any shell.
  const name = field.value.trim().replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-+/, "") || offered;
  for (const [code, text] of commands) code.textContent = text.replace(offered, name);
};
field.oninput(); // it may have been typed in already
// Behind a proxy, the ladder does not know its own address.
document.getElementById("here").textContent = new URL(".", location);
