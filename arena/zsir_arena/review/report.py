"""Adds up a bot's decisions: their cost a deal, by situation, and the worst of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from math import fsum, sqrt
from typing import Any, NamedTuple, NotRequired, TypedDict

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


class MistakeReport(TypedDict):
    """One costly decision, as `zsir review --json` gives it."""

    match: str
    run: str | None
    move: int
    seat: int
    hand: list[str]
    trick: list[str]
    played: str
    better: str
    cost: float
    situation: str
    values: dict[str, float]
    debug: NotRequired[str]
    """The command that gives the bot this turn again."""
    replay: NotRequired[str]
    """The command that shows this move in a browser."""
    page: NotRequired[str]
    """The address of this move. Only the pages' reviews have it, in place of the commands."""


class SituationReport(TypedDict):
    """A bot's decisions in one situation, as `zsir review --json` gives them."""

    situation: str
    decisions: int
    cost_per_deal: float
    judge_agrees: float
    judge_prefers: str | None
    example: MistakeReport | None


@dataclass
class Review:
    """This is what a bot's decisions cost it. Its fields are the keys of `zsir review --json`."""

    bot: str
    judge: str
    matches: int
    forfeits: int
    """The matches that the bot forfeited. A deal that a forfeit cut short is not counted."""
    deals: int
    decisions: int
    cost_per_deal: float
    cost_interval: list[float] | None
    """The 95% interval, or None if only one match or one pair was reviewed."""
    situations: list[SituationReport]
    worst: list[MistakeReport]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


class Mistake(NamedTuple):
    match: RecordedMatch
    decision: Decision


class _Situation:
    def __init__(self) -> None:
        self.agreed = 0
        self.costs: list[float] = []
        self.instead = defaultdict[str, list[float]](list)
        """The costs, by what the judge would have done."""


class Costs:
    """Adds up the costs of a bot's decisions. The order of the matches changes no figure."""

    def __init__(self) -> None:
        self.matches = self._forfeits = 0
        self.worst: list[Mistake] = []
        self.examples: dict[str, Mistake] = {}
        """The worst decision of each situation."""
        self._situations = defaultdict[str, _Situation](_Situation)
        # By match, or by pair, since the two matches of a pair share their cards.
        self._deals = Counter[object]()
        self._costs = defaultdict[object, float](float)

    def add(self, match: RecordedMatch, seats: list[int], decisions: Iterable[Decision]) -> None:
        self.matches += 1
        deals = len(match.deals)
        if match.ending != Ending.PLAYED:
            deals -= 1  # the forfeit cut the last one short
            if _forfeited(match, seats):
                self._forfeits += 1
        if not deals:
            return
        paired = match.paired and match.id.isdecimal() and len(match.id) < 20
        group = (match.run, int(match.id) // 2) if paired else self.matches
        sides = {seat % 2 for seat in seats}
        self._deals[group] += deals * len(sides)
        for decision in decisions:
            if decision.view.deal_number < deals:
                self._costs[group] += decision.cost
                self._add_decision(match, decision)
        self._keep_the_worst()

    def _add_decision(self, match: RecordedMatch, decision: Decision) -> None:
        situation = self._situations[decision.situation]
        situation.costs.append(decision.cost)
        if decision.agreed:
            situation.agreed += 1
            return
        situation.instead[situation_of(decision.view, decision.better)].append(decision.cost)
        if decision.cost > _LEAST_COST_SHOWN:
            self.worst.append(Mistake(match, decision))

    def _keep_the_worst(self) -> None:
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
        cost = fsum(self._costs.values()) / max(1, deals)
        situations = [
            _describe(name, its, deals, self.examples.get(name))
            for name, its in self._situations.items()
        ]
        situations.sort(key=lambda its: (-its["cost_per_deal"], its["situation"]))
        return Review(
            bot=bot,
            judge=judge,
            matches=self.matches,
            forfeits=self._forfeits,
            deals=deals,
            decisions=sum(len(its.costs) for its in self._situations.values()),
            cost_per_deal=round(cost, _DECIMALS),
            cost_interval=self._interval(cost),
            situations=situations,
            worst=list(map(_describe_mistake, self.worst)),
        )

    def _interval(self, cost: float) -> list[float] | None:
        freedom = len(self._deals) - 1
        if freedom < 1:
            return None
        squares = fsum((self._costs[g] - cost * deals) ** 2 for g, deals in self._deals.items())
        error = sqrt(squares * (freedom + 1) / freedom) / self._deals.total()
        t = _student_t(freedom)
        # Of very few matches, it would otherwise reach far past what a share of a win can be.
        ends = max(cost - t * error, min(cost, 0)), min(cost + t * error, max(cost, 1))
        return [round(end, _DECIMALS) for end in ends]


def _forfeited(match: RecordedMatch, seats: list[int]) -> bool:
    """Say whether the forfeit was made by the bot in these seats, and not by its partner."""
    losers = [match.seats[seat] for seat in seats if seat % 2 != match.winner]
    return match.seats[match.fault["seat"]] in losers if match.fault else bool(losers)


def _student_t(freedom: int) -> float:
    if freedom in _T_95:
        return _T_95[freedom]
    return Z_95 + (Z_95**3 + Z_95) / (4 * (freedom - 1))


def _dearest_first(mistake: Mistake) -> tuple[float, int, int]:
    return -mistake.decision.cost, mistake.match.line, mistake.decision.view.move_number


def _describe(
    name: str, situation: _Situation, deals: int, example: Mistake | None
) -> SituationReport:
    decisions, instead = len(situation.costs), situation.instead
    dearest = max(sorted(instead), key=lambda other: fsum(instead[other]), default=None)
    return {
        "situation": name,
        "decisions": decisions,
        "cost_per_deal": round(fsum(situation.costs) / deals, _DECIMALS),
        "judge_agrees": round(situation.agreed / decisions, 3),
        "judge_prefers": dearest,
        "example": _describe_mistake(example) if example else None,
    }


def _describe_mistake(mistake: Mistake) -> MistakeReport:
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
