"""Passes notices to the logger `zsir_arena`, whose one handler writes them to stderr.

That leaves stdout for results. A program that uses the library may put its own handler there.
"""

import logging
import sys
from contextlib import suppress

from zsir_arena.common.text import printable


class _ToStderr(logging.Handler):
    """Unlike logging's own, this follows a notebook that replaces `sys.stderr`."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a closed terminal must not stop a run from ending in order
            print(record.getMessage(), file=sys.stderr, flush=True)


_logger = logging.getLogger("zsir_arena")
if not _logger.handlers:
    _logger.addHandler(_ToStderr())
    _logger.propagate = False
if _logger.level == logging.NOTSET:
    _logger.setLevel(logging.INFO)


def say(notice: str) -> None:
    _logger.info("%s", printable(notice))
