"""Loads files of records for `zsir view`, and then whatever is added to them."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import trio

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.notices import say
from zsir_arena.common.progress import Progress, showing_progress
from zsir_arena.common.text import count, size
from zsir_arena.records.files import RECORDS, records_of
from zsir_arena.records.format import Record
from zsir_arena.records.rated_records import RatedRecords
from zsir_arena.records.reader import RecordsFile
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.store.importing import Importer
from zsir_arena.web.addresses import lasting_key
from zsir_arena.web.file_mark import FileMark

_LONG_LOAD_BYTES = 5_000_000


def files_in(source: Path) -> list[Path]:
    """List the files of records in a file, a run's folder or a folder of runs, oldest first."""
    path = records_of(source)
    return sorted(path.glob(f"*/{RECORDS}")) if path.is_dir() else [path]


def _files_in_all(sources: Sequence[Path]) -> list[Path]:
    return [file for source in sources for file in files_in(source)]


class FollowedFiles:
    def __init__(
        self,
        sources: Sequence[Path],
        importer: Importer,
        players: int | None,
        target: int | None,
        run: str | None,
    ) -> None:
        self._sources = sources
        self._importer = importer
        self._files: dict[Path, RecordsFile] = {}
        self.left_out: dict[str, Path] = {}
        """The file of each match that is of another format, by its lasting key."""
        self.troubles: list[str] = []
        """Why files are no longer followed."""
        self._other_formats = Counter[tuple[int, int]]()
        self._marks: dict[Path, FileMark] = {}
        self._stopped: set[Path] = set()
        self._wanted = self._format(players, target, run)
        self._records = RatedRecords(*self._wanted)
        self._shown = self._wanted
        self._settled = False
        self._checked = 0

    def _format(
        self, players: int | None, target: int | None, run: str | None
    ) -> tuple[int | None, int | None]:
        """Choose the format to show. Among runs that differ, it is `run`'s or the last one's."""
        formats = []
        folders = [source for source in self._sources if source.is_dir()]
        for file in _files_in_all(folders):
            with suppress(ArenaError, StopIteration):
                _, first = next(RecordsFile(file).read_on(growing=True))
                if players in (None, first["players"]) and target in (None, first["target"]):
                    formats.append((first["players"], first["target"]))
                    if run and first.get("run", "").startswith(run):
                        return formats[-1]
        if len(set(formats)) < 2:
            return players, target
        others = sorted(set(formats) - {formats[-1]})
        choices = "; ".join("--players {} --target {}".format(*format) for format in others)
        runs = count(formats.count(formats[-1]), "run")
        say(f"Showing the {runs} in the format of the last. For the others: {choices}")
        return formats[-1]

    async def load(self) -> None:
        files = _files_in_all(self._sources)
        total = sum(file.stat().st_size for file in files if os.path.isfile(file))
        if total > _LONG_LOAD_BYTES:
            say(f"Reading {size(total)} of records.")

        def so_far() -> Progress:
            """Count checking the records as one half of the work, and storing them as the other."""
            read = sum(file.bytes_read for file in self._files.values()) / max(1, total)
            stored = len(self._importer.files) / max(1, self._checked)
            return Progress(round(50 * min(2, read + stored)), 100, "")

        async with showing_progress(so_far, "percent"):
            await trio.to_thread.run_sync(self._read, True)

    def read_on(self) -> None:
        """Add what is new. Call it in a thread of trio's."""
        with suppress(ArenaError):  # none of the records is of the format that was asked for
            self._read(strictly=False)

    def replaced_file(self) -> Path | None:
        """Give a file that no longer holds what was read from it, if there is one."""
        return next(
            (file for file, mark in self._marks.items() if not mark.still_begins(file)), None
        )

    def notes_on_formats(self) -> list[str]:
        notes = [
            f"Not shown, as the format is another: {count(matches, 'match')} of {players} players "
            f"to {count(target, 'game point')}. "
            f"To see that format, give zsir view --players {players} --target {target}"
            for (players, target), matches in sorted(self._other_formats.items())
        ]
        if fixed := self._importer.fixed_among_mixed:
            notes.append(
                f"Not rated, as these ratings are of mixed sides: {count(fixed, 'match')} that "
                "bots played beside themselves. To rate those instead, start zsir view again."
            )
        return notes

    def _read(self, strictly: bool) -> None:
        self._importer.read(self._new_matches(strictly), self._records.same_bots)

    def _admit(self, record: Record, path: Path, line: int, strictly: bool) -> bool:
        """Say whether to show a record. A second format is an error only when read `strictly`."""
        format = record["players"], record["target"]
        if any(wanted not in (None, has) for wanted, has in zip(self._wanted, format, strict=True)):
            if (key := lasting_key(record)) not in self.left_out:
                self.left_out[key] = path
                self._other_formats[format] += 1
            return strictly and self._records.admit(record, path, line)
        self._shown = format
        if not strictly:
            self._wanted = format
        return self._records.admit(record, path, line)

    def _new_matches(self, strictly: bool) -> Iterator[RecordedMatch]:
        for path in _files_in_all(self._sources):
            key = path.resolve()
            file = self._files.setdefault(key, RecordsFile(path))
            if key in self._stopped or not (strictly or path.exists()):
                continue
            if path.is_file():
                with suppress(OSError):  # reading it will say why
                    self._marks[path] = FileMark.of(path)
            try:
                for line, record in file.read_on(growing=path.is_file()):
                    trio.from_thread.check_cancelled()
                    if self._admit(record, path, line, strictly):
                        match = RecordedMatch(record, path, line)
                        if not strictly:
                            match.movers()  # so that one that breaks the rules stops only its file
                        self._checked += 1
                        yield match
            except ArenaError as error:
                if strictly:
                    raise
                self._stopped.add(key)
                self.troubles.append(f"No longer following it: {error}")
                say(self.troubles[-1])
            if path.exists() and not path.is_file():  # a pipe
                self._stopped.add(key)
        self._wanted = self._shown
        if self._records.place[1] and not self._settled:
            self._records.finish()
            self._settled = True
