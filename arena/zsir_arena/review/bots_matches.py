"""Finds a bot's matches in a file of records, and its seats in each."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from zsir_arena.bots.built_in import BUILT_IN
from zsir_arena.bots.manifest import read_manifest
from zsir_arena.bots.spec import spec_of_path
from zsir_arena.errors import UsageError
from zsir_arena.identity import Entrant
from zsir_arena.labels import name_key, with_hash
from zsir_arena.records.writer import encode
from zsir_arena.referee.recorded_match import RecordedMatch
from zsir_arena.stats.rated_records import DistinctRecords, seated
from zsir_arena.text import count, say

_MOST_LISTED = 12

_Seated = tuple[str, Entrant]
"""With its label in the records."""


class BotsMatches:
    def __init__(
        self, file: Path, bot: str | None, players: int | None, target: int | None
    ) -> None:
        if file.is_dir():
            raise UsageError(f"{file} is not one run. Name a run's folder, or a file of records.")
        self._file = file
        self._lines: dict[int, str] = {}  # as text, which takes a quarter of the room
        self._runs = defaultdict[str, set[str | None]](set)
        self._seats = defaultdict[_Seated, dict[int, list[int]]](dict)
        records = DistinctRecords(players, target)
        for record in records.read([file]):
            self._lines[line := records.place[1]] = encode(record)
            self._runs[record["id"]].add(record.get("run"))
            for seat, held in enumerate(zip(record["seats"], seated(record), strict=True)):
                self._seats[held].setdefault(line, []).append(seat)
        self.label, self._chosen = self._choose(self._named(bot) if bot else self._obvious())

    def __len__(self) -> int:
        return len(self._chosen)

    def __iter__(self) -> Iterator[tuple[RecordedMatch, list[int]]]:
        for line, seats in sorted(self._chosen.items()):
            yield RecordedMatch(json.loads(self._lines[line]), self._file, line), seats

    def shares_its_id(self, match: RecordedMatch) -> bool:
        return len(self._runs[match.id]) > 1

    def _named(self, bot: str) -> list[_Seated]:
        """By its label, its name, its name and hash, or the path that it was played from."""
        wanted = [name_key(bot)]
        if os.path.exists(bot):
            spec = spec_of_path(Path(bot))
            manifest = read_manifest(spec.path) if spec.path and spec.path.is_dir() else None
            wanted += map(name_key, map(spec.name_by_path, (3, 2, 1)))
            wanted += [name_key(manifest.name)] if manifest and manifest.name else []
        name, _, hash = wanted[0].rpartition("@")
        tests: list[Callable[[str, Entrant], object]] = [
            lambda label, _: name_key(label) == wanted[0],
            lambda _, e: name and name_key(e.name) == name and e.hash.lstrip("~").startswith(hash),
            lambda label, _: name_key(label) in wanted,
            lambda _, entrant: name_key(entrant.name) in wanted,
        ]
        for test in tests:
            if found := [held for held in self._seats if test(*held)]:
                return found
        raise UsageError(f"{self._file} has no bot {bot!r}. It has {self._listed()}.")

    def _obvious(self) -> list[_Seated]:
        """The only one that is no built-in, or else the only one that is in every match."""
        matches = defaultdict[str, set[int]](set)
        for (_, entrant), seats in self._seats.items():
            matches[entrant.name].update(seats)
        for names in (
            [name for name in matches if name not in BUILT_IN],
            [name for name, lines in matches.items() if len(lines) == len(self._lines)],
        ):
            if len(names) == 1:
                return [held for held in self._seats if held[1].name == names[0]]
        raise UsageError(f"say which --bot to review: {self._listed()}.")

    def _choose(self, found: list[_Seated]) -> tuple[str, dict[int, list[int]]]:
        """Versions are never pooled: of several, the one that played last is reviewed."""
        last = {held: max(self._seats[held]) for held in found}
        label, entrant = max(found, key=last.__getitem__)
        others = [held for held in found if held[1].identity != entrant.identity]
        if any(last[held] == last[label, entrant] for held in others):
            raise UsageError(f"say which --bot to review: {self._listed(found)}.")
        chosen = defaultdict[int, list[int]](list)
        for held in found:
            for line, seats in self._seats[held].items() if held not in others else ():
                chosen[line] += seats
        if others:
            names = dict.fromkeys(with_hash(other, other.name) for _, other in reversed(others))
            say(
                f"This is the last version of {entrant.name}, with {count(len(chosen), 'match')}. "
                f"--bot also takes {', '.join([*names][:_MOST_LISTED])}."
            )
        return label, chosen

    def _listed(self, some: list[_Seated] | None = None) -> str:
        matches = Counter[str]()
        for held in some or self._seats:
            matches[held[0]] += len(self._seats[held])
        names = [name for name, _ in matches.most_common(_MOST_LISTED)]
        return ", ".join(names) + (" and more" if len(matches) > _MOST_LISTED else "")
