"""Reviews of one's own records, for the pages: a match's decisions, and a report on a bot."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import trio

from zsir_arena.errors import ArenaError, explained
from zsir_arena.referee.recorded_match import RecordedMatch
from zsir_arena.review.decision import Decision
from zsir_arena.review.judge import Judge, open_judge
from zsir_arena.review.report import Costs
from zsir_arena.review.run import add_costs
from zsir_arena.system import cores
from zsir_arena.web.site import Site

MOST_MATCHES = 1000
_MOST_JUDGES = 4
_WAIT_SECONDS = 2.0  # for a report, before it is shown as far as it has got


@dataclass
class _Report:
    costs: Costs = field(default_factory=Costs)
    taken_up: int = 0
    working: bool = False
    done: trio.Event = field(default_factory=trio.Event)
    error: str = ""


class Reviews:
    def __init__(self, site: Site, judge: Judge, nursery: trio.Nursery, person: str) -> None:
        """A `person` is reviewed without their partner."""
        self.judge = judge
        self._site = site
        self._nursery = nursery
        self._person = person
        self._reports: dict[int, _Report] = {}

    async def of_match(self, number: int) -> dict[str, Any]:
        match = self._site.recorded(self._site.match(number))
        try:
            made = [d for s in range(match.players) for d in await self.judge.decisions(match, s)]
        except ArenaError as error:
            return {"error": str(error)}
        return {"decisions": {d.view.move_number: _describe(d) for d in made}}

    async def of_bot(self, version: int) -> dict[str, Any]:
        name, report = self._site.name(version), self._reports.setdefault(version, _Report())
        if not report.working:
            report.working, report.done = True, trio.Event()
            self._nursery.start_soon(self._go_on, version, report)
        with trio.move_on_after(_WAIT_SECONDS):
            await report.done.wait()
        review = report.costs.review(
            self._person if self._person in name.split("+") else name, self.judge.name
        )
        for described, mistake in zip(review.worst, report.costs.worst, strict=True):
            described["page"] = self._site.page_of(mistake.match.line, mistake.match.record)
        return {"review": review, "working": report.working, "error": report.error}

    async def _go_on(self, version: int, report: _Report) -> None:
        try:
            if not report.error:
                await add_costs(self.judge, self._new_matches(version, report), report.costs)
        except* ArenaError as raised:
            report.error = str(explained(raised))
        finally:
            report.working = False
            report.done.set()

    def _new_matches(
        self, version: int, report: _Report
    ) -> Iterator[tuple[RecordedMatch, list[int]]]:
        for stored in islice(
            self._site.store.matches.stored(version), report.taken_up, MOST_MATCHES
        ):
            match, report.taken_up = self._site.recorded(stored), report.taken_up + 1
            seats = [seat for seat in range(match.players) if stored.sides[seat % 2] == version]
            yield match, [seat for seat in seats if match.seats[seat] == self._person] or seats


@asynccontextmanager
async def open_reviews(site: Site, judge: str, person: str = "") -> AsyncIterator[Reviews]:
    async with (
        open_judge(judge, min(cores(), _MOST_JUDGES)) as opened,
        trio.open_nursery() as nursery,
    ):
        yield Reviews(site, opened, nursery, person)
        nursery.cancel_scope.cancel()


def _describe(decision: Decision) -> dict[str, Any]:
    return {
        "hand": decision.view.hand,
        "values": decision.values,
        "played": decision.played,
        "better": decision.better,
        "cost": decision.cost,
        "mistake": decision.is_mistake,
        "situation": decision.situation,
    }
