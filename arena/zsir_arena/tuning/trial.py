"""A worker's job for the tuner: paired matches between two bots, with the parameters given."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import NamedTuple

from zsir_arena.bots.cache import BuildCache
from zsir_arena.common.errors import BotError, first_error
from zsir_arena.common.identity import Entrant
from zsir_arena.launch.program import Program
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.series import Enough, play_series
from zsir_arena.stats.tally import count_forfeits_in_a_row
from zsir_arena.workers.jobs import Report
from zsir_arena.workers.kept_bots import KeptBots, worker_seating

_MOST_FORFEITS_IN_A_ROW = 3


class Trouble(NamedTuple):
    side: int
    reason: str
    """It reads on from the bot's name."""
    output: str


class Outcome(NamedTuple):
    scores: list[float]
    """The first side's share of each pair. A side that cannot play loses the rest."""
    trouble: Trouble | None


@dataclass(frozen=True)
class PlayPairs:
    sides: tuple[Program | Entrant, Program | Entrant]
    """Programs of this machine's, or entrants that a worker builds. Their names differ."""
    settings: MatchSettings
    pairs: range

    @property
    def entrants(self) -> Sequence[Entrant]:
        return [side for side in self.sides if isinstance(side, Entrant)]

    async def run(self, bots: KeptBots, report: Report) -> Outcome:
        with ExitStack() as held:
            programs = [
                side if isinstance(side, Program) else await bots.cache.program(side, held)
                for side in self.sides
            ]
            return await self._play(programs, bots.cache)

    async def _play(self, programs: list[Program], cache: BuildCache) -> Outcome:
        wins, in_a_row = list[bool](), [0, 0]
        trouble: Trouble | None = None
        loser = 0

        def take(result: Result) -> None:
            nonlocal trouble, loser
            for program in programs:
                program.refuse_an_edit()
            wins.append(result.record["winner"] == 0)
            count_forfeits_in_a_row(in_a_row, result.record)
            if not (fault := result.record["fault"]):
                return
            loser = fault["seat"] % 2
            trouble = trouble or Trouble(loser, f"forfeited: {fault['reason']}", result.detail)
            if in_a_row[loser] >= _MOST_FORFEITS_IN_A_ROW:
                raise Enough

        numbers = range(2 * self.pairs.start, 2 * self.pairs.stop)
        options = replace(cache.launch_options(), may_hang=False)
        try:
            async with worker_seating(cache) as seating:
                seats = seating.seat_table(programs * (self.settings.players // 2), options, True)
                await play_series(seats, numbers, self.settings, take, lambda _: None)
        except Exception as raised:
            if not isinstance(error := first_error(raised), BotError):
                raise
            loser = int(error.name == programs[1].entrant.name)
            trouble = Trouble(loser, error.trouble, error.output)
        wins += [loser == 1] * (len(numbers) - len(wins))
        return Outcome([(a + b) / 2 for a, b in zip(wins[::2], wins[1::2], strict=True)], trouble)
