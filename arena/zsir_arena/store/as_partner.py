"""Says how a bot of a mixed division does as a partner, for its page, its JSON and its feedback."""

import json
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypedDict

from zsir import Call
from zsir.score import Score
from zsir_arena.common.identity import Entrant
from zsir_arena.stats.calls import CallCounts
from zsir_arena.stats.partnerships import Partnership, partnerships, rating_against
from zsir_arena.store.standings import Standings
from zsir_arena.store.store import Store

_PARTNERS_AT_EACH_END = 3
_DEALS_FOR_CALLS = 500
_MATCHES_BETWEEN_COUNTS = 100


class Strength(TypedDict):
    rating: float
    interval: tuple[float, float]
    matches: int
    wins: int


class Partner(TypedDict):
    id: int
    name: str
    matches: int
    wins: int
    interval: tuple[float, float]
    """This is the 95% interval of the share of wins."""
    predicted: float
    beyond_chance: bool


class Following(TypedDict):
    choices: int
    followed: int


class CallUse(TypedDict):
    made: int
    partner_follows: Following
    follows_partner: Following


class Calls(TypedDict):
    matches: int
    deals: int
    by_call: dict[Call, CallUse]


class AsPartner(TypedDict):
    with_strangers: Strength | None
    with_itself: Strength | None
    best_partners: list[Partner]
    worst_partners: list[Partner]
    calls: Calls


class _Counted(NamedTuple):
    state: Hashable
    calls: Calls


class PartnerReports:
    """Keeps each bot's calls once they are counted, since that takes a replay of its matches."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._counted: dict[int, _Counted] = {}

    def of(self, entrant: Entrant, standings: Standings) -> AsPartner | None:
        """Give None unless sides are mixed and some matches of the bot count."""
        partners = partnerships(standings.results, entrant)
        if not partners:
            return None
        best = [_partner(its, standings) for its in partners if its.surprise >= 0]
        worst = [_partner(its, standings) for its in reversed(partners) if its.surprise < 0]
        return {
            "with_strangers": _with_strangers(entrant, standings),
            "with_itself": self._with_itself(entrant, standings),
            "best_partners": best[:_PARTNERS_AT_EACH_END],
            "worst_partners": worst[:_PARTNERS_AT_EACH_END],
            "calls": self._calls(entrant, standings, sum(its.score.matches for its in partners)),
        }

    def _with_itself(self, entrant: Entrant, standings: Standings) -> Strength | None:
        own, scores = standings.rated.get(entrant), {}
        for opponents, score in self._store.beside_itself.of(entrant.id).items():
            one, other = map(standings.of_version, opponents)
            if own and one and other and own.group == one.group == other.group:
                scores[one, other] = score
        if not scores:
            return None
        rating, margin = rating_against(scores)
        total = Score(*map(sum, zip(*scores.values(), strict=True)))
        return {
            "rating": round(rating, 1),
            "interval": (round(rating - margin, 1), round(rating + margin, 1)),
            "matches": total.matches,
            "wins": total.wins,
        }

    def _calls(self, entrant: Entrant, standings: Standings, matches: int) -> Calls:
        if matches > _DEALS_FOR_CALLS:
            matches -= matches % _MATCHES_BETWEEN_COUNTS
        excluded = standings.excluded
        state = matches, standings.void, excluded
        counted = self._counted.get(entrant.id)
        if not counted or counted.state != state:
            counted = self._counted[entrant.id] = _Counted(state, self._count(entrant, excluded))
        return counted.calls

    def _count(self, entrant: Entrant, excluded: Sequence[int]) -> Calls:
        counts = CallCounts()
        for stored in self._store.matches.latest(entrant.id, _DEALS_FOR_CALLS, excluded):
            record, seats = json.loads(stored.line), stored.seats_of(entrant.id)
            if counts.deals >= _DEALS_FOR_CALLS:
                break
            if len(seats) == 1 and record.get("rated", True):  # a file may hold any match
                counts.add(record, *seats)
        by_call: dict[Call, CallUse] = {
            call: {
                "made": counts.made[call],
                "partner_follows": _following(counts.partner_followed, call),
                "follows_partner": _following(counts.followed, call),
            }
            for call in Call
        }
        return {"matches": counts.matches, "deals": counts.deals, "by_call": by_call}


def _with_strangers(entrant: Entrant, standings: Standings) -> Strength | None:
    own = standings.rated.get(entrant)
    if not own:
        return None
    return Strength(rating=own.rating, interval=own.interval, matches=own.matches, wins=own.wins)


def _partner(partnership: Partnership, standings: Standings) -> Partner:
    low, high = partnership.score.interval
    return {
        "id": partnership.partner.id,
        "name": standings.labels[partnership.partner],
        "matches": partnership.score.matches,
        "wins": partnership.score.wins,
        "interval": (round(low, 4), round(high, 4)),
        "predicted": round(partnership.predicted, 4),
        "beyond_chance": partnership.is_clear,
    }


def _following(counts: Counter[tuple[Call, bool]], call: Call) -> Following:
    return {"choices": counts[call, True] + counts[call, False], "followed": counts[call, True]}
