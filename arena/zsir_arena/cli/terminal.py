"""Results go to stdout; progress and notices to stderr. A stranger's text is only ever text."""

import json
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from rich.cells import cell_len

from zsir_arena.text import printable


def say(notice: str) -> None:
    with suppress(OSError):  # a closed terminal must not stop a run from ending in order
        print(printable(notice), file=sys.stderr, flush=True)


def show(text: str = "") -> None:
    print(printable(text), flush=True)


def show_json(result: Any) -> None:
    print(json.dumps(result, allow_nan=False))


def columns(rows: Iterable[Sequence[str]], align: str) -> str:
    """`align` has "<" or ">" for each column; its last one serves for the rest."""
    cells = [[printable(" ".join(cell.splitlines())) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    sides = align.ljust(len(widths), align[-1])

    def pad(cell: str, width: int, side: str) -> str:
        gap = " " * (width - cell_len(cell))
        return cell + gap if side == "<" else gap + cell

    return "\n".join("  ".join(map(pad, row, widths, sides)).rstrip() for row in cells)
