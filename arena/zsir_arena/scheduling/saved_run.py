"""What `zsir match --resume` needs that the records do not hold. It is kept with the run's logs."""

import glob
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from zsir_arena.common.errors import ArenaError, UsageError, trying_to
from zsir_arena.common.output import RUN_MARK, writing_whole
from zsir_arena.common.quantities import same_setting
from zsir_arena.launch.program import Stamp
from zsir_arena.records.files import RECORDS
from zsir_arena.referee.match import Result
from zsir_arena.scheduling.options import MatchOptions
from zsir_arena.scheduling.saved_spec import SavedSpec

_SAVED = "run.json"
_NEEDED = {"versions", "batched", "think_us", "clock", "fault"}


@dataclass
class SavedRun:
    run: str
    options: MatchOptions
    bots: list[SavedSpec]
    seconds: float = 0.0
    extended: bool = False
    """Whether it was made longer after its result had been seen."""
    data: dict[str, Stamp] | None = None
    """The stamps that its bots' ignored files had as it began."""

    def save(self, logs: Path) -> None:
        with writing_whole(logs / _SAVED, 0o600) as draft:  # it holds the seed
            draft.write_text(json.dumps(asdict(self)))

    def refuse_changes(self, given: Mapping[str, object]) -> None:
        """A test whose terms change after a look at its results errs more often than it says."""
        kept = replace(self.options, players=self.options.format().players)
        for name, value in given.items():
            new = tuple(value) if isinstance(value, list) else value
            if name != "matches" and not same_setting(new, getattr(kept, name)):
                option = "bots" if name == "bots" else f"--{name.replace('_', '-')}"
                raise UsageError(
                    f"--resume goes on with the run's own {option}. Give only --matches, --jobs, "
                    "--listen or --json with it, or start a new run."
                )


def only_run_in(logs: Path) -> BaseFileLock:
    """Held until it is released, or the process ends."""
    try:
        (lock := FileLock(logs / "run.lock", thread_local=False)).acquire(blocking=False)
    except Timeout:
        raise ArenaError(f"the run in {logs} is still playing.") from None
    return lock


def _logs_beside(records: Path) -> list[Path]:
    """The folders of logs of the runs that were given this file as their --out."""
    named = records.parent.glob(f"{glob.escape(records.stem)}-logs*")
    return [folder for folder in named if folder.is_dir()]


def saved_runs(records: Path) -> Iterator[tuple[SavedRun | None, Path]]:
    """Those that may have written these records, each with its logs. None is a damaged one."""
    from pydantic import TypeAdapter, ValidationError  # slow to load, and a new run needs none

    for logs in records.parent, *_logs_beside(records):
        if (logs / _SAVED).is_file():
            try:
                yield TypeAdapter(SavedRun).validate_json((logs / _SAVED).read_bytes()), logs
            except (ValidationError, PermissionError):
                yield None, logs


def find_saved_run(records: Path) -> tuple[SavedRun, Path]:
    """With its folder of logs."""
    from zsir_arena.records.reader import RecordsFile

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
    """A last line that a power cut left unfinished is dropped, and its match is played again."""
    from zsir_arena.records.reader import LONGEST_LINE, BadRecord, RecordsFile, parse_record
    from zsir_arena.records.replay import replay

    with trying_to(f"add to {records}"), records.open("r+b") as file:
        file.seek(max(0, (size := file.seek(0, os.SEEK_END)) - LONGEST_LINE))
        if last := file.read().replace(b"\r", b"\n").rpartition(b"\n")[2]:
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
