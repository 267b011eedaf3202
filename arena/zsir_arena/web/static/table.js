// Draws one scene. The server works the scenes out, so there are no rules here.

import { drawCard } from "./cards.js";

const PLACES = { 2: ["bottom", "top"], 4: ["bottom", "left", "top", "right"] };

export const byId = (id) => document.getElementById(id);

/** Marks off a name that may be written from right to left, or it would reverse what is beside it. */
export const isolated = (name) => (/[\u0590-\u08ff\ufb1d-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u.test(name) ? `\u2068${name}\u2069` : name);

/** Children that are strings become text, never markup. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function drawPile(scene, seat, place, fresh) {
  const plays = scene.trick.filter(([who]) => who === seat);
  const cards = plays.filter(([, move]) => move !== "pass").map(([, move]) => drawCard(move));
  if (fresh && scene.seat === seat && plays.at(-1)?.[1] !== "pass") cards.at(-1)?.classList.add("new");
  if (scene.holder === seat) cards.at(-1)?.classList.add("holding");
  const led = scene.trick[0]?.[0] === seat ? [element("span", "led", "led")] : [];
  return element("div", `pile ${place}`, ...led, ...cards);
}

/** A seat's name, and what it last said in this trick. */
function drawPlate(match, scene, seat) {
  const [, move, call] = scene.trick.findLast(([who]) => who === seat) ?? [];
  const words = [move === "pass" && "pass", call && `“${call.replace("-", " ")}”`].filter(Boolean);
  const moving = scene.toMove === seat && !scene.taken && !scene.outcome;
  const number = match.seats.length > 2 ? [element("b", "", `${seat}`)] : [];
  const plate = element("div", moving ? "plate moving" : "plate", ...number, element("span", "name", match.seats[seat]));
  return element("div", "label", plate, element("span", "call", words.join(" ")));
}

function drawWorth(match, scene) {
  if (scene.holder === null) return element("div", "worth");
  const holder = element("span", "", `${scene.taken ? "Taken" : "Held"} by ${isolated(match.seats[scene.holder])}`);
  return element("div", "worth", holder, element("b", "", scene.points ? `${scene.points}` : ""));
}

/** A card, or the tile that stands for a pass. */
export const drawMove = (move) => (move === "pass" ? element("span", "card passing", "pass") : drawCard(move));

export const percent = (share) => `${Math.round(100 * share)}%`;

/** A hand with the value of each legal move on it. A card that was `played` from it is faded. */
function drawValued({ hand, values, better, played }, draw) {
  const moves = "pass" in values ? [...hand, "pass"] : hand;
  return moves.map((move) => {
    const held = element("div", "held", draw(move));
    held.classList.toggle("played", move === played);
    if (move in values) {
      const best = move[0] === better[0]; // cards of one rank are one move
      held.append(element("span", best ? "value best" : "value", percent(values[move])));
    }
    return held;
  });
}

/**
 * `viewer` sits at the bottom. `shows(seat)` says whether a hand is open, and `holdCard` makes each
 * of the viewer's own moves. `valued` is one seat's hand with its values. `ending` is a replay's last scene.
 */
export function drawTable(match, scene, { viewer = 0, shows = () => true, holdCard = drawMove, fresh = false, valued, ending }) {
  const players = match.seats.length;
  const placeOf = (seat) => PLACES[players][(seat - viewer + players) % players];
  const seats = match.seats.map((_, seat) => {
    const draw = seat === viewer ? holdCard : drawMove;
    const plain = () => scene.hands[seat].map((card) => draw(shows(seat) ? card : null));
    const hand = valued?.seat === seat ? drawValued(valued, draw) : plain();
    if (seat === viewer && scene.result) hand.push(element("p", "deal-result", scene.result)); // it has no cards left
    return element("div", `seat ${placeOf(seat)}`, drawPlate(match, scene, seat), element("div", "hand", ...hand));
  });
  const piles = match.seats.map((_, seat) => drawPile(scene, seat, placeOf(seat), fresh));
  byId("table").replaceChildren(
    element("div", scene.stock ? "stock" : "stock gone", drawCard(null), `${scene.stock} left`),
    ...seats,
    element("div", "middle", ...piles, drawWorth(match, scene)),
  );
  drawScore(match, scene, ending);
}

export const sideName = (match, side) => [...new Set(match.seats.filter((_, seat) => seat % 2 === side))].map(isolated).join(" + ");

function drawScore(match, scene, ending) {
  const status = element("p", "caption", element("span", "", `Deal ${scene.deal} · first to ${match.target}`));
  if (ending?.forfeit) status.append(element("span", "bad", `Forfeit at move ${ending.move}`));
  const figure = (number, unit) => element("span", "figure", element("b", "", `${number}`), ` ${unit}`);
  const sides = [0, 1].map((side) =>
    element("p", "side", element("span", "name", sideName(match, side)), figure(scene.cardPoints[side], "pts"), figure(scene.gamePoints[side], "game")),
  );
  byId("score").replaceChildren(status, ...sides);
}

/** Shows the text, or hides the element if there is none. */
export function tell(id, text) {
  byId(id).textContent = text || "";
  byId(id).hidden = !text;
}
