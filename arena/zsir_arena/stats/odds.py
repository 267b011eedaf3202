"""Estimates the chance of winning a deal after a draw, by a network from scripts/fit_odds.py.

Its input is a list of features, each of which adds its own weights to the first layer. They are all
from the leader's view, and know a rank only as a seven, fat (ace or ten) or plain.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from zsir import Rank
from zsir_arena.stats.arrays import Ints, Singles
from zsir_arena.stats.draws import IN_HAND, IN_STOCK, RANKS, Draws

_SEVEN, _FAT, _PLAIN = range(3)
_KIND_OF_RANK = {Rank.SEVEN: _SEVEN, Rank.ACE: _FAT, Rank.TEN: _FAT}
_KIND = np.array([_KIND_OF_RANK.get(rank, _PLAIN) for rank in RANKS])
_DIGITS = np.arange(5 * IN_STOCK)[:, None] // [*IN_HAND, IN_STOCK] % 5
_POSSIBLE = _DIGITS.sum(axis=1) <= 4
_SPREADS = int(_POSSIBLE.sum())

# Where each family of features starts.
_SCORES = 3 * _SPREADS
_STAGES = _SCORES + 9 * 9
FEATURES = _STAGES + 33 * 4


class Odds(NamedTuple):
    first: Singles
    second: Singles
    bias: Singles
    last: Singles

    def layers(self, first: Singles) -> tuple[Singles, Singles, Singles]:
        """Return each layer's output, given the summed weights of the features.

        The last is the chance that the leader's side wins.
        """
        first = np.maximum(first, 0, out=first)
        second = np.maximum(first @ self.second + self.bias, 0)
        return first, second, (1 + np.tanh(second @ self.last / 2)) / 2


@cache
def fitted_odds(players: int) -> Odds:
    with files(__package__).joinpath(f"odds-{players}.npz").open("rb") as file:
        stored = np.load(file)
        return Odds(*(stored[name].astype(np.float32) for name in Odds._fields))


@cache
def _spreads(players: int) -> Ints:
    """Return a table that gives a feature's number for a leader and a rank's whereabouts.

    Only possible whereabouts are numbered, and the hands are counted from the leader's.
    """
    numbers = np.cumsum(_POSSIBLE) - 1
    rest = _DIGITS[:, players:] @ [*IN_HAND, IN_STOCK][players:]
    turned = (np.roll(_DIGITS[:, :players], -leader, axis=1) for leader in range(players))
    return np.array([numbers[hands @ IN_HAND[:players] + rest] for hands in turned])


class Features(NamedTuple):
    before: Ints
    """Each draw has a row with one feature for each rank, and then the table's features."""
    after: Ints
    """For each draw and rank, this feature replaces that rank's if it is the one drawn."""


def features_of(draws: Draws, players: int) -> Features:
    spreads, leader = _spreads(players), draws.leader[:, None]
    moved = draws.whereabouts + np.take(IN_HAND, draws.seat)[:, None] - IN_STOCK
    moved = np.where(draws.whereabouts < IN_STOCK, draws.whereabouts, moved)
    ours, theirs = np.take_along_axis(draws.card_points, (leader + np.arange(2)) % 2, 1).T // 10
    table = _SCORES + 9 * ours + theirs, _STAGES + 4 * draws.stock_size + draws.hand_size
    before = np.column_stack([_KIND * _SPREADS + spreads[leader, draws.whereabouts], *table])
    return Features(before, _KIND * _SPREADS + spreads[leader, moved])


def chances_by_rank(odds: Odds, features: Features) -> Singles:
    """Return, for each draw and rank, the leader's chance if that is the rank drawn."""
    # One large array, as the allocator then keeps its memory from call to call: twice as quick.
    gathered = odds.first[np.hstack([features.after, features.before])]
    first, before = np.split(gathered, [len(RANKS)], axis=1)
    first -= before[:, : len(RANKS)]
    first += before.sum(axis=1, keepdims=True)
    # Left as many small products: a large one would start threads, which crawl on busy cores.
    return odds.layers(first)[-1]
