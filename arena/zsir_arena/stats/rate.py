"""Rates the bots in files of records, for `zsir rate` and the library."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import Entrant
from zsir_arena.common.notices import say
from zsir_arena.common.text import count, duration, listed
from zsir_arena.records.format import Record
from zsir_arena.records.rated_records import (
    RatedRecords,
    are_mixed_sides,
    clock_of,
    forfeited,
    mixed_seats,
    rated_sides,
    seat_that_forfeited,
)
from zsir_arena.stats.standings import NOT_TOLD_APART, Results, Standing


def rate(
    files: Iterable[Path | str] | Path | str,
    players: int | None = None,
    target: int | None = None,
    *,
    pool_clocks: bool = False,
    mixed: bool = False,
) -> list[Standing]:
    """Rate every version of every bot in these files of records or runs. The best comes first.

    `players` and `target` choose among records of several formats, which are never pooled. Each
    clock has its own groups of ratings, unless `pool_clocks` is given. Mixed sides are rated if
    there are no others, or if `mixed` chooses them.
    """
    records = RatedRecords(players, target, clocks_apart=not pool_clocks, for_a_store=False)
    fixed, of_mixed = (defaultdict[Clock | None, _Wins](_Wins) for _ in range(2))
    for record in records.read([files] if isinstance(files, str | Path) else files):
        clock = None if pool_clocks else clock_of(record)
        if sides := rated_sides(record):
            fixed[clock].add(record, sides)
        elif seats := mixed_seats(record):
            of_mixed[clock].add_mixed(record, seats)
    by_clock = _choose_kind(fixed, of_mixed, mixed)
    clocks = sorted(filter(None, by_clock), key=lambda clock: (-by_clock[clock].total(), clock))
    if clocks and None in by_clock:  # records with no clock are taken to have the commonest
        by_clock[clocks[0]].include(by_clock.pop(None))
    same = records.same_bots() if by_clock else {}
    results = {clock: by_clock[clock].results(same) for clock in clocks or by_clock}
    results = {clock: its for clock, its in results.items() if its.matches}
    if not results:
        raise ArenaError("none of these matches can be rated.")
    if len(results) > 1:
        say(
            f"These matches were played under {count(len(results), 'clock')}, which are rated "
            "apart. A name ends with its move time and reserve. To pool them: --pool-clocks"
        )
    standings: list[Standing] = []
    for clock, its in results.items():
        if names := sorted(entrant.name for entrant in its.not_told_apart):
            say(f"No rating for {listed(names, 20)}: {NOT_TOLD_APART}.")
        first_group = standings[-1].group + 1 if standings else 0
        suffix = f" ({_in_words(clock)})" if clock and len(results) > 1 else ""
        for row in its.standings().values():
            standings.append(row._replace(name=row.name + suffix, group=first_group + row.group))
    if not standings:
        raise ArenaError(
            "no bot can be rated. Let them change partners, as a mixed tournament does."
        )
    return standings


def _choose_kind(fixed: "_ByClock", of_mixed: "_ByClock", mixed: bool) -> "_ByClock":
    if mixed and not of_mixed:
        raise ArenaError("none of these matches is between two sides of two different bots each.")
    if fixed and of_mixed:
        left_out = fixed if mixed else of_mixed
        matches = count(sum(wins.total() for wins in left_out.values()), "match")
        how = (
            "that bots played beside themselves" if mixed else "of mixed sides, which --mixed rates"
        )
        say(f"Left out, as the two are never pooled: {matches} {how}.")
    return of_mixed if mixed or not fixed else fixed


def _in_words(clock: Clock) -> str:
    return f"{duration(clock.move_seconds)} + {duration(clock.reserve_ms / 1000)}"


class _Wins:
    """Counts who beat whom, and how the pairs among those matches came out."""

    def __init__(self) -> None:
        self._wins = Counter[tuple[Entrant, Entrant, bool]]()
        self._mixed = Counter[tuple[tuple[Entrant, ...], int | None]]()
        """This counts matches by their winners and losers, and by which loser forfeited."""
        self._pairs = Counter[tuple[Entrant, Entrant, int]]()
        self._pool_pairs = Counter[tuple[Entrant, Entrant, int]]()
        """This counts each pair against a pool twice, once for each of its two bots."""
        # This has the first side and its wins, in each pair whose other match is still to come.
        self._half_pairs: dict[tuple[str, int, Entrant], tuple[Entrant, int]] = {}

    def add(self, record: Record, sides: tuple[Entrant, Entrant]) -> None:
        winner, number = record["winner"], record["id"]
        self._wins[sides[winner], sides[1 - winner], forfeited(record)] += 1
        if record.get("paired") and number.isdecimal() and len(number) < 20:
            self._add_to_pair(record.get("run", ""), int(number) // 2, sides, 1 - winner)

    def _add_to_pair(self, run: str, pair: int, sides: tuple[Entrant, Entrant], won: int) -> None:
        first, second = sides
        if (run, pair, second) not in self._half_pairs:
            self._half_pairs[run, pair, second] = first, won
            return
        earlier, won_earlier = self._half_pairs.pop((run, pair, second))
        if earlier == first:
            self._pairs[first, second, won_earlier + won] += 1
        else:
            self._pool_pairs.update((bot, second, won_earlier + won) for bot in (earlier, first))

    def add_mixed(self, record: Record, seats: Sequence[Entrant]) -> None:
        winner, forfeiter = record["winner"], seat_that_forfeited(record)
        bots = (*seats[winner::2], *seats[1 - winner :: 2])
        self._mixed[bots, None if forfeiter is None else forfeiter // 2] += 1

    def total(self) -> int:
        return self._wins.total() + self._mixed.total()

    def include(self, other: "_Wins") -> None:
        self._wins += other._wins
        self._mixed += other._mixed
        self._pairs += other._pairs
        self._pool_pairs += other._pool_pairs

    def results(self, same: Mapping[Entrant, Entrant]) -> Results:
        """Return the counts as `Results`. `same` maps each entrant to the one it is rated as."""
        if self._mixed:
            return Results.of(self._mixed_rows(same), mixed=True)
        results = Results.of(
            (same[winner], same[loser], matches, matches if forfeit else 0)
            for (winner, loser, forfeit), matches in self._wins.items()
            if same[winner] != same[loser]
        )
        # Half of a pool's pair goes to each of its bots. That allows for the most that the shared
        # cards can add to the variance of any rating, so no interval is too narrow.
        for counted, weight in (self._pairs, 1.0), (self._pool_pairs, 0.5):
            for (first, second, won), pairs in counted.items():
                if same[first] != same[second]:
                    results.paired_deals[same[first], same[second], won] += weight * pairs
        return results

    def _mixed_rows(self, same: Mapping[Entrant, Entrant]) -> Iterator[tuple[object, ...]]:
        for (seated, forfeiter), matches in self._mixed.items():
            winner, partner, loser, its_partner = bots = [same[entrant] for entrant in seated]
            if are_mixed_sides([winner, loser, partner, its_partner]):
                yield *bots, matches, *(matches if forfeiter == at else 0 for at in (0, 1))


_ByClock = defaultdict[Clock | None, _Wins]
