// A Zsírozás bot to start from. Try it: zsir match . random

import type { Choice } from "./generated/zsir/v1/Choice";
import type { Turn__Output as Turn } from "./generated/zsir/v1/Turn";

/**
 * Called for each of your turns. Return one of turn.legal, with a call or a note if you like.
 * A card is its rank and then its suit: "Th" is the ten of hearts.
 */
export function choose(turn: Turn): Choice {
  const trick = turn.table!.trick!; // the referee always sets both
  const holding = trick.holder % 2 === turn.seat % 2; // also true when you are to lead
  const cards = turn.legal.filter((move) => move !== "pass").sort((a, b) => cost(a) - cost(b));

  // A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
  if (!holding) {
    const led = rank(trick.plays[0].move);
    const capture = cards.find((card) => rank(card) === "7" || rank(card) === led);
    if (capture && (trick.points > 0 || cost(capture) === 0)) {
      return { move: capture, note: `for ${trick.points} points` };
    }
  }

  // You led, and an opponent holds the trick: you may let it go.
  if (turn.legal.includes("pass")) {
    return { move: "pass" };
  }

  // Ideas: lead a rank that you hold twice, search as search.ts does, or advise your partner with
  // { move, call: "CALL_GREASE" }.
  return { move: cards[0] };
}

/** How much it hurts to give this card away. */
export function cost(card: string): number {
  if (rank(card) === "7") return 20;
  return rank(card) === "A" || rank(card) === "T" ? 10 : 0;
}

function rank(card: string): string {
  return card[0];
}
