"""Makes the folder for a run's records and logs. Nothing of an earlier run is overwritten."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.output import RUN_MARK, VERSIONS
from zsir_arena.records.files import RECORDS
from zsir_arena.records.writer import RecordWriter


class RunFiles:
    def __init__(self, names: Sequence[str], out: Path | None, logs: Path | None = None) -> None:
        """Open a new run's files, or add to an earlier run's if its `logs` are given."""
        self._new_file = out is None or not out.exists()
        if out is None:
            logs = new_log_folder(names)
            self.records = logs / RECORDS
        else:
            self.records = out
        self.writer = RecordWriter(self.records, adding=bool(out and logs))
        # Logs go beside a plain file, but not beside something like /dev/null or /dev/stdout.
        if not logs and self.records.is_file() and not self.records.is_symlink():
            logs = _new_folder(self.records.with_name(f"{self.records.stem}-logs"))
        self.logs = logs or new_log_folder(names)

    def close(self) -> None:
        """A run that had nothing to keep leaves nothing behind."""
        self.writer.close()
        with suppress(OSError):
            if self._new_file and not self.records.stat().st_size:
                self.records.unlink()
                for log in self.logs.iterdir():
                    if not log.stat().st_size:
                        log.unlink()
                self.logs.rmdir()


def new_log_folder(names: Sequence[str], joint: str = "-vs-") -> Path:
    title = joint.join(re.sub(r"[^\w-]", "_", name)[:40] for name in names)
    return _new_folder(Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{title}"))


def _new_folder(wanted: Path) -> Path:
    for number in count(1):
        folder = wanted if number == 1 else wanted.with_name(f"{wanted.name}-{number}")
        try:
            folder.mkdir(parents=True)
            (folder / RUN_MARK).touch()
            if wanted.parent == Path("runs") and set(wanted.parent.iterdir()) <= {folder, VERSIONS}:
                Path("runs", ".gitignore").write_text("*\n")
            break
        except OSError as error:
            if not folder.exists():
                raise ArenaError(
                    f"cannot make the folder {folder}: {error.strerror}. "
                    "Run from another folder, or choose a file with --out."
                ) from None
    return folder
