"""The matches that each pair of a round robin has left, and the order in which pairs play.

A class of thousands has millions of pairs. So they are kept in arrays, and no step takes long
enough to hold up a clock or a signal.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from zsir_arena.common.identity import Entrant
from zsir_arena.stats.accounts import account_of
from zsir_arena.stats.arrays import Ints
from zsir_arena.tournament.passes import Passes

Pair = tuple[Entrant, Entrant]

_NOT_DUE = np.iinfo(np.int32).max
_SAMPLED_PAIRS = 5000


class PairsLeft:
    def __init__(
        self,
        field: Sequence[Entrant],
        matches: int,
        played: Mapping[frozenset[int], int],
        runner: Entrant | None,
        accounts: Mapping[int, str],
    ) -> None:
        """`played` and `accounts` go by versions' ids. With a `runner`, only its pairs play."""
        self._field, self._matches = field, matches
        self._places = places = {entrant.id: place for place, entrant in enumerate(field)}
        # Bots of one account never meet, since one could lose on purpose.
        groups: dict[str | int, int] = {}
        owners = np.array(
            [groups.setdefault(account_of(id, accounts), at) for id, at in places.items()]
        )
        meet = owners[:, None] != owners
        if runner:
            runs = np.array([entrant.id == runner.id for entrant in field])
            meet &= runs[:, None] | runs
        self._left = np.where(meet, np.int32(matches), np.int32(0))
        for ids, number in played.items():
            if len(ids) == 2 and all(id in places for id in ids):
                one, other = (places[id] for id in ids)
                self._set(one, other, max(0, self._left[one, other] - number))
        self._is_in = np.ones(len(field), bool)
        self._rounds = _rounds(len(field))
        self._this_pass = np.full_like(self._rounds, _NOT_DUE)
        self.at_first = self.count()
        """There were this many matches to play."""

    def players(self) -> list[Entrant]:
        """Give those who have a match left."""
        return [self._field[place] for place in np.flatnonzero(self._left.any(axis=1)).tolist()]

    def count(self) -> int:
        """Give the number of matches that can still be given out."""
        return int(self._left.sum(dtype=np.int64)) // 2 - self.dropped()

    def dropped(self) -> int:
        """Give the number of matches that will not be played, as one of their bots is out."""
        of_those_out = self._left[~self._is_in]
        among_them = of_those_out[:, ~self._is_in].sum(dtype=np.int64) // 2
        return int(of_those_out.sum(dtype=np.int64) - among_them)

    def take_out(self, entrant: Entrant) -> None:
        self._is_in[self._places[entrant.id]] = False

    def played(self, pair: Pair) -> int:
        """Give the number of its matches that have been played or given out."""
        return self._matches - int(self._left[self._places[pair[0].id], self._places[pair[1].id]])

    def note_played(self, pair: Pair, matches: int) -> None:
        self._set(self._places[pair[0].id], self._places[pair[1].id], self._matches - matches)

    def _set(self, one: int, other: int, left: int) -> None:
        self._left[one, other] = self._left[other, one] = left

    def next_pair(self, ready: Sequence[bool], running: Collection[Entrant]) -> Pair | None:
        """Give the next of this pass among the bots that are `ready`, or begin another pass.

        A pair with a bot that is still `running` goes first, since a start costs as much as many
        matches. What a resting bot misses is left for a later pass.
        """
        free = np.flatnonzero(np.array(ready, bool) & self._is_in)
        near = np.intersect1d(free, [self._places[entrant.id] for entrant in running]).astype(int)
        found = self._first_due(near, free) or self._first_due(free, free)
        if not found:
            self._begin_pass(free)
            found = self._first_due(near, free) or self._first_due(free, free)
        if not found:
            return None
        one, other = sorted(found)
        self._this_pass[one, other] = self._this_pass[other, one] = _NOT_DUE
        return self._field[one], self._field[other]

    def _first_due(self, rows: Ints, columns: Ints) -> tuple[int, int] | None:
        rounds = self._this_pass[rows][:, columns]
        if not rounds.size or rounds.min() == _NOT_DUE:
            return None
        row, column = np.unravel_index(rounds.argmin(), rounds.shape)
        return int(rows[row]), int(columns[column])

    def _begin_pass(self, free: Ints) -> None:
        """A pass is of the pairs that are furthest behind."""
        among = np.ix_(free, free)
        left = self._left[among]
        if left.any():
            target = Passes(self._matches).next_target(self._matches - int(left.max()))
            self._this_pass.fill(_NOT_DUE)
            is_due = left > self._matches - target
            self._this_pass[among] = np.where(is_due, self._rounds[among], _NOT_DUE)

    def sample(self) -> tuple[dict[Pair, int], float]:
        """Give pairs with what each has played, and the number of pairs that each stands for."""
        rows, columns = np.nonzero(np.triu(self._left > 0) & self._is_in[:, None] & self._is_in)
        chosen = np.random.default_rng(0).choice(len(rows), min(len(rows), _SAMPLED_PAIRS), False)
        pairs = [(self._field[rows[at]], self._field[columns[at]]) for at in chosen]
        return {pair: self.played(pair) for pair in pairs}, len(rows) / max(1, len(pairs))


def _rounds(bots: int) -> "np.ndarray[tuple[int, int], np.dtype[np.int32]]":
    """Give each pair a round, such that nobody plays twice in one: the circle method."""
    circle, places = max(1, bots - 1 + bots % 2), np.arange(bots, dtype=np.int32)
    rounds = (places[:, None] + places) % circle
    if bots and bots % 2 == 0:  # the last one meets whoever would have sat out
        rounds[-1, :] = rounds[:, -1] = 2 * places % circle
    return rounds
