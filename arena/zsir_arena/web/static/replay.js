import "./copy.js";
import { Mistakes } from "./mistakes.js";
import { byId, drawTable, sideName, tell } from "./table.js";

const match = JSON.parse(byId("match").textContent);
const last = match.scenes.length - 1;
const mistakes = match.review && new Mistakes(match);
let at = 0;
let timer = null;

function show(index) {
  const previous = at;
  at = Math.max(0, Math.min(last, index));
  const scene = match.scenes[at];
  const seat = byId("seat").value;
  const shows = (other) => seat === "" || other === Number(seat);
  const valued = shows(scene.seat) && mistakes ? mistakes.decisionAt(scene) : undefined;
  drawTable(match, scene, { viewer: Number(seat), shows, fresh: at === previous + 1, valued });
  if (mistakes) showMistakes(seat, valued);

  byId("scrub").value = at;
  byId("scrub").setAttribute("aria-valuetext", scene.said);
  byId("link").textContent = scene.move ? `Move ${scene.move}` : "New deal";
  byId("link").href = scene.move ? `#move-${scene.move}` : "#";
  tell("think", scene.think && `thought for ${scene.think}`);
  tell("said", scene.said);
  tell("note", shows(scene.seat) ? scene.note : "");
  tell("values", shows(scene.seat) && scene.values ? `Its own values: ${scene.values}` : "");
  tell("outcome", scene.outcome);
  showLuck(scene, seat === "");
  byId("debugging").hidden = !scene.move;
  byId("debug").textContent = `${match.debug} --move ${scene.move}`;
}

function showMistakes(seat, valued) {
  byId("followed").disabled = seat !== "";
  if (seat) byId("followed").value = match.seats.indexOf(match.seats[seat]);
  byId("report").href = byId("followed").selectedOptions[0].dataset.report;
  mistakes.draw(valued, goTo);
}

// Luck depends on every hand, so no single seat could have seen it.
function showLuck(scene, open) {
  const wins = Math.abs(scene.luck).toFixed(2);
  const side = sideName(match, Number(scene.luck < 0));
  byId("luck").hidden = !open;
  byId("lucky").textContent = Number(wins) ? `${side} +${wins}` : "even";
  byId("now").setAttribute("transform", `translate(${at + 0.5})`);
}

// Not on every step of a scrub: browsers limit how often the address may change.
function settle(index) {
  show(index);
  history.replaceState(null, "", byId("link").href);
}

function pause() {
  clearTimeout(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function playOn() {
  settle(at === last ? 0 : at + 1);
  if (at === last) return pause();
  byId("play").textContent = "Pause";
  timer = setTimeout(playOn, match.scenes[at].taken ? 1500 : 700);
}

function goTo(index) {
  pause();
  settle(index);
}

function followLink() {
  const move = Number(location.hash.replace("#move-", ""));
  if (location.hash !== "#main") show(match.scenes.findIndex((scene) => scene.move === move));
}

const toggle = () => (timer ? pause() : playOn());
const KEYS = {
  ArrowLeft: () => goTo(at - 1),
  ArrowRight: () => goTo(at + 1),
  Home: () => goTo(0),
  End: () => goTo(last),
  " ": toggle,
  m: () => mistakes && goTo(mistakes.after(at)),
};

byId("back").onclick = KEYS.ArrowLeft;
byId("forward").onclick = KEYS.ArrowRight;
byId("play").onclick = toggle;
byId("scrub").oninput = (event) => {
  pause();
  show(Number(event.target.value));
};
byId("scrub").onchange = () => settle(at);
byId("seat").onchange = () => show(at);
addEventListener("hashchange", followLink);
addEventListener("keydown", (event) => {
  const theirs = event.target.matches(event.key === " " ? "select, button" : "select");
  if (theirs || event.altKey || event.ctrlKey || event.metaKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});
show(0);
followLink();
if (mistakes) {
  byId("next-mistake").onclick = KEYS.m;
  byId("followed").onchange = () => show(at);
  await mistakes.load();
  show(at);
  if (location.hash === "#mistakes") KEYS.m();
}
