"""Plays finals between imagined bots, by the product's own rounds and judgement."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from zsir_arena.stats.arrays import Floats
from zsir_arena.stats.duel import Duel
from zsir_arena.stats.final_result import FinalResult, judge
from zsir_arena.stats.head_to_head import Evidence, Pair
from zsir_arena.stats.ratings import ELO
from zsir_arena.stats.rounds import next_round

REAL_LUCK = 0.45
"""Between close bots, taking out the luck removes about this share of the variance."""


class Simulated(NamedTuple):
    result: FinalResult
    evidence: Evidence
    matches: int
    starts: int
    rounds: int

    @property
    def ranks(self) -> list[tuple[int, int]]:
        return [(place.rank, place.bot) for place in self.result.places]


def chances_of(strengths: Iterable[float]) -> Floats:
    """Give the chance that each bot beats each other one, from their strengths in Elo."""
    elo = np.array(list(strengths), np.float64)
    return np.asarray(1 / (1 + np.exp((elo - elo[:, None]) / ELO)), np.float64)


def with_throws(chances: Floats, accomplices: Iterable[int], favoured: int) -> Floats:
    thrown = chances.copy()
    for accomplice in accomplices:
        thrown[accomplice, favoured], thrown[favoured, accomplice] = 0, 1
    return thrown


def play_duel(chance: float, matches: int, luck: float, rng: np.random.Generator) -> Duel:
    """The cards move the chance of each match up or down, which explains `luck` of the variance."""
    swing = np.sqrt(luck) * min(chance, 1 - chance)
    lucky = int(rng.binomial(matches, 0.5))
    won_lucky = int(rng.binomial(lucky, chance + swing))
    won_unlucky = int(rng.binomial(matches - lucky, chance - swing))
    measured = float(np.sqrt(luck)) / 2
    total, in_wins = measured * (2 * lucky - matches), measured * (won_lucky - won_unlucky)
    return Duel(matches, won_lucky + won_unlucky, total, in_wins, matches * measured**2)


def simulate(
    chances: Floats,
    top: int,
    seed: int,
    margin: float = 10,
    luck: float = REAL_LUCK,
    accounts: Mapping[int, str] = {},
    earlier: Evidence | None = None,
    most_rounds: int = 1000,
) -> Simulated:
    """A bot's id is its row in `chances`. An `earlier` final is played on, with its own field."""
    rng, matches, starts, rounds = np.random.default_rng(seed), 0, 0, 0
    duels: dict[Pair, Duel] = dict(earlier.duels) if earlier else {}
    evidence = Evidence(
        earlier.bots if earlier else range(len(chances)), duels, top, margin, accounts
    )
    while rounds < most_rounds and (to_play := next_round(evidence).matches):
        for pair, more in to_play.items():
            duels[pair] = duels.get(pair, Duel()).plus(play_duel(chances[pair], more, luck, rng))
        matches, starts, rounds = matches + sum(to_play.values()), starts + len(to_play), rounds + 1
    return Simulated(judge(evidence), evidence, matches, starts, rounds)
