"""A bot's output, in a file that is capped and keeps the end."""

import re
from contextlib import suppress
from pathlib import Path

from zsir_arena.common.errors import trying_to
from zsir_arena.common.text import printable

LOG_LIMIT = 1024 * 1024
_CUT = b"[zsir: earlier output was dropped]\n"
_MOST_TAKEN = 64 * 1024
_LAST_BYTES = 4000
_LAST_LINES = 20


class Log:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._last = b""
        with trying_to(f"write the log {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            self.file = path.open("a+b", buffering=0)

    def write(self, output: bytes) -> None:
        self._last = (self._last + output)[-_LAST_BYTES:]
        self._append(output)

    def restarted(self, why: str) -> None:
        self._last = b""
        self._append(f"[zsir: restarted, as {why}]\n".encode())

    def last_output(self) -> str:
        """Give the last lines since the bot was started, fit for a terminal."""
        lines = self._last.decode(errors="replace").strip("\r\n").splitlines()
        return printable("\n".join(lines[-_LAST_LINES:]))

    def take(self) -> bytes:
        """Give the end of the file, and empty it."""
        self.file.seek(max(0, self.file.seek(0, 2) - _MOST_TAKEN))
        taken = self.file.read()
        self.file.truncate(0)
        return taken

    def _append(self, output: bytes) -> None:
        file = self.file
        with suppress(OSError):  # a full disk is for the writer of records to report
            file.write(output)
            if file.tell() > LOG_LIMIT:
                file.seek(-LOG_LIMIT // 2, 2)
                kept = file.read()
                file.truncate(0)
                file.write(_CUT + kept)


def log_stem(name: str) -> str:
    """Make a bot's name safe as the name of its log's file."""
    return re.sub(r"[^\w=,+@-]", "_", name)[:60]
