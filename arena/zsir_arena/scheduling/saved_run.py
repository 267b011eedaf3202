"""Saves and finds a match's run.json, which holds what --resume needs besides the records."""

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from zsir_arena.common.errors import ArenaError, UsageError, trying_to
from zsir_arena.common.output import RUN_MARK
from zsir_arena.launch.program import Stamp
from zsir_arena.launch.resource_use import ResourceUse
from zsir_arena.records.files import RECORDS
from zsir_arena.referee.match import Result
from zsir_arena.scheduling.options import MatchOptions, OptionValues, changes, flag
from zsir_arena.scheduling.saved_spec import SavedSpec
from zsir_arena.scheduling.state_file import read_state, write_state

_SAVED = "run.json"
_NEEDED = {"versions", "batched", "think_us", "clock", "fault"}


@dataclass
class SavedRun:
    run: str
    options: MatchOptions
    bots: list[SavedSpec]
    seconds: float = 0.0
    extended: bool = False
    """This is true if the run was made longer after its result had been seen."""
    data: dict[str, Stamp] | None = None
    """These are the stamps that its bots' ignored files had as it began."""
    resource_use: dict[str, ResourceUse] = field(default_factory=dict)
    """This has each bot by its name, if the run is sandboxed."""

    def save(self, logs: Path) -> None:
        write_state(logs / _SAVED, self)

    def refuse_changes(self, given: OptionValues) -> None:
        """Raise if a given option, other than the number of matches, is not the run's own.

        A test whose terms change after a look at its results errs more often than it says.
        """
        own = replace(self.options, players=self.options.format().players)
        for change in changes(own.as_dict(), given):
            if change.name != "matches":
                option = "bots" if change.name == "bots" else flag(change.name)
                raise UsageError(
                    f"--resume goes on with the run's own {option}. Give only --matches, --jobs, "
                    "--listen or --json with it, or start a new run."
                )


def only_run_in(logs: Path) -> BaseFileLock:
    """Lock a run's folder until the lock is released or the process ends."""
    lock = FileLock(logs / "run.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ArenaError(f"the run in {logs} is still playing.") from None
    return lock


def _logs_beside(records: Path) -> list[Path]:
    """List the log folders of the runs that were given this file as their --out."""
    named = records.parent.glob(f"{glob.escape(records.stem)}-logs*")
    return [folder for folder in named if folder.is_dir()]


def saved_runs(records: Path) -> Iterator[tuple[SavedRun | None, Path]]:
    """Yield each run that may have written these records, with its log folder.

    A run whose run.json cannot be read is given as None.
    """
    for logs in records.parent, *_logs_beside(records):
        if (logs / _SAVED).is_file():
            try:
                saved = read_state(logs / _SAVED, SavedRun)
            except (ValueError, PermissionError):
                saved = None
            yield saved, logs


def find_saved_run(records: Path) -> tuple[SavedRun, Path]:
    """Give the run that wrote these records, and its log folder."""
    # The reader loads pydantic, which a new run does not need.
    from zsir_arena.records.reader import RecordsFile  # noqa: PLC0415

    _, first = next(RecordsFile(records).read_on(growing=True), (0, None))
    # With no whole record to name its run, the file is that of the run that began on it last.
    own = [records.parent] if records.name == RECORDS else []
    latest = max([*own, *_logs_beside(records)], key=_begun_at, default=None)
    for saved, logs in saved_runs(records):
        if not saved:
            raise ArenaError(f"cannot go on, as {logs / _SAVED} is damaged or not yours to read.")
        is_theirs = (saved.run == first.get("run")) if first else (logs == latest)
        if is_theirs:
            return saved, logs
    if not first:
        raise ArenaError(f"{records} holds no records, so there is no run to go on with.")
    raise ArenaError(
        f"cannot go on with {records}: that needs the {_SAVED} that zsir match keeps with a run's "
        f"logs, and there is none for it here or in {records.stem}-logs."
    )


def _begun_at(logs: Path) -> float:
    mark = logs / RUN_MARK
    return mark.stat().st_mtime if mark.exists() else 0.0


def results_in(records: Path, run: str) -> Iterator[Result]:
    """Yield the results of a run that is about to go on.

    A last line that a power cut left unfinished is dropped, so its match is played again.
    """
    # The reader loads pydantic, which a new run does not need.
    from zsir_arena.records.reader import LONGEST_LINE, BadRecord, RecordsFile, parse_record  # noqa: PLC0415
    from zsir_arena.records.replay import replay  # noqa: PLC0415

    with trying_to(f"add to {records}"), records.open("r+b") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - LONGEST_LINE))
        last = file.read().replace(b"\r", b"\n").rpartition(b"\n")[2]
        if last:
            try:
                parse_record(last.decode("utf-8-sig", "replace"))
                file.write(b"\n")
            except BadRecord:
                file.truncate(size - len(last))
    for number, (line, record) in enumerate(RecordsFile(records).read_on(growing=False)):
        try:
            if (record.get("run"), record["id"]) != (run, str(number)):
                raise BadRecord(f"match {number} of the run should come here, so it cannot go on")
            if lacking := sorted(_NEEDED - record.keys()):
                raise BadRecord(f'the key "{lacking[0]}" is missing')
            yield Result(record, [step.seat for step in replay(record)])
        except BadRecord as bad:
            raise bad.at(records, line) from None
