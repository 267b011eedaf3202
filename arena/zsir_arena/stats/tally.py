"""What a run of matches between two sides adds up to, in memory that does not grow."""

from collections.abc import Sequence

from zsir import Ending
from zsir_arena.records.format import Record, side_name
from zsir_arena.stats.head_to_head import Score


class Tally:
    def __init__(self) -> None:
        self.seats: list[str] = []
        self.moves = 0
        self.wins = [0, 0]
        self.forfeits = [0, 0]
        self.forfeits_in_a_row = [0, 0]

    def add(self, record: Record, movers: Sequence[int]) -> None:
        winner = record["winner"]
        self.seats = record["seats"]
        self.moves += len(movers)
        self.wins[winner] += 1
        if record["ending"] == Ending.PLAYED:
            self.forfeits_in_a_row = [0, 0]
        else:
            self.forfeits[1 - winner] += 1
            self.forfeits_in_a_row[1 - winner] += 1

    @property
    def names(self) -> list[str]:
        return [side_name(self.seats, side) for side in (0, 1)]

    @property
    def score(self) -> Score:
        """From the first side's view."""
        return Score(*self.wins)
