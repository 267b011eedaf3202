"""Lists the pairs whose result a difference in play turned: all in a file, and a few for show."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from zsir_arena.common.system import join_command
from zsir_arena.match.summary import PairsSummary, TurnedPair
from zsir_arena.stats.pairs import Turned

_SHOWN_FOR_A_SIDE = 3


def describe(turned: Turned, names: Sequence[str], records: str | Path) -> str:
    movers = names
    if turned.by_partner or turned.by_opponent:
        movers = [f"{name}'s {'partner' if turned.by_partner else 'opponent'}" for name in names]
    sides = zip(movers, turned.moves, strict=True)
    moves = ", ".join(f"{name} {f'played {move}' if move else 'forfeited'}" for name, move in sides)
    show = join_command("zsir", "show", records, "--match", turned.matches[0])
    return (
        f"Won by {names[turned.winner]}. At move {turned.move}, {moves}.\n"
        f"    {show}  # and {turned.matches[1]}"
    )


def _as_json(turned: Turned) -> TurnedPair:
    pair: TurnedPair = {
        "matches": list(turned.matches),
        "winner": turned.winner,
        "move": turned.move,
        "moves": list(turned.moves),
    }
    if turned.by_partner:
        pair["by_partner"] = True
    if turned.by_opponent:
        pair["by_opponent"] = True
    return pair


class TurnedPairs:
    def __init__(self, records: Path, logs: Path) -> None:
        self._records = records
        self._path = logs / "turned-pairs.txt"
        self._file: IO[str] | None = None
        self._first: list[Turned] = []

    def add(self, turned: Turned, names: Sequence[str]) -> None:
        if sum(other.winner == turned.winner for other in self._first) < _SHOWN_FOR_A_SIDE:
            self._first.append(turned)
        with suppress(OSError):  # a full disk is for the writer of records to report
            self._file = self._file or self._path.open("w", encoding="utf-8", errors="replace")
            print(describe(turned, names, self._records), file=self._file, flush=True)

    def summary(self, pairs: int, alike: int, won: list[int]) -> PairsSummary:
        first = sorted(self._first, key=lambda turned: turned.winner)
        return {
            "pairs": pairs,
            "same_moves": alike,
            "won_both": won,
            "turned": [_as_json(turned) for turned in first],
            "all_turned": str(self._path) if self._file else None,
        }

    def close(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
