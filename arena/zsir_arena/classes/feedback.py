"""Works out each student's feedback, which holds nothing private of the others."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from zsir.score import Score
from zsir_arena.classes.grades import Row, grades
from zsir_arena.common.causes import without_folders
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import telling_labels
from zsir_arena.common.progress import Progress, showing_progress
from zsir_arena.common.system import cores
from zsir_arena.common.text import printable
from zsir_arena.records.format import Record
from zsir_arena.records.privacy import as_seen_by
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.records.transcript import transcript
from zsir_arena.review.decision import Decision
from zsir_arena.review.judge import JUDGE, Judge, open_judge
from zsir_arena.review.report import Costs, Review
from zsir_arena.review.run import add_costs
from zsir_arena.stats.luck import luck_of_matches
from zsir_arena.stats.standings import Standing
from zsir_arena.stats.think_times import ThinkTimes
from zsir_arena.store.as_partner import AsPartner, PartnerReports
from zsir_arena.store.matches import FORFEITED, LOST, WON
from zsir_arena.store.standings import Standings
from zsir_arena.store.store import Store

_LOSSES = 3
_LOG_CHARACTERS = 20_000
# The SDK logs this of another seat's forfeit. A bot's own forfeit has a line of its own.
_ANOTHERS_FORFEIT = re.compile(r"zsir: match \S+: seat \d forfeited \(\w+\)\n")


@dataclass(frozen=True)
class LostMatch:
    record: Record
    transcript: str
    mistakes: list[Decision]


@dataclass(frozen=True)
class BotFeedback:
    label: str
    row: Row
    """Its row of the grades."""
    reason: str
    """Why it could not play, if it could not."""
    standing: Standing | None
    opponents: list[tuple[str, Score]]
    as_partner: AsPartner | None
    not_told_apart: bool
    think_times: ThinkTimes
    review: Review
    lost: list[LostMatch]
    log: str


class ClassFeedback:
    def __init__(self, store: Store, deals: int) -> None:
        """About `deals` deals of each bot are reviewed."""
        self._store = store
        self._standings = Standings(store)
        self._partner_reports = PartnerReports(store)
        self._rows = grades(store, self._standings)
        self.format = self._standings.format
        self.graded = sum(row["entrant_rank"] is not None for row in self._rows.values())
        """How many bots have a rank among the entrants."""
        self.students: dict[str, list[Entrant]] = defaultdict(list)
        """Each student's bots. Those of one account are one student's."""
        for entrant, row in self._rows.items():
            if entrant.kind != "built-in":
                student = entrant.roster_id or str(row["owner"]) or entrant.name
                self.students[student].append(entrant)
        target = self.format.target if self.format else 1
        self._matches_to_review = math.ceil(deals / target)

    async def work_out(self, deliver: Callable[[str, list[BotFeedback]], None]) -> None:
        """Call `deliver` with each student and their feedback, as soon as that is ready."""
        done = 0
        async with (
            open_judge(JUDGE, cores()) as judge,
            showing_progress(lambda: Progress(done, len(self.students), ""), "pages"),
        ):
            for student, bots in self.students.items():
                labels = telling_labels(bots)
                deliver(student, [await self._of_bot(bot, labels[bot], judge) for bot in labels])
                done += 1

    async def _of_bot(self, entrant: Entrant, label: str, judge: Judge) -> BotFeedback:
        store, standings = self._store, self._standings
        results = store.matches.results_by_match(entrant.id, standings.excluded)
        played_out = [number for number, result in results.items() if result in (WON, LOST)]
        reviewed = _spread(played_out, self._matches_to_review)
        costs = Costs()
        await add_costs(judge, [self._as_seen(entrant, number) for number in reviewed], costs)
        scores = standings.scores(entrant)
        return BotFeedback(
            label=label,
            row=self._rows[entrant],
            reason=without_folders(entrant.failure),
            standing=standings.rated.get(entrant),
            opponents=[
                (standings.labels[other], scores[other])
                for other in standings.rated
                if other.latest and other in scores
            ],
            as_partner=self._partner_reports.of(entrant, standings),
            not_told_apart=entrant in standings.results.not_told_apart,
            think_times=store.matches.think_times(entrant.id),
            review=costs.review(entrant.name, judge.name),
            lost=[self._lost(entrant, number, costs) for number in _losses_to_show(results, costs)],
            log=self._end_of_log(entrant),
        )

    def _lost(self, entrant: Entrant, number: int, costs: Costs) -> LostMatch:
        match, _ = self._as_seen(entrant, number)
        (luck,) = luck_of_matches([match.record])
        return LostMatch(
            record=match.record,
            transcript=printable("\n".join(transcript(match.record, luck))),
            mistakes=[worst.decision for worst in costs.worst if worst.match.line == number],
        )

    def _as_seen(self, entrant: Entrant, number: int) -> tuple[RecordedMatch, list[int]]:
        """Give a match as this entrant may see it, and the entrant's seats in it."""
        stored = self._store.matches.match(number)
        assert stored
        seats = stored.seats_of(entrant.id)
        record = as_seen_by(json.loads(stored.line), seats)
        match = RecordedMatch(record, self._store.database.path, number)
        return match, [seat for seat in seats if seat < match.players]

    def _end_of_log(self, entrant: Entrant) -> str:
        log = self._store.bots.log(entrant.id).decode(errors="replace").replace("\r\n", "\n")
        log = without_folders(_ANOTHERS_FORFEIT.sub("", log))
        return printable(log[-_LOG_CHARACTERS:])


def _losses_to_show(results: dict[int, int], costs: Costs) -> list[int]:
    """Choose the last forfeit and a few losses. Those with the worst decisions teach the most."""
    forfeits = [number for number, result in results.items() if result == FORFEITED]
    losses = [number for number, result in results.items() if result == LOST]
    with_mistakes = [match.line for match, _ in costs.worst if results[match.line] == LOST]
    distinct = list(dict.fromkeys(with_mistakes + _spread(losses, _LOSSES)))
    return forfeits[-1:] + distinct[:_LOSSES]


def _spread(numbers: Sequence[int], most: int) -> list[int]:
    """Pick up to `most` matches at even steps, so that they are against many opponents."""
    if len(numbers) <= most:
        return list(numbers)
    return [numbers[at * len(numbers) // most] for at in range(most)]
