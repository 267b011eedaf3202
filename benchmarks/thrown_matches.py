"""Simulates fields with and without an accomplice, to measure how often odd results are listed."""

import sys
from typing import NamedTuple

import numpy as np

from zsir_arena.copies.results import NOT_LOOKED_AT, find_oddities
from zsir_arena.stats.ratings import ELO, Pairs

STYLE_ELO = 25.0


class Round(NamedTuple):
    bots: int
    matches: int
    thrown: float = 0.0
    """The accomplice throws this share of its matches against the bot that it helps."""


def listed(rounds: list[Round], rng: np.random.Generator) -> list[tuple[int, int]]:
    """Play the rounds, each among the best, and look at the bots of the last one.

    Bot 3 is the accomplice of bot 2. The first six are 20 Elo apart.
    """
    size, last = rounds[0].bots, rounds[-1].bots
    elo = np.concatenate([-20.0 * np.arange(6), -120 - np.abs(rng.normal(0, 200, size))])[:size]
    style = np.triu(rng.normal(0, STYLE_ELO, (size, size)), 1)
    honest = 1 / (1 + np.exp((elo - elo[:, None] - style) / ELO))
    wins = np.zeros((size, size))
    for bots, matches, thrown in rounds:
        chance = honest[:bots, :bots].copy()
        chance[2, 3] += thrown * (1 - chance[2, 3])
        won = np.triu(rng.binomial(matches, chance), 1)
        wins[:bots, :bots] += won + np.tril(matches - won.T, -1)
    accounts = np.where(np.arange(size) < last, np.arange(size), NOT_LOOKED_AT)
    return [(odd.winner, odd.loser) for odd in find_oddities(Pairs.of_matrix(wins), accounts)]


def fields(thrown: float) -> dict[str, list[Round]]:
    found = {
        "4 bots, 2,000 a pair": [Round(4, 2000, thrown)],
        "60 bots, 20 a pair": [Round(60, 20, thrown)],
        "60 bots, 1,000 a pair": [Round(60, 1000, thrown)],
    }
    for last in (4, 6):
        for when, early in ("in the last round", 0.0), ("throughout", thrown):
            rounds = [Round(60, 10, early), Round(16, 200, early), Round(last, 2000, thrown)]
            found[f"a final down to {last}, thrown {when}"] = rounds
    return found


def main() -> None:
    runs, rng = int(sys.argv[1]) if sys.argv[1:] else 300, np.random.default_rng(0)
    for thrown in (0.0, 1.0, 0.5, 0.25):
        for name, rounds in fields(thrown).items():
            outcomes = [listed(rounds, rng) for _ in range(runs)]
            guilty = {(2, 3)} if thrown else set()
            found = np.mean([bool(guilty & set(pairs)) for pairs in outcomes])
            wrong = np.mean([bool(set(pairs) - guilty) for pairs in outcomes])
            print(f"{thrown:4.0%} thrown, {name}: found {found:.1%}, an honest pair {wrong:.1%}")


if __name__ == "__main__":
    main()
