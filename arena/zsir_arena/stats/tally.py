"""What a run of matches between two sides adds up to, in memory that does not grow."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from zsir import Ending
from zsir.score import Score
from zsir_arena.records.format import Record, side_name
from zsir_arena.records.partner import PARTNER, as_lined_up, partner_forfeited
from zsir_arena.stats.think_times import ThinkTimes

_MOST_UNSORTED = 5000


class Tally:
    """A list with two entries goes by side, and a mapping by bot."""

    def __init__(self, has_partner: bool = False) -> None:
        """If the run `has_partner`, a side's name and forfeits are those of its other bot."""
        self.has_partner = has_partner
        self.seats: list[str] = []
        """This has the names in the last match. Against a pool, they change."""
        self._bots: dict[str, None] = {}
        self.moves = 0
        self.wins = [0, 0]
        self.forfeits = [0, 0]
        self.partner_forfeits = [0, 0]
        self.led_first = [0, 0]
        self.wins_leading_first = [0, 0]
        self.deals_won = [Counter[int](), Counter[int]()]
        """Each side's deals are counted by their game points."""
        self.matches_on_reserve = Counter[str]()
        self.most_reserve_ms = Counter[str]()
        self._think_times: defaultdict[str, ThinkTimes] = defaultdict(ThinkTimes)
        self._unsorted = Counter[tuple[int, int]]()  # moves by seat and time, quick to add to

    def add(self, record: Record, movers: Sequence[int]) -> None:
        winner, leader = record["winner"], record["deals"][0]["leader"] % 2
        self.moves += len(movers)
        self.wins[winner] += 1
        self.led_first[leader] += 1
        if winner == leader:
            self.wins_leading_first[winner] += 1
        for deal in record["deals"]:
            first, second = deal["game_points"]
            if first or second:
                side = 1 if second > first else 0
                self.deals_won[side][first + second] += 1
        if self.has_partner and partner_forfeited(record):
            self.partner_forfeits[1 - winner] += 1
        elif record["ending"] != Ending.PLAYED:
            self.forfeits[1 - winner] += 1

        seats = record["seats"]
        places: Sequence[int] = range(record["players"])
        if self.has_partner:  # the seats change within a pair, and the lineup does not
            seats, places = as_lined_up(record, seats), as_lined_up(record, places)
            movers = [places[seat] for seat in movers]
        if seats != self.seats:
            self._sort_times()
            self.seats = seats
            self._bots |= dict.fromkeys(seats)
        self._unsorted.update(zip(movers, record["think_us"], strict=True))
        if len(self._unsorted) > _MOST_UNSORTED:
            self._sort_times()
        slowest_ms = max(record["think_us"], default=0) // 1000
        if slowest_ms > record["clock"]["move_time_ms"] or record["ending"] == Ending.TIMEOUT:
            self._add_reserves(record, movers, places)

    def _add_reserves(self, record: Record, movers: Sequence[int], places: Sequence[int]) -> None:
        clock, fault, used_ms = record["clock"], record["fault"], Counter[int]()
        for seat, think_us in zip(movers, record["think_us"], strict=True):
            used_ms[seat] += max(0, think_us // 1000 - clock["move_time_ms"])
        if fault and record["ending"] == Ending.TIMEOUT:
            used_ms[places[fault["seat"]]] = clock["reserve_ms"]
        by_bot = Counter[str]()
        for seat, used in used_ms.items():
            by_bot |= Counter({self.seats[seat]: used})
        self.matches_on_reserve.update(by_bot.keys())
        self.most_reserve_ms |= by_bot

    def _sort_times(self) -> None:
        for (seat, think_us), moves in self._unsorted.items():
            self._think_times[self.seats[seat]].add({think_us: moves})
        self._unsorted.clear()

    @property
    def think_times(self) -> dict[str, ThinkTimes]:
        self._sort_times()
        return {name: self._think_times[name] for name in self._bots}

    @property
    def names(self) -> list[str]:
        if self.has_partner:
            return self.seats[:PARTNER]
        return [side_name(self.seats, side) for side in (0, 1)]

    @property
    def partner(self) -> str | None:
        """This is the partner's name. A remote one may have given another at each seat."""
        return " and ".join(dict.fromkeys(self.seats[PARTNER:])) if self.has_partner else None

    @property
    def score(self) -> Score:
        """The score is from the first side's view."""
        return Score(*self.wins)
