"""In simulation: the matches that a ladder needs to rank its bots, against random pairing."""

from random import Random

import numpy as np

from zsir_arena.ladder.matchmaking import Knowledge, Matchmaker
from zsir_arena.stats.arrays import Floats

PAIRING = 20  # matches


def misorder(knowledge: Knowledge, truth: Floats) -> float:
    """The share of pairs of bots that are ranked the wrong way round."""
    rating = knowledge.rating[: len(truth)]
    wrong = (rating > rating[:, None]) != (truth > truth[:, None])
    return float(wrong.sum() / (len(truth) * (len(truth) - 1)))


def errors(seed: int, bots: int, spread: float, fits: int, at_random: bool) -> list[float]:
    """After each fit, between which every bot plays about two pairings."""
    dice, rng = np.random.default_rng(seed), Random(seed)
    truth, wins = dice.normal(1500, spread, bots), np.zeros((bots, bots))
    matchmaker, field, curve = Matchmaker(1, 10**9, rng), range(bots), []
    for _ in range(fits):
        for _ in field:
            pair = None if at_random else matchmaker.table(field, lambda *_: True)
            one, other = pair or rng.sample(field, 2)
            won = dice.binomial(PAIRING, 1 / (1 + 10 ** ((truth[other] - truth[one]) / 400)))
            wins[one, other] += won
            wins[other, one] += PAIRING - won
        matchmaker.learn(Knowledge.of_matrix(field, wins))
        curve.append(misorder(matchmaker.knowledge, truth))
    return curve


def matches_needed(goal: float, runs: int, bots: int, spread: float, at_random: bool) -> float:
    """For the mean share of misordered pairs to fall to `goal`."""
    curve = np.mean([errors(seed, bots, spread, 30, at_random) for seed in range(runs)], axis=0)
    played = np.arange(1, len(curve) + 1) * bots * PAIRING
    # The error falls as a power of the matches, and a fitted line is steadier than one crossing.
    slope, start = np.polyfit(np.log(played[2:]), np.log(curve[2:]), 1)
    return float(np.exp((np.log(goal) - start) / slope))


def main() -> None:
    for spread, goal in (150, 0.04), (300, 0.025):
        ours, random = (matches_needed(goal, 60, 40, spread, chance) for chance in (False, True))
        print(
            f"40 bots with a spread of {spread} Elo, until {1 - goal:.1%} of pairs are in order: "
            f"{ours:,.0f} matches against {random:,.0f} at random, {1 - ours / random:.0%} fewer"
        )


if __name__ == "__main__":
    main()
