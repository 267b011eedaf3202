"""Which records count toward ratings, and for whom."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from zsir import Ending
from zsir_arena.errors import ArenaError
from zsir_arena.records.format import Record
from zsir_arena.records.privacy import plain_names
from zsir_arena.records.reader import read_records
from zsir_arena.stats.standings import Version, canonical
from zsir_arena.text import count


def seated(record: Record) -> list[Version]:
    hashes = record.get("versions", [""] * record["players"])
    params = record.get("params") or [{}] * record["players"]
    # An earlier version that plays beside a later one is seated with its label. In a public
    # record, which has no parameters, only the label's number tells it from its twin.
    stamp = r"(#\d+)?$" if "params" in record else "(?=#|$)"
    return [
        Version(re.sub(re.escape(f"@{hash[:8]}") + stamp, "", name), hash, canonical(own))
        for name, hash, own in zip(plain_names(record), hashes, params, strict=True)
    ]


def sides(record: Record) -> tuple[Version, Version] | None:
    """None if it is not rated: a mixed side, or one version on both, says nothing of a bot."""
    first, second, *partners = seated(record)
    plain = first != second and partners in ([], [first, second])
    return (first, second) if plain and record.get("rated", True) else None


def _fingerprints(record: Record) -> set[bytes]:
    """A match is known by what was played in it, and by its place in its run if it has one."""
    played = [(d["leader"], d["deck"].split(), d["moves"].split()) for d in record["deals"]]
    keys: list[object] = [(seated(record), record["target"], played, record["winner"])]
    if "run" in record:
        keys.append((record["run"], record["id"]))
    # A copy that is not rated must not stand in for one that is, or the files' order would matter.
    rated = record.get("rated", True)
    return {hashlib.blake2b(ascii((key, rated)).encode(), digest_size=16).digest() for key in keys}


def forfeited(record: Record) -> bool:
    return record["ending"] != Ending.PLAYED


class Sieve:
    """Lets each match through once, and refuses to pool formats."""

    def __init__(self, players: int | None, target: int | None) -> None:
        self.formats = Counter[tuple[int, int]]()
        self.place = Path(), 0
        """Where the last record came from."""
        self._wanted = players, target
        self._repeated = self._unrated = self._excluded = 0

    def read(self, files: Sequence[Path]) -> Iterator[Record]:
        seen: set[bytes] = set()
        for file in {file.resolve(): file for file in files}.values():
            for line, record in read_records(file):
                self.place = file, line
                format = record["players"], record["target"]
                if any(w not in (None, has) for w, has in zip(self._wanted, format, strict=True)):
                    continue
                if seen & (fingerprints := _fingerprints(record)):
                    self._repeated += 1
                    continue
                seen |= fingerprints
                self.formats[format] += 1
                if record.get("rated", True):
                    self._unrated += not sides(record)
                else:
                    self._excluded += 1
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
            yield (
                f"Left out as repeats: {count(self._repeated, 'match')}. The same versions, seats, "
                "decks and moves count once."
            )
        if self._excluded:
            yield f"Not rated (a bot was excluded): {count(self._excluded, 'match')}."
        if self._unrated:
            yield f"Not rated (a mixed side, or one bot on both): {count(self._unrated, 'match')}."

    def require_rated(self) -> None:
        if self._unrated + self._excluded == self.formats.total():
            raise ArenaError("none of these matches can be rated.")
