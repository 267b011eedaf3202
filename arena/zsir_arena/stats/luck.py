"""Measures how much the cards favoured side 0, in wins.

A card's luck is the chance of winning after it, less the mean of that chance over all the cards
that the stock could have given. However poor the estimate of chances, that has a mean of zero.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from zsir_arena.records.format import Record
from zsir_arena.stats.arrays import Floats, Singles
from zsir_arena.stats.draws import IN_STOCK, Draws, draws_of
from zsir_arena.stats.odds import chances_by_rank, features_of, fitted_odds

_AWARDS = {1: 0.88, 2: 0.09, 3: 0.03}  # roughly how often a deal is won by each


def luck_of_cards(draws: Draws, chances: Singles) -> Floats:
    """Return how much each draw changed side 0's chance of winning its deal."""
    expected = (chances * (draws.whereabouts // IN_STOCK)).sum(axis=1) / draws.stock_size
    for_leader: Floats = chances[np.arange(len(chances)), draws.rank] - expected
    return np.where(draws.leader % 2, -for_leader, for_leader)


def luck_of_matches(records: Sequence[Record]) -> list[float]:
    """Return side 0's luck in each match. All must have the same number of players."""
    draws, luck = _luck_toward_matches(records)
    match_of_deal = np.repeat(np.arange(len(records)), [len(r["deals"]) for r in records])
    return list(map(float, np.bincount(match_of_deal[draws.deal], luck, len(records))))


def luck_by_move(record: Record) -> list[list[float]]:
    """Return, for each deal, the match's luck so far when it was dealt and after each move."""
    draws, luck = _luck_toward_matches([record])
    course = []
    so_far = 0.0
    for number, deal in enumerate(record["deals"]):
        own, moves = draws.deal == number, len(deal["moves"].split())
        steps = so_far + np.bincount(draws.move[own], luck[own], moves + 1).cumsum()
        course.append(steps.tolist())
        so_far = steps[-1]
    return course


def _luck_toward_matches(records: Sequence[Record]) -> tuple[Draws, Floats]:
    players = records[0]["players"]
    draws = draws_of((deal for record in records for deal in record["deals"]), players)
    luck = luck_of_cards(draws, chances_by_rank(fitted_odds(players), features_of(draws, players)))
    stakes = np.array([stake for record in records for stake in _stakes(record)])
    return draws, luck * stakes[draws.deal]


def _stakes(record: Record) -> list[float]:
    """Return, for each deal, how much likelier winning it makes the match than losing it does."""
    ours = theirs = record["target"]
    stakes = []
    for deal in record["deals"]:
        won, lost = _after_a_deal(ours, theirs)
        stakes.append(won - lost)
        ours, theirs = ours - deal["game_points"][0], theirs - deal["game_points"][1]
    return stakes


@cache
def _after_a_deal(ours: int, theirs: int) -> tuple[float, float]:
    """Return our chance of winning the match if we win the next deal, and if we lose it.

    `ours` and `theirs` are the game points that each side still needs.
    """

    def chance(ours: int, theirs: int) -> float:
        if ours <= 0:
            return 1
        if theirs <= 0:
            return 0
        return sum(_after_a_deal(ours, theirs)) / 2

    won = sum(share * chance(ours - award, theirs) for award, share in _AWARDS.items())
    lost = sum(share * chance(ours, theirs - award) for award, share in _AWARDS.items())
    return won, lost
