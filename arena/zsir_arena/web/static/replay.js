// A replay: steps through a match's scenes, and keeps all that is on screen in the page's address.

import "./copy.js";
import { Mistakes } from "./mistakes.js";
import { byId, drawTable, sideName, tell } from "./table.js";

const match = JSON.parse(byId("match").textContent);
// The scenes come as a list for each key.
match.scenes = match.scenes.said.map((_, at) => Object.fromEntries(Object.entries(match.scenes).map(([key, values]) => [key, values[at]])));
const last = match.scenes.length - 1;
const mistakes = match.review && new Mistakes(match);
const usuallyFollowed = byId("followed")?.value;
let at = 0;
let timer = null;

const placeOf = (scene) => (scene.move ? `move-${scene.move}` : `deal-${scene.deal}`);

function show(index) {
  const previous = at;
  at = Math.max(0, Math.min(last, index));
  const scene = match.scenes[at];
  const seat = byId("seat").value;
  const shows = (other) => seat === "" || other === Number(seat);
  const open = shows(scene.seat);
  const valued = open && mistakes ? mistakes.decisionAt(scene) : undefined;
  drawTable(match, scene, { viewer: Number(seat), shows, fresh: at === previous + 1, valued, ending: match.scenes[last] });
  if (mistakes) showMistakes(seat, valued);

  const said = (!open && scene.saidToOthers) || scene.said;
  byId("scrub").value = at;
  byId("scrub").setAttribute("aria-valuetext", `${said} ${scene.result ?? ""}`);
  byId("link").textContent = scene.move ? `Move ${scene.move}` : `Deal ${scene.deal}`;
  byId("link").hash = linkTo(scene, seat);
  tell("think", scene.think && `thought for ${scene.think}`);
  tell("said", said);
  tell("outcome", scene.outcome);
  tell("error", open && scene.error);
  tell("note", open && scene.note);
  tell("values", open && scene.values && `Its own values: ${scene.values}`);
  showLuck(scene, seat === "");
  byId("debugging").hidden = !scene.move;
  byId("debug").textContent = scene.move ? `${match.debug[scene.seat]} --move ${scene.move}` : "";
}

function linkTo(scene, seat) {
  const followed = byId("followed")?.value;
  const review = !seat && followed !== usuallyFollowed && `review=${followed}`;
  return [placeOf(scene), seat && `seat=${seat}`, review].filter(Boolean).join("&");
}

function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  choose(byId("seat"), link.get("seat"), "");
  // A bot that has two seats is listed under its first.
  if (mistakes) choose(byId("followed"), `${match.seats.indexOf(match.seats[link.get("review")])}`, usuallyFollowed);
  show(match.scenes.findIndex((scene) => link.has(placeOf(scene))));
}

function choose(select, value, usual) {
  select.value = [...select.options].some((option) => option.value === value) ? value : usual;
}

function showMistakes(seat, valued) {
  byId("followed").disabled = seat !== "";
  if (seat) byId("followed").value = match.seats.indexOf(match.seats[seat]);
  if (byId("report")) byId("report").href = byId("followed").selectedOptions[0].dataset.report;
  mistakes.draw(valued, goTo);
}

// Luck depends on every hand, so no single seat could have seen it.
function showLuck(scene, open) {
  const wins = Math.abs(scene.luck).toFixed(2);
  const side = sideName(match, Number(scene.luck < 0));
  byId("luck").hidden = !open;
  byId("lucky").textContent = Number(wins) ? `+${wins} to ${side}` : "even";
  byId("now").setAttribute("transform", `translate(${at + 0.5})`);
}

/** Fills the space between the middle and each scene's luck, a step to a scene. Up is side 0's. */
function drawLuck() {
  const reach = 1.1 * Math.max(0.5, ...match.scenes.map(({ luck }) => Math.abs(luck)));
  const steps = match.scenes.flatMap(({ luck }, place) => [place, place + 1].map((x) => `${x},${50 - (50 * luck) / reach}`));
  document.querySelector("#luck svg").setAttribute("viewBox", `0 0 ${last + 1} 100`);
  document.querySelector("#luck polygon").setAttribute("points", `0,50 ${steps.join(" ")} ${last + 1},50`);
}

// Not on every step of a scrub: browsers limit how often the address may change.
function settle(index) {
  show(index);
  history.replaceState(null, "", byId("link").hash);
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
  const scene = match.scenes[at];
  timer = setTimeout(playOn, scene.result ? 4000 : scene.taken ? 1500 : 700);
}

function goTo(index) {
  pause();
  settle(index);
}

const KEYS = {
  ArrowLeft: () => goTo(at - 1),
  ArrowRight: () => goTo(at + 1),
  Home: () => goTo(0),
  End: () => goTo(last),
  " ": () => (timer ? pause() : playOn()),
  m: () => mistakes && goTo(mistakes.after(at)),
};

byId("back").onclick = KEYS.ArrowLeft;
byId("forward").onclick = KEYS.ArrowRight;
byId("play").onclick = KEYS[" "];
byId("scrub").oninput = (event) => {
  pause();
  show(Number(event.target.value));
};
byId("scrub").onchange = byId("seat").onchange = () => settle(at);
addEventListener("hashchange", () => location.hash !== "#main" && followLink());
// A button that was clicked gives up the focus, or Space would press it again.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
// A list keeps its keys for up and down, and a button that was reached by Tab keeps Space.
addEventListener("keydown", (event) => {
  const theirs = event.key === " " && event.target.matches("button");
  if (theirs || event.altKey || event.ctrlKey || event.metaKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});
// From the disk, a browser saves no file that a page merely links to.
byId("download").href = URL.createObjectURL(new Blob([`${match.record}\n`], { type: "application/x-ndjson" }));
byId("scrub").max = last;
drawLuck();
// They come disabled, since on a slow connection the page is there well before this script.
for (const id of ["back", "play", "forward", "scrub", "seat"]) byId(id).disabled = false;
followLink();
if (mistakes) {
  byId("next-mistake").onclick = KEYS.m;
  byId("followed").onchange = () => settle(at);
  mistakes.load().then(() => (location.hash === "#first-mistake" ? KEYS.m() : show(at)));
}
