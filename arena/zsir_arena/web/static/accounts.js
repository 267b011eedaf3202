// Helps the forms of accounts, which also work without it: one click sends one form, a file that is
// too large is refused before it is sent, and an upload says how far it is.

import "./copy.js";
import "./local_time.js";

const DOUBLE_CLICK_MS = 5000;

// Behind a proxy, the ladder does not know its own address.
for (const code of document.querySelectorAll("[data-link]")) code.textContent = new URL(code.dataset.link, location);

let sentAt = -Infinity;
addEventListener("pageshow", () => (sentAt = -Infinity));

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.dataset.most) {
    event.preventDefault();
    upload(form);
  } else if (performance.now() - sentAt < DOUBLE_CLICK_MS) {
    event.preventDefault();
  } else {
    sentAt = performance.now();
  }
});

function upload(form) {
  const [file] = form.elements.file.files;
  const output = form.querySelector("output");
  const button = form.querySelector("button");
  const say = (text, isError) => {
    output.textContent = text;
    output.className = isError ? "bad" : "";
    button.disabled = !isError;
  };
  if (button.disabled) return;
  if (file.size > Number(form.dataset.most)) return say(`${file.name} is over the limit of ${form.dataset.mostInWords}.`, true);

  say("Sending…");
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "document";
  request.upload.onprogress = ({ loaded, total }) => say(`Sending… ${Math.floor((100 * loaded) / total)}%`);
  request.onerror = () => say("The connection broke, or the file changed after you chose it. If it is not listed below, upload it again.", true);
  request.onload = () => {
    const refusal = request.response?.querySelector("[role=alert]:not([hidden])")?.textContent;
    if (refusal || request.status !== 200) return say(refusal ?? refusalByAProxy(request.status), true);
    form.reset();
    location.reload();
  };
  request.send(new FormData(form));
}

function refusalByAProxy(status) {
  if (status === 413) return "A proxy before the ladder refuses a file of this size (HTTP 413). Tell the organiser.";
  return `The ladder did not take the file (HTTP ${status}). Try again.`;
}
