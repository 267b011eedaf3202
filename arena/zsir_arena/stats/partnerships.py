"""Measures how a bot does beside each partner, and beside itself, against the mixed ratings."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from zsir.score import Z_95, Score
from zsir_arena.common.identity import Entrant
from zsir_arena.stats.arrays import Floats
from zsir_arena.stats.mixed_sides import MixedSides
from zsir_arena.stats.ratings import ELO
from zsir_arena.stats.standings import Results, Standing

_WIDEST_GAP = 4000.0
_HALVINGS = 30


class Partnership(NamedTuple):
    partner: Entrant
    score: Score
    predicted: float
    """The ratings of all four bots predict this share of wins."""
    surprise: float
    """The wins are this many standard deviations above the prediction."""
    is_clear: bool
    """Chance alone marks any of a bot's partners so for at most one bot in twenty."""


def partnerships(results: Results, entrant: Entrant) -> list[Partnership]:
    """List a bot's partners, from the furthest above the prediction to the furthest below."""
    sides = results.outcomes
    if not isinstance(sides, MixedSides) or entrant not in results.entrants:
        return []
    row, place = np.nonzero(sides.bots == results.entrants.index(entrant))
    is_on_one_side = sides.shares[row, place] != 0
    row, place = row[is_on_one_side], place[is_on_one_side]
    partner, matches, has_won = sides.bots[row, place ^ 1], sides.won[row], place < 2
    winners_lead = (results.fitted.rating[sides.bots[row]] * sides.shares[row]).sum(axis=1)
    chance = _chance(np.where(has_won, winners_lead, -winners_lead))
    played, won, predicted, variance = (
        np.bincount(partner, matches * each) for each in (1, has_won, chance, chance * (1 - chance))
    )
    partners = np.flatnonzero(played)
    clear = NormalDist().inv_cdf(1 - 0.025 / max(1, len(partners)))
    found = []
    for at in partners:
        excess, spread = float(won[at] - predicted[at]), float(np.sqrt(variance[at]))
        score = Score(int(won[at]), int(played[at] - won[at]))
        is_clear = abs(excess) - 0.5 > clear * spread  # wins are whole numbers
        share = float(predicted[at] / played[at])
        found.append(Partnership(results.entrants[at], score, share, excess / spread, is_clear))
    return sorted(found, key=lambda partnership: -partnership.surprise)


def rating_against(scores: Mapping[tuple[Standing, Standing], Score]) -> tuple[float, float]:
    """Give the rating that a side's scores against rated sides imply, and its 95% margin."""
    rivals = np.array([(one.rating + other.rating) / 2 for one, other in scores])
    margins = [np.mean([np.ptp(bot.interval) / 2 for bot in side]) for side in scores]
    matches = np.array([score.matches for score in scores.values()])
    # Half a match either way keeps the rating of a side that never won or never lost finite.
    wins = np.clip(sum(score.wins for score in scores.values()), 0.5, matches.sum() - 0.5)
    low, high = rivals.min() - _WIDEST_GAP, rivals.max() + _WIDEST_GAP
    for _ in range(_HALVINGS):
        rating = (low + high) / 2
        chance = _chance(rating - rivals)
        low, high = (rating, high) if matches @ chance < wins else (low, rating)
    information = matches * chance * (1 - chance)
    # The rivals' ratings are measured from one anchor, so their errors do not average out.
    margin = np.hypot(Z_95 * ELO / np.sqrt(information.sum()), np.average(margins, 0, information))
    return float(rating), float(margin)


def _chance(lead: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-lead / ELO)), np.float64)
