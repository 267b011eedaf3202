"""Puts records into a store, so that they can be looked at like a tournament."""

import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from zsir_arena.common.clock import Clock
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant, canonical
from zsir_arena.records.format import Record, time_of
from zsir_arena.records.rated_records import are_mixed_sides, mixed_seats, rated_sides, seated
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.store.history import note_ratings
from zsir_arena.store.store import Store
from zsir_arena.store.wins import Finished
from zsir_arena.workers.frames import frame, read_frame

_LARGEST_BATCH = 5000


class Importer:
    def __init__(self, store: Store) -> None:
        store.database.set("kind", "records")
        self.files: list[Path] = []
        """This has the file that each match came from, in the order of the matches."""
        self.partners: dict[int, list[str]] = {}
        """This has the two bots' names for each version that stands for a mixed side."""
        self._are_mixed = False
        self.fixed_among_mixed = 0
        """This many matches of fixed sides came after the store had begun to rate mixed ones."""
        self._paths: dict[Path, Path] = {}
        self._store = store
        self._bots: dict[str, int] = {}
        self._versions: dict[Entrant, int] = {}
        self._same: Mapping[Entrant, Entrant] = {}
        self._waiting: list[Finished] = []

    def read(
        self, matches: Iterable[RecordedMatch], same_bots: Callable[[], Mapping[Entrant, Entrant]]
    ) -> None:
        """Add these matches to the store.

        `same_bots` is called after all have been read, and only if they hold a new entrant.
        """
        # The matches wait in a file until then, since a pipe could not be read a second time.
        with tempfile.TemporaryFile() as checked:
            seats, has_fixed, has_mixed = set[Entrant](), False, False
            files: list[Path] = []
            for match in matches:
                checked.write(frame((match.record, match.movers())))
                files.append(match.file)
                seats.update(seated(match.record))
                has_fixed = has_fixed or bool(rated_sides(match.record))
                has_mixed = has_mixed or bool(mixed_seats(match.record))
            if not self.files:
                self._are_mixed = has_mixed and not has_fixed
            if seats - self._same.keys():
                self._same = {**same_bots(), **self._same}
            checked.seek(0)
            with self._store.database.writing():
                for file in files:
                    record, movers = read_frame(checked)
                    self.add(record, movers, file)
                    # Batches grow with the store, which gives the ratings a history.
                    stored = len(self.files) - len(self._waiting)
                    if len(self._waiting) >= min(10 + stored // 3, _LARGEST_BATCH):
                        self.flush()
                self.flush()

    def add(self, record: Record, movers: Sequence[int], file: Path) -> None:
        self.files.append(self._paths.setdefault(file, file))
        entrants = [self._same.get(entrant, entrant) for entrant in seated(record)]
        if self._are_mixed:
            lineup = tuple(map(self._enter, entrants))
            rated = bool(mixed_seats(record)) and are_mixed_sides(lineup)
            self._waiting.append(Finished(lineup, record, movers, rated))
            if rated_sides(record):
                self.fixed_among_mixed += 1
            return
        first, second = (self._enter(_side(entrants[side::2])) for side in (0, 1))
        for side, version in enumerate((first, second)):
            if len(set(entrants[side::2])) > 1:
                self.partners[version] = [entrant.name for entrant in entrants[side::2]]
        rated = bool(rated_sides(record)) and first != second
        self._waiting.append(Finished((first, second), record, movers, rated))

    def flush(self) -> None:
        if self._waiting:
            last = self._waiting[-1].record
            clock = Clock(**last.get("clock", {}))
            format = Format(last["players"], last["target"], clock, self._are_mixed)
            self._store.divisions.set_format(self._store.division.id, format)
            self._store.matches.add(self._waiting)
            note_ratings(self._store, time_of(last))
            self._waiting = []

    def _enter(self, entrant: Entrant) -> int:
        bots, name = self._store.bots, entrant.name
        if entrant not in self._versions:
            if name not in self._bots:
                self._bots[name] = bots.add_bot(Entrant(name), key=str(len(self._bots)))
            self._versions[entrant] = bots.add_version(self._bots[name], entrant)
            bots.make_current(self._versions[entrant])
        return self._versions[entrant]


def _side(partners: list[Entrant]) -> Entrant:
    """Return one entrant for a side.

    For two different partners, it has both names, and both sets of parameters marked [1] and [2].
    """
    if len(set(partners)) == 1:
        return partners[0]
    params = {
        f"{key}[{place}]": value
        for place, partner in enumerate(partners, 1)
        for key, value in partner.values.items()
    }
    return Entrant("+".join(partner.name for partner in partners), params=canonical(params))
