"""Prints results to stdout, in columns or as JSON. A stranger's text is only ever text."""

import io
import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich.cells import cell_len

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.text import listed, printable


def show(text: str = "") -> None:
    write_out([printable(text), "\n"])


def show_json(result: Any) -> None:
    write_out([json.dumps(result, allow_nan=False), "\n"])


def write_lines(lines: Iterable[str]) -> None:
    """Write data that is meant for a file, and so is UTF-8 whatever the terminal's encoding is."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    write_out(f"{line}\n" for line in lines)


def write_out(pieces: Iterable[str]) -> None:
    """All that goes to stdout goes through here, so that a failure to write it is named."""
    try:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it at exit
        if isinstance(error, BrokenPipeError):
            raise
        raise ArenaError(f"cannot write the whole output: {error.strerror}.") from None


def changed_data_in_words(files: Sequence[str]) -> str:
    return (
        f"Ignored data changed during the run: {listed(files)}\n"
        "No version's hash names it, so a bot that reads it did not play the same throughout."
    )


def columns(rows: Iterable[Sequence[str]], align: str) -> str:
    """Lay rows out in columns. `align` has "<" or ">" for each, and its last is repeated."""
    cells = [[printable(" ".join(cell.splitlines())) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    sides = align.ljust(len(widths), align[-1])

    def pad(cell: str, width: int, side: str) -> str:
        gap = " " * (width - cell_len(cell))
        return cell + gap if side == "<" else gap + cell

    return "\n".join("  ".join(map(pad, row, widths, sides)).rstrip() for row in cells)
