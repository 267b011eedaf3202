// Draws the 32 cards, on a face 60 wide and 94 high. Each suit has its own shape.

const RANKS = { 7: "seven", 8: "eight", 9: "nine", T: "ten", U: "under", O: "over", K: "king", A: "ace" };
const INK = "#2b2118";

// Each emblem fits a circle of radius 11.
const SUITS = {
  a: {
    name: "acorns",
    colour: "#8a4b14",
    emblem: `<path d="M0-11C5-8.5 6.5-3 6 2H-6C-6.5-3-5-8.5 0-11Z" fill="#d98324"/>
      <path d="M0-11C5-8.5 6.5-3 6 2H0Z" fill="#b4561c"/>
      <path d="M-8 1H8C8 6 4.5 8 1.2 8.4V11.5H-1.2V8.4C-4.5 8-8 6-8 1Z" fill="#5d4a1e"/>`,
  },
  l: {
    name: "leaves",
    colour: "#22693a",
    emblem: `<path d="M0-11.5C3-7 9-4.5 9 1.5 9 6.5 3.5 8 1 6V11.5H-1V6C-3.5 8-9 6.5-9 1.5-9-4.5-3-7 0-11.5Z" fill="#22693a"/>
      <path d="M0-11.5V6H-1C-3.5 8-9 6.5-9 1.5-9-4.5-3-7 0-11.5Z" fill="#6aa83c"/>
      <path d="M0 3-5-1M0 3 5-1M0-1-3-4M0-1 3-4" stroke="#fffaf0" stroke-width=".7"/>`,
  },
  h: {
    name: "hearts",
    colour: "#c1272d",
    emblem: `<path d="M0 10C-4 5-10 1.5-10-4-10-10-2.5-11 0-5 2.5-11 10-10 10-4 10 1.5 4 5 0 10Z" fill="#dd3b3b"/>
      <path d="M0 10V-5C2.5-11 10-10 10-4 10 1.5 4 5 0 10Z" fill="#b01e28"/>`,
  },
  b: {
    name: "bells",
    colour: "#1f5a8c",
    emblem: `<circle cy="9" r="2.4" fill="#1f5a8c"/><circle cy="-1" r="9" fill="#ecb628"/>
      <path d="M-8.8-3H8.8A9 9 0 0 1 8.6 1.8H-8.6A9 9 0 0 1-8.8-3Z" fill="#1f5a8c"/>
      <path d="M0 4V8" stroke="#7a5410" stroke-width="1.4"/>`,
  },
};

const emblem = (suit, x, y, size) => `<g transform="translate(${x} ${y}) scale(${size})">${suit.emblem}</g>`;

function pips(suit, number) {
  const rows = [30, 46, 62, 78].flatMap((y) => [[21, y], [45, y]]);
  const places = {
    7: [...rows.slice(2), [33, 30]],
    8: rows,
    9: [...rows, [33, 54]],
    10: [...rows, [33, 38], [33, 70]],
  }[number];
  return places.map(([x, y]) => emblem(suit, x, y - 1, 0.6)).join("");
}

// As on the old packs, the over holds its suit high and the under holds it low.
function figure(suit, hat, emblemHeight) {
  return `<path d="M10 88V72Q10 58 27 56 44 58 44 72V88Z" fill="${suit.colour}"/>
    <path d="M21 57 27 68 33 57Z" fill="#fffaf0"/><path d="M27 68V88" stroke="#ecb628" stroke-width="2"/>
    <circle cx="27" cy="47" r="9.5" fill="#f0cda6"/>
    <path d="M23.5 46v1M30.5 46v1" stroke="${INK}" stroke-width="1.6" stroke-linecap="round"/>
    <path d="M20 50q3.5 3.5 7 .5 3.5 3 7-.5-2 5-7 2.5-5 2.5-7-2.5Z" fill="${INK}"/>
    ${hat}<circle cx="46" cy="${emblemHeight}" r="10.5" fill="#fffaf0"/>${emblem(suit, 46, emblemHeight, 0.85)}`;
}

const FACES = {
  U: (suit) => figure(suit, `<path d="M17 43Q18 33 28 34 38 35 41 42Z" fill="${suit.colour}"/>`, 77),
  O: (suit) =>
    figure(
      suit,
      `<path d="M29 34Q30 25 37 25 36 32 31 36Z" fill="#ecb628"/>
       <path d="M12 42 19 39 20 31H33L35 39 42 42Z" fill="${INK}"/>`,
      16,
    ),
  K: (suit) =>
    figure(suit, `<path d="M18 41 16 28 22 33 27 25 32 33 38 28 36 41Z" fill="#ecb628" stroke="#9b7212" stroke-width=".8"/>
      <path d="M20 53Q27 57 34 53 33 63 27 65 21 63 20 53Z" fill="#d9d2c4"/>`, 16),
  A: (suit) => `<circle cx="31" cy="54" r="23" fill="none" stroke="#ecb628" stroke-width="2.5" stroke-dasharray="1 3.5" stroke-linecap="round"/>
    ${emblem(suit, 31, 54, 1.65)}`,
};

const BACK = `<rect x="4" y="4" width="52" height="86" rx="3" fill="#8f2a1d"/>
  <rect x="7.5" y="7.5" width="45" height="79" rx="2" fill="none" stroke="#e9c37a" stroke-width=".8"/>
  <path d="M30 20 46 47 30 74 14 47Z M30 33 38 47 30 61 22 47Z" fill="none" stroke="#e9c37a"/><circle cx="30" cy="47" r="2.5" fill="#e9c37a"/>`;

const cardName = (card) => `${RANKS[card[0]]} of ${SUITS[card[1]].name}`;

export const moveName = (move) => (move === "pass" ? "passing" : `the ${cardName(move)}`);

function face(card) {
  const suit = SUITS[card[1]];
  const index = card[0] === "T" ? "10" : card[0];
  const picture = FACES[card[0]]?.(suit) ?? pips(suit, Number(index));
  return `${picture}<text x="12.5" y="18" text-anchor="middle" fill="${suit.colour}" font-size="18" letter-spacing="-2.5">${index}</text>
    ${emblem(suit, 9, 26, 0.4)}`;
}

/** A card such as "Th" as an SVG element, or with null its back. */
export function drawCard(card) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 60 94");
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", card ? cardName(card) : "hidden card");
  svg.classList.add("card");
  if (card) svg.dataset.card = card;
  svg.innerHTML = `<rect x=".4" y=".4" width="59.2" height="93.2" rx="5" fill="#fffaf0" stroke="#c9bfa8" stroke-width=".8"/>${card ? face(card) : BACK}`;
  return svg;
}
