"""Adds up a bot's decisions: their cost a deal, by situation, and the worst of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from math import sqrt
from typing import Any, NamedTuple

from zsir import Ending
from zsir.score import Z_95
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.review.decision import Decision
from zsir_arena.review.situations import situation_of

_WORST = 10
_WORST_OF_A_SITUATION = 2  # or one habit would fill the list
_DECIMALS = 5
_LEAST_COST_SHOWN = 0.01  # below it, both moves may round to the same percentage
# Student's t for 95%, by the degrees of freedom. Beyond these, one term of its series will do.
_T_95 = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447}


@dataclass
class Review:
    """Its fields are the keys of `zsir review --json`."""

    bot: str
    judge: str
    matches: int
    forfeits: int
    """The bot's own. The deal that a forfeit cut short is not counted."""
    deals: int
    decisions: int
    cost_per_deal: float
    cost_interval: list[float] | None
    """None if one match, or one pair, is all there is."""
    situations: list[dict[str, Any]]
    worst: list[dict[str, Any]]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


class Mistake(NamedTuple):
    match: RecordedMatch
    decision: Decision


class _Situation:
    def __init__(self) -> None:
        self.decisions = self.agreed = 0
        self.cost = 0.0
        self.instead = defaultdict[str, float](float)
        """The cost, by what the judge would have done."""


class Costs:
    """Matches may be added in any order."""

    def __init__(self) -> None:
        self.matches = self._forfeits = 0
        self.worst: list[Mistake] = []
        self.examples: dict[str, Mistake] = {}
        """The worst decision of each situation."""
        self._situations = defaultdict[str, _Situation](_Situation)
        # By match, or by pair, since the two matches of a pair share their cards.
        self._deals, self._costs = Counter[object](), defaultdict[object, float](float)

    def add(self, match: RecordedMatch, seats: list[int], decisions: Iterable[Decision]) -> None:
        forfeited = match.ending != Ending.PLAYED
        self.matches += 1
        self._forfeits += forfeited and match.winner != seats[0] % 2
        if not (deals := len(match.deals) - forfeited):
            return
        paired = match.paired and match.id.isdecimal() and len(match.id) < 20
        group = (match.run, int(match.id) // 2) if paired else self.matches
        self._deals[group] += deals * len({seat % 2 for seat in seats})
        for decision in (d for d in decisions if d.view.deal_number < deals):
            self._costs[group] += decision.cost
            situation = self._situations[decision.situation]
            situation.decisions += 1
            situation.cost += decision.cost
            situation.agreed += decision.agreed
            if not decision.agreed:
                situation.instead[situation_of(decision.view, decision.better)] += decision.cost
                if decision.cost > _LEAST_COST_SHOWN:
                    self.worst.append(Mistake(match, decision))
        self.worst.sort(key=_dearest_first)
        seen, varied = Counter[str](), []
        for mistake in self.worst:
            name = mistake.decision.situation
            self.examples[name] = min(self.examples.get(name, mistake), mistake, key=_dearest_first)
            seen[name] += 1
            if seen[name] <= _WORST_OF_A_SITUATION:
                varied.append(mistake)
        self.worst = varied[:_WORST]

    def review(self, bot: str, judge: str) -> Review:
        deals = self._deals.total()
        cost = sum(self._costs.values()) / max(1, deals)
        situations = [
            _describe(name, its, deals, self.examples.get(name))
            for name, its in self._situations.items()
        ]
        return Review(
            bot,
            judge,
            self.matches,
            self._forfeits,
            deals,
            sum(its.decisions for its in self._situations.values()),
            round(cost, _DECIMALS),
            self._interval(cost),
            sorted(situations, key=lambda its: (-its["cost_per_deal"], its["situation"])),
            list(map(_describe_mistake, self.worst)),
        )

    def _interval(self, cost: float) -> list[float] | None:
        if (freedom := len(self._deals) - 1) < 1:
            return None
        squares = sum((self._costs[g] - cost * deals) ** 2 for g, deals in self._deals.items())
        error = sqrt(squares * (freedom + 1) / freedom) / self._deals.total()
        t = _T_95.get(freedom, Z_95 + (Z_95**3 + Z_95) / (4 * freedom - 4 or 1))
        # Of very few matches, it would otherwise reach far past what a share of a win can be.
        ends = max(cost - t * error, min(cost, 0)), min(cost + t * error, max(cost, 1))
        return [round(end, _DECIMALS) for end in ends]


def _dearest_first(mistake: Mistake) -> tuple[float, int, int]:
    return -mistake.decision.cost, mistake.match.line, mistake.decision.view.move_number


def _describe(
    name: str, situation: _Situation, deals: int, example: Mistake | None
) -> dict[str, Any]:
    dearest = max(sorted(situation.instead), key=situation.instead.__getitem__, default=None)
    return {
        "situation": name,
        "decisions": situation.decisions,
        "cost_per_deal": round(situation.cost / deals, _DECIMALS),
        "judge_agrees": round(situation.agreed / situation.decisions, 3),
        "judge_prefers": dearest,
        "example": _describe_mistake(example) if example else None,
    }


def _describe_mistake(mistake: Mistake) -> dict[str, Any]:
    match, decision = mistake
    view = decision.view
    return {
        "match": match.id,
        "run": match.run,
        "move": view.move_number,
        "seat": view.seat,
        "hand": list(map(str, view.hand)),
        "trick": list(map(str, view.trick.moves)),
        "played": str(decision.played),
        "better": str(decision.better),
        "cost": decision.cost,
        "situation": decision.situation,
        "values": dict(decision.values),
    }
