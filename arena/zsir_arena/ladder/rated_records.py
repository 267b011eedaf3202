"""Which records count toward ratings, and for whom."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from zsir import Ending
from zsir_arena.errors import ArenaError
from zsir_arena.records.format import Record
from zsir_arena.records.reader import read_records
from zsir_arena.stats.standings import Version, canonical
from zsir_arena.text import count


def seated(record: Record) -> list[Version]:
    hashes = record.get("versions", [""] * record["players"])
    params = record.get("params") or [{}] * record["players"]
    return [
        # An earlier version that plays beside a later one is seated with its stamp.
        Version(name.partition(f"@{hash[:8]}")[0] if hash else name, hash, canonical(own))
        for name, hash, own in zip(record["seats"], hashes, params, strict=True)
    ]


def sides(record: Record) -> tuple[Version, Version] | None:
    """None if a side is mixed, or one version plays itself: neither says how strong a bot is."""
    first, second, *partners = seated(record)
    return (first, second) if first != second and partners in ([], [first, second]) else None


def forfeited(record: Record) -> bool:
    return record["ending"] != Ending.PLAYED


class Sieve:
    """Lets each match through once, and refuses to pool formats."""

    def __init__(self, players: int | None, target: int | None) -> None:
        self.formats = Counter[tuple[int, int]]()
        self.place = Path(), 0
        """Where the last record came from."""
        self._wanted = players, target
        self._repeated = self._unrated = 0

    def read(self, files: Sequence[Path]) -> Iterator[Record]:
        seen: set[str] = set()
        for file in {file.resolve(): file for file in files}.values():
            for line, record in read_records(file):
                self.place = file, line
                format = record["players"], record["target"]
                if any(w not in (None, has) for w, has in zip(self._wanted, format, strict=True)):
                    continue
                if "run" in record:
                    if (key := f"{record['run']} {record['id']}") in seen:
                        self._repeated += 1
                        continue
                    seen.add(key)
                self.formats[format] += 1
                self._unrated += not sides(record)
                yield record
        if not self.formats:
            raise ArenaError("none of these records is of that format.")
        if len(self.formats) > 1:
            choices = "".join(
                f"\n    --players {players} --target {target}  ({count(matches, 'match')})"
                for (players, target), matches in sorted(self.formats.items())
            )
            raise ArenaError(f"these records are of different formats. Choose one:{choices}")

    def notices(self) -> Iterator[str]:
        if self._repeated:
            yield f"Left out as read before: {count(self._repeated, 'match')}."
        if self._unrated:
            yield f"Not rated (a mixed side, or one bot on both): {count(self._unrated, 'match')}."

    def require_rated(self) -> None:
        if self._unrated == self.formats.total():
            raise ArenaError("none of these matches can be rated.")
