// Draws one scene. The server works the scenes out, so there are no rules here.

import { drawCard } from "./cards.js";

const PLACES = { 2: ["bottom", "top"], 4: ["bottom", "left", "top", "right"] };

export const byId = (id) => document.getElementById(id);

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
  const [, move, call] = plays.at(-1) ?? [];
  const words = [move === "pass" && "pass", call && `“${call.replace("-", " ")}”`].filter(Boolean);
  const bubble = words.length ? [element("span", "call", words.join(" "))] : [];
  return element("div", `pile ${place}`, ...cards, ...bubble);
}

export const percent = (share) => `${Math.round(100 * share)}%`;

/** A hand with the value of each legal move on it. A card that was `played` from it is faded. */
function drawValued({ hand, values, better, played }, draw) {
  const moves = "pass" in values ? [...hand, "pass"] : hand;
  return moves.map((move) => {
    const held = element("div", "held", move === "pass" ? element("span", "card passing", "pass") : draw(move));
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
 * of the viewer's own cards. `valued` is one seat's hand with its values.
 */
export function drawTable(match, scene, { viewer = 0, shows = () => true, holdCard = drawCard, fresh = false, valued }) {
  const players = match.seats.length;
  const placeOf = (seat) => PLACES[players][(seat - viewer + players) % players];
  const seats = match.seats.map((name, seat) => {
    const draw = seat === viewer ? holdCard : drawCard;
    const plain = () => scene.hands[seat].map((card) => draw(shows(seat) ? card : null));
    const hand = valued?.seat === seat ? drawValued(valued, draw) : plain();
    const moving = scene.toMove === seat && !scene.taken && !scene.outcome;
    const plate = element("div", moving ? "name moving" : "name", name);
    plate.title = `Seat ${seat}: ${name}`;
    return element("div", `seat ${placeOf(seat)}`, plate, element("div", "hand", ...hand));
  });
  const piles = match.seats.map((_, seat) => drawPile(scene, seat, placeOf(seat), fresh));
  const holder = match.seats[scene.holder];
  const worth = holder ? `${scene.taken ? "Taken" : "Held"} by ${holder}${scene.points ? ` · ${scene.points}` : ""}` : "";
  byId("table").replaceChildren(
    element("div", scene.stock ? "stock" : "stock gone", drawCard(null), `${scene.stock} left`),
    ...seats,
    element("div", "middle", ...piles, element("div", "worth", worth)),
  );
  drawScore(match, scene);
}

export const sideName = (match, side) => [...new Set(match.seats.filter((_, seat) => seat % 2 === side))].join(" + ");

function drawScore(match, scene) {
  const heads = ["Points", `Game, to ${match.target}`].map((text) => element("th", "number", text));
  const rows = [0, 1].map((side) => {
    const points = [scene.cardPoints[side], scene.gamePoints[side]].map((n) => element("td", "number", `${n}`));
    return element("tr", "", element("th", "", sideName(match, side)), ...points);
  });
  const head = element("thead", "", element("tr", "", element("th", "", "Side"), ...heads));
  byId("score").replaceChildren(element("table", "", head, element("tbody", "", ...rows)));
}

/** Shows the text, or hides the element if there is none. */
export function tell(id, text) {
  byId(id).textContent = text ?? "";
  byId(id).hidden = !text;
}
