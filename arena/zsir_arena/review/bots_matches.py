"""Finds a bot's matches in a file of records, and its seats in each."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from zsir_arena.bots.built_in import BUILT_IN
from zsir_arena.bots.resolver import Resolver, entrant_of, naming
from zsir_arena.bots.spec import Spec, read_spec
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import name_key, with_hash
from zsir_arena.common.notices import say
from zsir_arena.common.same_bot import (
    Clue,
    by_files,
    by_files_and_params,
    find_named,
    find_same,
    find_version,
)
from zsir_arena.common.text import count
from zsir_arena.records.partner import OPPONENTS_SUFFIX, PARTNERS_SUFFIX
from zsir_arena.records.rated_records import DistinctRecords, seated
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.records.writer import encode

_MOST_LISTED = 12

_Seated = tuple[str, Entrant]
"""A bot's label in the records, and the entrant that it stands for."""


class BotsMatches:
    def __init__(
        self, file: Path, bot: str | None, players: int | None, target: int | None
    ) -> None:
        if file.is_dir():
            raise UsageError(f"{file} is not one run. Name a run's folder, or a file of records.")
        self._file = file
        self._lines: dict[int, str] = {}  # as text, which takes a quarter of the room
        self._runs = defaultdict[str, set[str | None]](set)
        self._paired_runs: dict[int, str] = {}
        self._seats = defaultdict[_Seated, dict[int, list[int]]](dict)
        records = DistinctRecords(players, target)
        for record in records.read([file]):
            line = records.place[1]
            self._lines[line] = encode(record)
            self._runs[record["id"]].add(record.get("run"))
            if record.get("paired") and "run" in record:
                self._paired_runs[line] = record["run"]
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
        """Find a bot by its label, its name, its name and hash, or as any BOT argument."""
        if found := [held for held in self._seats if name_key(held[0]) == name_key(bot)]:
            return found
        entrants = [entrant for _, entrant in self._seats]
        name, _, version = bot.rpartition("@")
        same = find_named(bot, entrants)
        if not same and version:
            same = find_version(version, find_named(name, entrants))
        if not same:
            same = _as_resolved(bot, entrants)
        if not same:
            raise UsageError(f"{self._file} has no bot {bot!r}. It has {self._listed()}.")
        return [held for held in self._seats if held[1] in same]

    def _are_partners(self, found: list[_Seated]) -> bool:
        """Say whether two of these bots ever made up one side."""
        sides = Counter(
            (line, side)
            for held in found
            for line, seats in self._seats[held].items()
            for side in {seat % 2 for seat in seats}
        )
        return max(sides.values()) > 1

    def _obvious(self) -> list[_Seated]:
        """Find the only bot that is no built-in, or else the only one that is in every match."""
        matches = defaultdict[str, set[int]](set)
        for (_, entrant), seats in self._seats.items():
            matches[entrant.name].update(seats)
        for names in (
            [name for name in matches if not _is_a_built_ins_label(name)],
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
        own = [held for held in found if held not in others]
        # Versions that take turns against a pool are both the last to play.
        when = {held: self._paired_runs.get(line, line) for held, line in last.items()}
        if any(when[held] == when[label, entrant] for held in others) or self._are_partners(own):
            raise UsageError(f"say which --bot to review: {self._listed(found)}.")
        chosen = defaultdict[int, list[int]](list)
        for held in own:
            for line, seats in self._seats[held].items():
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


def _is_a_built_ins_label(label: str) -> bool:
    bare = label.removesuffix(PARTNERS_SUFFIX).removesuffix(OPPONENTS_SUFFIX)
    return bare.partition(",")[0] in BUILT_IN


def _as_resolved(bot: str, entrants: list[Entrant]) -> list[Entrant]:
    try:
        spec = read_spec(bot)
    except ArenaError:  # it may be no more than a name that is misspelt
        return []
    if spec.word:
        if spec.word not in BUILT_IN:
            return []
        return find_same(spec.built_in().entrant, entrants, by_files_and_params)
    with naming(spec), ExitStack() as held:
        resolver = Resolver(held)
        spec = resolver.pin(spec)
        wanted = entrant_of(spec, resolver.version(spec))
    clues: list[Clue] = [by_files_and_params] if spec.settings else [by_files_and_params, by_files]
    same = find_same(wanted, entrants, *clues)
    if same or spec.settings or spec.version:
        # Its partner or its rival may have the same files, and then only a name tells them apart.
        return _by_name(spec, wanted, same) or same
    # Its author has often edited it since, so a name counts too.
    return _by_name(spec, wanted, entrants)


def _by_name(spec: Spec, wanted: Entrant, entrants: list[Entrant]) -> list[Entrant]:
    for name in [spec.name, *map(spec.name_by_path, (3, 2, 1)), wanted.name]:
        if named := find_named(name, entrants):
            return named
    return []
