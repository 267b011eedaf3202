"""One run of `zsir match --against`, in which two bots play a pool and never each other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from zsir_arena.common.text import listed
from zsir_arena.launch.launched_seat import LaunchOptions
from zsir_arena.launch.program import Program
from zsir_arena.launch.seating import BotSeat, Seating
from zsir_arena.match.pool_evidence import PoolEvidence
from zsir_arena.match.pool_seats import PoolSettings
from zsir_arena.match.pool_summary import opponents_of, share_difference, trade_off_of
from zsir_arena.match.pool_tables import PoolTables
from zsir_arena.match.run import Forfeiter, MatchRun
from zsir_arena.match.summary import MatchSummary, PairsSummary, WinShare, deals_won
from zsir_arena.records.format import Record
from zsir_arena.referee.match import Result
from zsir_arena.stats.forfeits import ForfeitsInARow
from zsir_arena.stats.pool import Difference
from zsir_arena.stats.sprt import share_at
from zsir_arena.stats.tally import Tally


class PoolRun(MatchRun):
    _settings: PoolSettings
    _schedule = PoolTables

    def __post_init__(self) -> None:
        super().__post_init__()
        options = self._saved.options
        self._adjusts = options.adjust is not False
        self._pool = PoolEvidence(self._settings, self._adjusts, options.test())
        self._comparison = self._pool.comparison.test
        self.tally = Tally()  # since the partner never changes seats
        self._names = [bot.entrant.name for bot in self._bots]
        self._opponents = self._settings.opponents_among(self._names)
        self._in_a_row_by_lineup = defaultdict[int, ForfeitsInARow](ForfeitsInARow)

    @property
    def _seated(self) -> Sequence[Program]:
        return self._settings.by_seat(self._bots)

    def _seat(self, seating: Seating, options: LaunchOptions) -> Sequence[BotSeat]:
        return seating.seat(self._seated, options)

    def _count(self, result: Result) -> None:
        self._batched |= result.record["batched"]
        self.tally.add(result.record, result.movers)
        if turned := self._pool.add(result.record, result.movers):
            self._turned.add(turned, self._names[:2])

    def _note_result(self, record: Record) -> Forfeiter | None:
        number = int(record["id"])
        lineup = self._settings.lineup(number)
        in_a_row = self._in_a_row_by_lineup[number % self._settings.matches_a_round]
        in_a_row.add(record, lineup)
        if not (fault := record["fault"]):
            return None
        place = lineup[fault["seat"]]
        name = self._names[place]
        if place >= 2:
            name = f"the {'opponent' if name in self._opponents else 'partner'} {name}"
        return Forfeiter(name, place, self._pool.forfeits[place], in_a_row.of(place))

    def _tested_against(self) -> str:
        beside = f", beside {self._names[-1]}" if self._has_partner else ""
        return f"{self._names[1]} (each against {listed(self._opponents)}{beside})"

    def _score_so_far(self) -> str:
        low, high = self._pool.comparison.overall.adjusted.interval
        return f"{self._names[0]} leads by {100 * low:+.1f} to {100 * high:+.1f} points"

    def take_out_luck(self) -> None:
        """Do nothing, as that was done for each pair when it came in."""

    def summary(self) -> MatchSummary:
        pool, overall = self._pool, self._pool.comparison.overall
        forfeits = [pool.forfeits[place] for place in range(len(self._bots))]
        against = opponents_of(pool.comparison, self._opponents, pool.void_pairs, forfeits[2:])
        if self._adjusts:
            for opponent, totals in zip(against, pool.comparison.against, strict=True):
                opponent["adjusted"] = share_difference(totals.adjusted)
        elo, elo_interval = overall.in_elo(overall.raw)
        raw, adjusted = self._as_win_share(overall.raw), self._as_win_share(overall.adjusted)
        adjusted["difference"] = overall.adjusted.value
        adjusted["difference_interval"] = list(overall.adjusted.interval)
        return replace(
            super().summary(),
            names=self._names[:2],
            wins=[tally.wins[0] for tally in pool.tallies],
            forfeits=forfeits[:2],
            win_share=raw["win_share"],
            win_interval=raw["win_interval"],
            elo=elo,
            elo_interval=list(elo_interval),
            led_first=[tally.led_first[0] for tally in pool.tallies],
            wins_leading_first=[tally.wins_leading_first[0] for tally in pool.tallies],
            deals_won=[deals_won(tally)[0] for tally in pool.tallies],
            adjusted=adjusted if self._adjusts else None,
            partner=self._names[-1] if self._has_partner else None,
            partner_forfeits=pool.partner_forfeits if self._has_partner else None,
            against=against,
            win_shares=overall.win_shares if overall.pairs else None,
            **share_difference(overall.raw),
            trade_off=trade_off_of(pool.comparison, self._opponents),
        )

    def _as_win_share(self, difference: Difference) -> WinShare:
        """Give the share that the first bot would win of matches between the two, by its Elo."""
        elo, (low, high) = self._pool.comparison.overall.in_elo(difference)
        return WinShare(win_share=share_at(elo), win_interval=[share_at(low), share_at(high)])

    def _pairs(self) -> PairsSummary:
        return self._turned.summary(self._pool.pairs, self._pool.alike, self._pool.turned)
