"""Chooses the tables of a mixed tournament, so that every bot meets the others about equally often.

Four bots sit down together, and each partners each of the other three. All the possible tables
would be far too many, so the next is chosen from what has been played.
"""

import math
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from zsir_arena.stats.arrays import Floats

TOO_FEW = "Mixed sides need four bots that can play, each of another account."
_USUAL_TABLES = 6  # for each bot
_FEWEST_TABLES = 3  # with fewer, a field can fall into groups that never meet
_SHORTEST, _LONGEST = 12, 600  # matches at a table; a shorter one would be mostly starting bots


def _fewest_tables(bots: int) -> int:
    return _FEWEST_TABLES if bots > 4 else 1


def matches_at_a_table(bots: int, matches: int) -> int:
    """Choose a length at which each bot can meet all others, and all play the same number."""
    step = 4 // math.gcd(bots, 4)
    wanted = max(_USUAL_TABLES, (bots - 1) / 3, matches / _LONGEST)
    fewest = _fewest_tables(bots)
    wanted = max(fewest, min(wanted, matches / _SHORTEST))

    def length(tables: int) -> int:
        return 3 * math.ceil(matches / tables / 3)

    def cost(tables: int) -> float:
        surplus = tables * length(tables) / matches - 1
        return 20 * surplus + abs(math.log(tables / wanted))

    nearest = step * max(1, round(wanted / step))
    choices = range(
        max(step * math.ceil(fewest / step), nearest - 8 * step), nearest + 9 * step, step
    )
    return length(min(choices, key=cost))


class MixedTables:
    """Bots are known by their places in the field."""

    def __init__(
        self, matches: int, played: Floats, met: Floats, accounts: Sequence[Hashable], seed: int
    ) -> None:
        """`met` has how often each two bots were opponents."""
        self.length = matches_at_a_table(len(played), matches)
        tables = max(_fewest_tables(len(played)), math.ceil(matches / self.length))
        self._left = np.where(played < matches, tables * self.length - played, 0.0)
        self._met = met
        numbers: dict[Hashable, int] = {}
        self._accounts = np.array([numbers.setdefault(own, len(numbers)) for own in accounts])
        self._is_in = np.ones(len(played), np.bool_)
        self._rng = np.random.default_rng(seed)

    def take_out(self, bot: int) -> None:
        self._is_in[bot] = False

    @property
    def can_fill_a_table(self) -> bool:
        return len(set(self._accounts[self._is_in])) >= 4

    def count(self) -> int:
        """Give about how many matches are still to be given out."""
        left = self._left[self._is_in].clip(0)
        if not self.can_fill_a_table:
            return 0
        if (left > 0).sum() > 4:
            left = np.where(left > 0, 3 * np.ceil(left / 3), 0)
        return math.ceil(max(float(left.sum()) / 4, float(left.max())))

    def next_table(self, ready: NDArray[np.bool_]) -> tuple[list[int], int] | None:
        """Give four bots of different accounts and their matches, and count those as played.

        Those with the most left go first, and among them those that have met the least.
        """
        free, table = ready & self._is_in, list[int]()
        tables_left = np.ceil(self._left / self.length)
        for _ in range(4):
            choices = np.flatnonzero(free)
            if not len(choices):
                return None
            met = (self._met[table][:, choices] ** 2).sum(axis=0)
            order = np.lexsort((self._rng.random(len(choices)), met, -tables_left[choices]))
            table.append(int(choices[order[0]]))
            free = free & (self._accounts != self._accounts[table[-1]])
        most_left = self._left[table].max()
        if most_left <= 0:
            return None
        matches = min(self.length, 3 * math.ceil(most_left / 3))
        self.note_played(table, matches)
        return self._rng.permutation(table).tolist(), matches

    def note_played(self, table: Sequence[int], matches: int) -> None:
        self._left[list(table)] -= matches
        self._met[np.ix_(table, table)] += 2 / 3 * matches
