"""The job of playing matches and measuring their luck. It is apart, as NumPy is slow to load."""

from collections.abc import Sequence
from dataclasses import dataclass

from zsir_arena.common.identity import Entrant
from zsir_arena.referee.match import Result
from zsir_arena.stats.luck import luck_of_matches
from zsir_arena.workers.jobs import Play, Played, Report
from zsir_arena.workers.kept_bots import KeptBots


@dataclass(frozen=True)
class WithLuck:
    """Report each result along with the first side's luck."""

    job: Play

    @property
    def entrants(self) -> Sequence[Entrant]:
        return self.job.entrants

    async def run(self, bots: KeptBots, report: Report) -> Played:
        def add_luck(result: Result) -> None:
            report((result, *luck_of_matches([result.record])))

        return await self.job.run(bots, add_luck)
