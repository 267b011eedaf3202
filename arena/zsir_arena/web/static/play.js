import { cardName, drawCard, moveName } from "./cards.js";
import { byId, drawTable, element, percent, tell } from "./table.js";

// Bots answer at once, so their moves are shown at a pace that a person can follow.
const MOVE_MS = 600;
const TRICK_MS = 1500;
const DEAL_MS = 3000;

let state = null;
let shown = -1;
let shownAt = 0;
let timer = null;
let byKeyboard = false;
let hint = null;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const caughtUp = () => shown === state.scenes.length - 1;

// If it fails, `follow` sees that the connection is lost and says so.
const post = (path, body) =>
  fetch(`table/${path}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {});

function make(move) {
  const call = document.querySelector("[name=call]:checked").value || null;
  post("move", { stamp: state.stamp, move, call });
  document.querySelector("[name=call]").checked = true;
  state.legal = [];
  draw();
}

async function askForHint() {
  const { stamp } = state;
  const { values, error } = (await (await post(`hint?at=${stamp}`, {}))?.json()) ?? {};
  if (error) tell("prompt", error);
  if (!values || stamp !== state.stamp || !state.legal.length) return;
  hint = { stamp, values, better: Object.keys(values).reduce((best, move) => (values[move] > values[best] ? move : best)) };
  draw();
}

function holdCard(card, legal) {
  const button = element("button", "", drawCard(card));
  button.setAttribute("aria-label", `Play the ${cardName(card)}`);
  button.disabled = !legal.includes(card);
  button.onclick = () => make(card);
  return button;
}

function prompt(scene, legal) {
  if (scene.outcome) return scene.outcome;
  if (!legal.length) return scene.toMove && caughtUp() ? `${state.seats[scene.toMove]} is thinking…` : " ";
  if (legal.includes("pass")) return legal.length > 1 ? "Capture again, or let it go." : "You cannot capture it.";
  return scene.taken || !scene.trick.length ? "Your lead." : "Your turn.";
}

function draw(fresh = false) {
  const scene = state.scenes[shown];
  const legal = caughtUp() ? state.legal : [];
  const valued = legal.length && hint?.stamp === state.stamp ? { ...hint, seat: 0, hand: scene.hands[0] } : undefined;
  drawTable(state, scene, { holdCard: (card) => holdCard(card, legal), fresh, valued });
  byId("table").classList.toggle("choosing", legal.length > 0);
  tell("prompt", valued ? `The champion chooses ${moveName(hint.better)}: ${percent(hint.values[hint.better])} to win.` : prompt(scene, legal));
  byId("hint").hidden = !legal.length || Boolean(valued);
  tell("said", scene.said);
  const recent = state.scenes.slice(Math.max(0, shown - 4), shown + 1).reverse();
  byId("log").replaceChildren(...recent.map(({ said }) => element("li", "", said)));
  byId("pass").hidden = !legal.includes("pass");
  byId("calls").hidden = state.seats.length < 4 || Boolean(scene.outcome);
  byId("review").href = `matches/${state.replay}/#mistakes`;
  byId("review").hidden = byId("replay").hidden = byId("again").hidden = !(caughtUp() && state.replay);
  byId("replay").href = `matches/${state.replay}/`;
  if (byKeyboard && (document.activeElement === document.body || document.activeElement.hidden)) {
    document.querySelector(".hand button:enabled, .turn :is(a, button):not([hidden])")?.focus();
  }
}

function advance() {
  clearTimeout(timer);
  if (caughtUp()) return;
  const scene = state.scenes[shown];
  const pause = scene.toMove === null ? DEAL_MS : scene.taken ? TRICK_MS : MOVE_MS;
  const own = state.scenes[shown + 1].seat === 0;
  timer = setTimeout(
    () => {
      shown += 1;
      shownAt = performance.now();
      draw(true);
      advance();
    },
    own ? 0 : shownAt + pause - performance.now(),
  );
}

async function follow() {
  for (;;) {
    let next;
    try {
      next = await (await fetch(`table/state?seen=${state?.stamp ?? ""}`)).json();
    } catch {
      tell("prompt", "The table is gone. Is zsir play still running?");
      if (state) state.stamp = "";
      await sleep(2000);
      continue;
    }
    if (next.match !== state?.match || shown < 0) {
      shown = state ? 0 : next.scenes.length - 1; // a reload goes straight to the present
      shownAt = performance.now();
    }
    const changed = next.stamp !== state?.stamp;
    state = next;
    if (changed && state.scenes.length) {
      draw();
      advance();
    }
  }
}

byId("pass").onclick = () => make("pass");
byId("hint").onclick = askForHint;
byId("again").onclick = () => post("again", {});
addEventListener("pointerdown", () => (byKeyboard = false));
addEventListener("keydown", (event) => {
  byKeyboard = true;
  if (event.altKey || event.ctrlKey || event.metaKey || event.repeat) return;
  if (event.key.toLowerCase() === "p" && !byId("pass").hidden) make("pass");
  if (event.key.toLowerCase() === "h" && !byId("hint").hidden) askForHint();
  document.querySelectorAll(".hand button")[Number(event.key) - 1]?.click();
});
follow();
