// A person's seat: shows the table's scenes at a pace that can be followed, and takes their moves.

import "./copy.js";
import { moveName } from "./cards.js";
import { Connection } from "./connection.js";
import { byId, drawMove, drawTable, element, isolated, percent, tell } from "./table.js";

const MOVE_MS = 600;
const TRICK_MS = 1500;
const PATIENCE_MS = 5000; // before a bot's silence is remarked on
const SECOND_TAP_MS = 450; // for this long after a choice, no other is offered
const CARDS = ".hand button:has([data-card])";

let state = null;
let shown = -1;
let shownAt = 0;
let timer = null;
let sending = false;
let lost = false;
let impatient = false;
let hint = null;
let byKeyboard = false;
let justChose = false;

const connection = new Connection(receive, (isLost) => {
  if (lost === isLost) return;
  lost = isLost;
  draw();
});
const caughtUp = () => shown === state.scenes.length - 1;
const chosenCall = () => document.querySelector("[name=call]:checked");

function receive(next) {
  const sameTable = next.run === state?.run;
  if (sameTable && next.changes <= state.changes) return;
  if (!sameTable || next.match !== state.match || shown < 0) {
    shown = sameTable ? Math.min(0, next.scenes.length - 1) : sceneAfterReload(next);
    shownAt = performance.now();
  }
  state = next;
  advance();
  draw();
}

const dealKey = ({ run, match }, deal) => `${run} ${match} ${deal}`;

/** Gives the present, or the last deal's end if the person has not yet gone on from it. */
function sceneAfterReload(table) {
  const { scenes } = table;
  const end = scenes.findLastIndex((scene) => scene.result);
  const since = scenes.slice(end + 1);
  const wentOn = end < 0 || since.some((scene) => scene.seat === 0) || history.state === dealKey(table, scenes[end].deal);
  return wentOn ? scenes.length - 1 : end;
}

function nextDeal() {
  history.replaceState(dealKey(state, state.scenes[shown].deal), ""); // which a reload keeps
  holdBackChoices();
  showNext();
}

/** A second tap or key must not choose whatever the first one brings up. */
function holdBackChoices() {
  justChose = true;
  setTimeout(() => {
    justChose = false;
    draw();
  }, SECOND_TAP_MS);
}

/** Goes on to the next scene in good time. A deal's end waits for the person. */
function advance() {
  clearTimeout(timer);
  impatient = false;
  const scene = state.scenes[shown];
  if (!scene || scene.toMove === null) return;
  if (caughtUp()) {
    if (scene.toMove && !state.over) timer = setTimeout(remarkOnSilence, PATIENCE_MS);
    return;
  }
  const own = state.scenes[shown + 1].seat === 0;
  timer = setTimeout(showNext, own ? 0 : shownAt + (scene.taken ? TRICK_MS : MOVE_MS) - performance.now());
}

function remarkOnSilence() {
  impatient = true;
  draw();
}

function showNext() {
  shown += 1;
  shownAt = performance.now();
  advance();
  draw(true);
}

async function act(action, body = {}) {
  if (sending) return {};
  sending = true;
  holdBackChoices();
  draw();
  const answer = await connection.send(action, { stamp: state.stamp, ...body });
  sending = false;
  draw();
  return answer;
}

function make(move) {
  const call = chosenCall().value || null;
  const silent = document.querySelector("[name=call]");
  if (document.activeElement === chosenCall()) silent.focus(); // arrow keys go on from the focus
  silent.checked = true;
  act("move", { move, call });
}

/** The person may move while the champion thinks. */
async function askForHint() {
  const { stamp } = state;
  if (hint?.stamp === stamp && !hint.error) return;
  hint = { stamp, working: true };
  draw();
  let answer = hint;
  while (answer.working && state.stamp === stamp) answer = await connection.ask("hint", { stamp });
  if (state.stamp !== stamp) return;
  const { values = {}, error } = answer;
  const better = Object.keys(values).reduce((best, move) => (values[best] >= values[move] ? best : move), null);
  hint = { stamp, values, better, error };
  draw();
}

function holdCard(move, legal) {
  const button = element("button", "", drawMove(move));
  button.disabled = !legal.includes(move);
  button.onclick = () => make(move);
  return button;
}

function prompt(scene, legal, valued) {
  if (lost) return `The table does not answer${sending ? ", but your choice is kept" : ""}. Is zsir play still running?`;
  if (state.preparing) return "Getting the bots ready…";
  if (state.over?.trouble) return "A bot cannot play, as shown below. Mend it, and play again.";
  if (scene.forfeit) return `${scene.saidToOthers} ${scene.outcome}`;
  if (scene.result) return scene.outcome ?? "The deal is over.";
  if (valued) return `The champion chooses ${moveName(hint.better)}: ${percent(hint.values[hint.better])} to win.`;
  if (legal.length && hint?.stamp === state.stamp && (hint.working || hint.error)) return hint.error ?? "The champion is thinking…";
  if (impatient) return `${isolated(state.seats[scene.toMove])} is taking long. Wait, or end the match and keep this turn.`;
  if (!legal.length) return scene.toMove && caughtUp() ? `${isolated(state.seats[scene.toMove])} is thinking…` : "…";
  if (legal.includes("pass")) return legal.length > 1 ? "Capture again, or pass." : "You cannot capture it.";
  return scene.taken || !scene.trick.length ? "Your lead." : "Your turn.";
}

function draw(fresh = false) {
  const scene = state?.scenes[shown];
  if (!scene) return tell("prompt", lost ? "The table does not answer. Is zsir play still running?" : "Dealing…");
  const legal = caughtUp() && !sending && !justChose ? state.legal : [];
  const over = caughtUp() && state.over;
  const valued = legal.length && hint?.stamp === state.stamp && hint.better ? { ...hint, seat: 0, hand: scene.hands[0] } : undefined;
  const focused = [...document.querySelectorAll(".hand button")].indexOf(document.activeElement);
  drawTable(state, scene, { holdCard: (card) => holdCard(card, legal), fresh, valued });
  byId("table").classList.toggle("choosing", legal.length > 0);
  tell("prompt", prompt(scene, legal, valued));
  tell("said", `${scene.said} ${scene.result ?? ""}`);
  const recent = state.scenes.slice(Math.max(0, shown - 4), shown + 1).reverse();
  byId("log").replaceChildren(...recent.map(({ said }) => element("li", "", said)));
  drawButtons(scene, legal, over);
  drawTrouble(scene, over);
  if (byKeyboard) keepFocus(focused);
}

function drawButtons(scene, legal, over) {
  const offered = {
    pass: legal.includes("pass"),
    hint: legal.length,
    "next-deal": scene.toMove === null && !caughtUp() && !justChose,
    end: impatient && !sending,
    review: over?.replay && !justChose,
    replay: over?.replay && !justChose,
    again: over && !sending && !justChose,
    calls: state.seats.length === 4,
  };
  for (const [id, isOffered] of Object.entries(offered)) byId(id).hidden = !isOffered;
  byId("calls").classList.toggle("unoffered", scene.toMove === null || Boolean(scene.forfeit));
  if (over?.replay) [byId("replay").href, byId("review").href] = [over.replay, `${over.replay}#first-mistake`];
  tell("meaning", chosenCall().dataset.meaning);
}

function drawTrouble(scene, over) {
  byId("trouble").hidden = !(over?.trouble || over?.debug);
  tell("error", over?.trouble ?? [scene.said, scene.error].filter(Boolean).join("\n"));
  tell("log-path", over?.log && `Its log is ${over.log}`);
  byId("debugging").hidden = !over?.debug;
  byId("debug").textContent = over?.debug ?? "";
}

/**
 * Drawing replaces the cards, and hides buttons. `card` is the place of the one that had the focus.
 * The focus never moves by itself to a button that would leave a result or end the match.
 */
function keepFocus(card) {
  const active = document.activeElement;
  if (active !== document.body && active !== byId("prompt") && active.checkVisibility()) return;
  const same = document.querySelectorAll(".hand button")[card];
  const next = document.querySelector(".hand button:enabled, #pass:not([hidden])") ?? byId("prompt");
  (same && !same.disabled ? same : next).focus({ preventScroll: true });
}

byId("pass").onclick = () => make("pass");
byId("hint").onclick = askForHint;
byId("next-deal").onclick = nextDeal;
byId("end").onclick = () => act("end");
byId("again").onclick = () => act("again");
byId("calls").onchange = () => tell("meaning", chosenCall().dataset.meaning);
addEventListener("pointerdown", () => (byKeyboard = false));
addEventListener("keydown", (event) => {
  byKeyboard = true;
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.altKey || event.ctrlKey || event.metaKey || event.repeat) return;
  const button = byId({ p: "pass", h: "hint" }[event.key.toLowerCase()]);
  if (button && !button.hidden) button.click();
  document.querySelectorAll(CARDS)[Number(event.key) - 1]?.click();
});
connection.follow();
