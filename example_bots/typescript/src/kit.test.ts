import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import type { Turn__Output as Turn } from "./generated/zsir/v1/Turn";
import { Deal, randomFor, unseen } from "./kit";

/** All that the seat to move knows of a deal. */
function seenOf({ hands, stock, ...open }: Pick<Deal, "hands" | "stock" | "toMove">) {
  const hidden = [...hands.toSpliced(open.toMove, 1).flat(), ...stock].sort();
  return { open, hidden, hand: hands[open.toMove], sizes: hands.map((hand) => hand.length) };
}

for (const line of execFileSync("zsir", ["vectors"], { encoding: "utf8" }).trim().split("\n")) {
  const { name, players, leader, deck, steps, game_points } = JSON.parse(line);

  test(`${players} players, ${name}`, () => {
    const deal = Deal.of(deck.split(" "), players, leader);
    const trickOf = (leader: number) => ({
      leader,
      holder: leader,
      points: 0,
      plays: [] as object[],
    });
    const table = {
      players,
      moveNumber: 1,
      cardPoints: [0, 0],
      tricks: [] as object[],
      trick: trickOf(leader),
    };
    for (const step of steps) {
      const same = (got: unknown, wanted: unknown) =>
        assert.deepEqual({ at: table.moveNumber, is: got }, { at: table.moveNumber, is: wanted });
      same([deal.toMove, deal.legal, deal.over], [step.seat, step.legal, false]);
      const turn = {
        seat: step.seat,
        hand: deal.hands[step.seat],
        randomSeed: 1,
        table,
      } as unknown as Turn;
      same(unseen(turn), step.unseen);
      same(seenOf(Deal.sample(turn, randomFor(turn))), seenOf(deal));

      deal.copy().play(deal.legal[0]); // which must not change it
      deal.play(step.move);
      same([deal.holder, deal.hands, deal.cardPoints], [step.holder, step.hands, step.card_points]);
      table.trick.plays.push({ move: step.move });
      Object.assign(table.trick, { holder: step.holder, points: step.trick_points });
      Object.assign(table, { cardPoints: step.card_points, moveNumber: table.moveNumber + 1 });
      if (step.taken)
        [table.tricks, table.trick] = [[...table.tricks, table.trick], trickOf(step.holder)];
    }
    assert.deepEqual([deal.over, deal.gamePoints], [true, game_points]);
  });
}
