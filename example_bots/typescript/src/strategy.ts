// A Zsírozás bot to start from. Try it: zsir match . random

import type { Choice } from "./generated/zsir/v1/Choice";
import type { DealEnd__Output as DealEnd } from "./generated/zsir/v1/DealEnd";
import type { Turn__Output as Turn } from "./generated/zsir/v1/Turn";

/** What you keep during one match. Each match starts with a new one. */
export class Memory {
  /** Your side's in the earlier deals, which a turn does not hold. */
  cardPoints = 0;
}

/** Called when a deal has been played out. */
export function dealEnded(end: DealEnd, memory: Memory): void {
  memory.cardPoints += end.table!.cardPoints[end.seat % 2];
}

/**
 * Called for each of your turns. Return one of turn.legal, with a call or a note if you like.
 * A card is its rank and then its suit: "Th" is the ten of hearts.
 */
export function choose(turn: Turn, memory: Memory): Choice {
  const choice = pick(turn);
  choice.call = advise(turn, choice.move!);
  if (turn.table!.dealNumber > 0 && turn.table!.tricks.length === 0) {
    choice.note = `${memory.cardPoints} card points in earlier deals`;
  }
  return choice;
}

function pick(turn: Turn): Choice {
  const trick = turn.table!.trick!; // the referee always sets both
  const advice = trick.plays[trick.plays.length - 2]?.call; // what your partner last called
  const holding = trick.holder % 2 === turn.seat % 2; // also true when you are to lead
  const cards = turn.legal.filter((move) => move !== "pass").sort((a, b) => cost(a) - cost(b));

  // A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
  if (!holding && (trick.points > 0 || advice !== "CALL_NO_BEAT")) {
    const led = rank(trick.plays[0].move);
    const capture = cards.find((card) => rank(card) === "7" || rank(card) === led);
    if (capture && (trick.points > 0 || cost(capture) === 0 || advice === "CALL_BEAT")) {
      return { move: capture, note: `for ${trick.points} points` };
    }
  }

  // You led, and an opponent holds the trick: you may let it go.
  if (turn.legal.includes("pass")) {
    return { move: "pass" };
  }

  const fat = cards.find(isFat);
  if (fat && holding && advice === "CALL_GREASE") {
    return { move: fat };
  }

  // Ideas: lead a rank that you hold twice, or search as search.ts does.
  return { move: cards[0] };
}

/** What to tell a partner who has yet to play in this circuit. */
function advise(turn: Turn, move: string): Choice["call"] {
  const { plays, points } = turn.table!.trick!;
  if (turn.table!.players === 2 || move === "pass" || plays.length % 4 >= 2) return undefined;
  const led = rank(plays[0]?.move ?? move);
  const captures = (card: string) => rank(card) === "7" || rank(card) === led;
  if (!captures(move)) return points > 0 || isFat(move) ? "CALL_BEAT" : "CALL_NO_BEAT";
  const canCaptureAgain = turn.hand.some((card) => card !== move && captures(card));
  return canCaptureAgain ? "CALL_GREASE" : "CALL_NO_GREASE";
}

/** How much it hurts to give this card away. */
export function cost(card: string): number {
  if (rank(card) === "7") return 20;
  return isFat(card) ? 10 : 0;
}

function isFat(card: string): boolean {
  return rank(card) === "A" || rank(card) === "T";
}

function rank(card: string): string {
  return card[0];
}
