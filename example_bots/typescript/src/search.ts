import type { Choice } from "./generated/zsir/v1/Choice";
import type { Turn__Output as Turn } from "./generated/zsir/v1/Turn";
import { Deal, PASS, deadlineFor, points, randomFor } from "./kit";
import { cost } from "./strategy";

/** Tries each move on many guesses at the hidden cards, and plays each guess out. */
export function search(turn: Turn, guesses: number): Choice {
  const [deadline, random, side] = [deadlineFor(turn), randomFor(turn), turn.seat % 2];
  const totals = turn.legal.map(() => 0);
  for (let made = 0; made < guesses && performance.now() < deadline; made++) {
    const guess = Deal.sample(turn, random);
    turn.legal.forEach((move, at) => {
      const deal = guess.copy();
      deal.play(move);
      while (!deal.over)
        deal.play(deal.legal.reduce((a, b) => (merit(deal, b) > merit(deal, a) ? b : a)));
      totals[at] += deal.cardPoints[side] + 40 * Math.min(1, deal.gamePoints[side]);
    });
  }
  return { move: turn.legal[totals.indexOf(Math.max(...totals))] };
}

/** The rule of thumb by which every seat plays a guess out. */
function merit(deal: Deal, move: string): number {
  if (move === PASS) return 0;
  if (!deal.led) return 2 * points(move) - cost(move);
  return (!deal.holding && deal.captures(move) ? 15 + deal.trickPoints : 0) - cost(move);
}
