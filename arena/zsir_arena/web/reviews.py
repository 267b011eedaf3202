"""Reviews of one's own records, for the pages: a match's decisions, and a report on a bot."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypedDict

import trio

from zsir import Card, Move
from zsir_arena.common.errors import ArenaError, explained
from zsir_arena.common.system import cores
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.records.values import Values
from zsir_arena.review.decision import Decision
from zsir_arena.review.judge import Judge
from zsir_arena.review.report import Costs, Mistake, Review
from zsir_arena.review.run import add_costs
from zsir_arena.web.addresses import NotFound, lasting_key
from zsir_arena.web.site import Site
from zsir_arena.web.slow_answers import WAIT_SECONDS, Failed, SlowAnswers, Working

MOST_MATCHES = 1000
_MOST_JUDGES = 4


class JudgedMove(TypedDict):
    hand: list[Card]
    values: Values
    played: Move
    better: Move
    cost: float
    mistake: bool
    situation: str


class MatchReview(TypedDict):
    decisions: dict[int, JudgedMove]
    """The key is the number of the move."""


class ReviewSoFar(NamedTuple):
    review: Review
    working: bool
    error: str


@dataclass
class _Report:
    costs: Costs = field(default_factory=Costs)
    taken_up: int = 0
    working: bool = False
    done: trio.Event = field(default_factory=trio.Event)
    error: str = ""


def judges() -> int:
    """Give the number of processes that judge for the pages."""
    return min(cores(), _MOST_JUDGES)


class Reviews:
    def __init__(self, site: Site, judge: Judge, nursery: trio.Nursery) -> None:
        self._judge = judge
        self._site = site
        self._nursery = nursery
        self._answers = SlowAnswers[MatchReview](nursery)
        self._reports: dict[tuple[int, int | None], _Report] = {}
        self._stopped = False

    async def of_match(self, match: RecordedMatch) -> MatchReview | Working | Failed:
        async def work_out() -> MatchReview:
            judged = {}
            for seat in range(match.players):
                for decision in await self._judge.decisions(match, seat):
                    judged[decision.view.move_number] = _describe(decision)
            return MatchReview(decisions=judged)

        return await self._answers.get(lasting_key(match.record), work_out)

    async def of_bot(self, version: int, partner: int | None) -> ReviewSoFar:
        """Review a version. If it is a side of two different bots, `partner` is 1 or 2."""
        name = self._site.name(version)
        if partner is not None:
            partners = self._site.partners(version)
            if not 1 <= partner <= len(partners):
                raise NotFound("such partner")
            name = partners[partner - 1]
        report = self._reports.setdefault((version, partner), _Report())
        if not report.working:
            report.working, report.done = True, trio.Event()
            self._nursery.start_soon(self._go_on, version, partner, report)
        with trio.move_on_after(WAIT_SECONDS):
            await report.done.wait()
        review = report.costs.review(name, self._judge.name)
        for described, mistake in zip(review.worst, report.costs.worst, strict=True):
            described["page"] = self._page_of(mistake)
        for its in review.situations:
            if its["example"]:
                its["example"]["page"] = self._page_of(report.costs.examples[its["situation"]])
        return ReviewSoFar(review, report.working, report.error)

    def stop(self) -> None:
        """Take up no more matches for the reports on bots."""
        self._stopped = True

    def _page_of(self, mistake: Mistake) -> str:
        match, view = mistake.match, mistake.decision.view
        page = self._site.page_of(match.line, match.record)
        return f"{page}#move-{view.move_number}&review={view.seat}"

    async def _go_on(self, version: int, partner: int | None, report: _Report) -> None:
        try:
            if not report.error:
                matches = self._new_matches(version, partner, report)
                await add_costs(self._judge, matches, report.costs)
        except* ArenaError as raised:
            report.error = str(explained(raised))
        finally:
            report.working = False
            report.done.set()

    def _new_matches(
        self, version: int, partner: int | None, report: _Report
    ) -> Iterator[tuple[RecordedMatch, list[int]]]:
        for stored in islice(
            self._site.store.matches.stored(version), report.taken_up, MOST_MATCHES
        ):
            match = self._site.recorded(stored)
            report.taken_up += 1
            seats = [seat for seat in range(match.players) if seat in stored.seats_of(version)]
            yield match, [seat for seat in seats if partner in (None, seat // 2 + 1)]
            if self._stopped:
                return


def _describe(decision: Decision) -> JudgedMove:
    return {
        "hand": decision.view.hand,
        "values": decision.values,
        "played": decision.played,
        "better": decision.better,
        "cost": decision.cost,
        "mistake": decision.is_mistake,
        "situation": decision.situation,
    }
