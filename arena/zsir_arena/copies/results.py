"""Finds pairs of accounts whose results against each other are far from what ratings predict.

Thrown matches distort both bots' ratings, most of all in a small field. So a pair is judged by
ratings that are fitted without its own matches, and once it is found those matches stay out, so
that the honest opponents of the two are not blamed as well.
"""

from collections.abc import Collection
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zsir_arena.copies.field import accounts_of
from zsir_arena.copies.report import Evidence, Finding, Pair, ranked_pairs
from zsir_arena.stats.arrays import Floats, Ints
from zsir_arena.stats.ratings import ELO, Fit, Pairs, fit
from zsir_arena.store.store import Store
from zsir_arena.store.wins import results_of

FALSE_ALARMS = 0.01
"""About this share of honest fields may have a pair listed."""
STYLE_ELO = 30.0
"""Honest bots do better or worse against some styles, by about this much."""
NOT_LOOKED_AT = -1
_MOST_FOUND = 30
_CANDIDATES = 5
_PAIRS_TO_MEASURE_SPREAD = 45
_MEDIAN_OF_NORMAL = NormalDist().inv_cdf(0.75)
_Mask = NDArray[np.bool_]


class Oddity(NamedTuple):
    """The account of the player `winner` did far better than predicted against that of `loser`."""

    winner: int
    loser: int
    matches: int
    wins: int
    expected: float
    deviations: float
    pairs_looked_at: int


def odd_results(store: Store, among: Collection[int] | None = None) -> list[Pair]:
    """List the pairs with odd results, or only those `among` these versions' ids."""
    return ranked_pairs(results_findings(store, among))


def results_findings(store: Store, among: Collection[int] | None = None) -> list[Finding]:
    with store.database.reading():
        results = results_of(store.matches.wins.rows(), store.bots.versions())
    players = results.entrants
    wanted = [p for p in players if p.kind != "built-in" and (among is None or p.id in among)]
    numbers = accounts_of(store, wanted)
    accounts = np.array([numbers.get(player.id, NOT_LOOKED_AT) for player in players], np.int64)
    findings = []
    for odd in find_oddities(results.pairs, accounts):
        winner, loser = players[odd.winner], players[odd.loser]
        sentence = (
            f"The account of {winner.name} won {odd.wins:,} of {odd.matches:,} matches against "
            f"that of {loser.name}, where their other results predict {odd.expected:,.0f}."
        )
        figures = {
            "matches": odd.matches,
            "wins": odd.wins,
            "expected_wins": round(odd.expected, 1),
            "deviations": round(odd.deviations, 1),
            "pairs_looked_at": odd.pairs_looked_at,
        }
        strength = round(min(0.9, odd.deviations / 12), 3)
        findings.append(Finding(winner, loser, Evidence("results", strength, figures, sentence)))
    return findings


def find_oddities(pairs: Pairs, accounts: Ints) -> list[Oddity]:
    """`accounts` has each player's account, from 0, or else `NOT_LOOKED_AT`."""
    meetings = _Meetings(pairs, accounts)
    if not meetings.count:
        return []
    limit = -NormalDist().inv_cdf(FALSE_ALARMS / 2 / meetings.count)
    found: list[Oddity] = []
    counted = np.ones(len(pairs.later), np.bool_)
    while len(found) < _MOST_FOUND:
        rough = meetings.rough_deviations(counted)
        spread = 1.0
        if meetings.count >= _PAIRS_TO_MEASURE_SPREAD:  # styles may matter more in this field
            spread = max(1.0, float(np.median(rough)) / _MEDIAN_OF_NORMAL)
        candidates = [at for at in np.argsort(-rough)[:_CANDIDATES] if rough[at] > limit / 3]
        judged = {at: odd for at in candidates if (odd := meetings.judge(at, counted))}
        if all(odd.deviations < limit * spread for odd in judged.values()):
            break
        # The oddest may be only an effect. The cause is the one without which the rest fit best.
        without = {at: counted & (meetings.of_entry != at) for at in judged}
        cause = min(judged, key=lambda at: np.square(meetings.rough_deviations(without[at])).sum())
        found.append(judged[cause])
        counted = without[cause]
    return found


class _Meetings:
    """A meeting is all the matches of two accounts, as the one with the lower number sees them."""

    def __init__(self, pairs: Pairs, accounts: Ints) -> None:
        self._pairs = pairs
        is_turned = accounts[pairs.later] > accounts[pairs.earlier]
        self._own = np.where(is_turned, pairs.earlier, pairs.later)
        self._other = np.where(is_turned, pairs.later, pairs.earlier)
        self._wins = np.where(is_turned, pairs.earlier_won, pairs.later_won)
        self._matches = pairs.later_won + pairs.earlier_won
        low, high = accounts[self._own], accounts[self._other]
        looked_at = (low != NOT_LOOKED_AT) & (low != high)
        keys = (low * (accounts.max(initial=0) + 1) + high)[looked_at]
        distinct, places = np.unique(keys, return_inverse=True)
        self.count = len(distinct)
        self.of_entry = np.full(len(low), self.count)
        """This has the meeting of each entry of the pairs, or `count` if it is in none."""
        self.of_entry[looked_at] = places

    def _fit(self, counted: _Mask) -> Fit:
        players, later, earlier, later_won, earlier_won = self._pairs
        wins = later_won[counted], earlier_won[counted]
        return fit(Pairs(players, later[counted], earlier[counted], *wins))

    def _expected(self, fitted: Fit) -> Floats:
        lead = (fitted.rating[self._own] - fitted.rating[self._other]) / ELO
        return np.asarray(self._matches * (1 + np.tanh(lead / 2)) / 2, np.float64)

    def rough_deviations(self, counted: _Mask) -> Floats:
        """Measure every meeting against one fit, which includes its own matches."""
        matches, wins, expected = (
            np.bincount(self.of_entry, values * counted, self.count + 1)[:-1].astype(np.float64)
            for values in (self._matches, self._wins, self._expected(self._fit(counted)))
        )
        return _deviations(matches, wins, expected, 0.0)

    def judge(self, meeting: int, counted: _Mask) -> Oddity | None:
        """Measure a meeting against a fit without it. Give None if nothing else links the two."""
        inside = self.of_entry == meeting
        if not (counted & ~inside).any():
            return None
        fitted = self._fit(counted & ~inside)
        inside &= fitted.group[self._own] == fitted.group[self._other]
        if not inside.any():
            return None
        own, other, matches = self._own[inside], self._other[inside], self._matches[inside]
        wins, expected = self._wins[inside], self._expected(fitted)[inside]
        shares, players = matches / matches.sum(), self._pairs.players
        lead = np.bincount(own, shares, players) - np.bincount(other, shares, players)
        variance = float(lead @ fitted.covariance.times(lead.astype(np.float64)))
        played, won, predicted = (each.sum(keepdims=True) for each in (matches, wins, expected))
        (deviations,) = _deviations(played, won, predicted, variance)
        if wins.sum() < expected.sum():
            own, other, wins, expected = other, own, matches - wins, matches - expected
        most = np.argmax(wins - expected)
        return Oddity(
            winner=int(own[most]),
            loser=int(other[most]),
            matches=int(matches.sum()),
            wins=int(wins.sum()),
            expected=float(expected.sum()),
            deviations=float(deviations),
            pairs_looked_at=self.count,
        )


def _deviations(matches: Floats, wins: Floats, expected: Floats, variance: float) -> Floats:
    """Say how many standard deviations the wins are from those expected.

    This is the root of the binomial deviance, which holds for lopsided results too. It is widened
    for styles, and for the `variance` of the prediction, in log-odds.
    """
    matches = matches.clip(1)
    wins = wins - (wins - expected).clip(-0.5, 0.5)  # since wins are whole numbers
    seen, predicted = ((values / matches).clip(1e-9, 1 - 1e-9) for values in (wins, expected))
    surprise = seen * np.log(seen / predicted) + (1 - seen) * np.log((1 - seen) / (1 - predicted))
    weight = matches * np.maximum(seen * (1 - seen), predicted * (1 - predicted))
    widening = 1 + weight * (variance + (STYLE_ELO / ELO) ** 2)
    return np.asarray(np.sqrt(2 * matches * surprise.clip(0) / widening), np.float64)
