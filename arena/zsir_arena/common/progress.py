"""Shows a run's progress: a live bar on a terminal, and a plain line now and then anywhere else."""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple

import trio

from zsir_arena.common.notices import say
from zsir_arena.common.text import duration, printable

_REFRESH_SECONDS = 0.2
_PLAIN_SECONDS = 30.0


class Progress(NamedTuple):
    done: int
    total: int | None
    remark: str


@asynccontextmanager
async def showing_progress(
    so_far: Callable[[], Progress], unit: str = "matches"
) -> AsyncIterator[None]:
    async with trio.open_nursery() as nursery:
        nursery.start_soon(_bar if sys.stderr.isatty() else partial(_lines, unit), so_far)
        yield
        nursery.cancel_scope.cancel()


async def _lines(unit: str, so_far: Callable[[], Progress]) -> None:
    started = trio.current_time()
    while True:
        await trio.sleep(_PLAIN_SECONDS)
        done, total, remark = so_far()
        if done and total:
            left = (trio.current_time() - started) * (total - done) / done
            say(f"{done:,} of {total:,} {unit}, about {duration(round(left))} left. {remark}")
        elif done:
            say(f"{done:,} {unit}. {remark}")


async def _bar(so_far: Callable[[], Progress]) -> None:
    # Rich is slow to load, and only a terminal needs it.
    from rich import progress  # noqa: PLC0415
    from rich.console import Console  # noqa: PLC0415

    # Redrawn from here, since Rich's own thread would compete with the referee.
    with progress.Progress(
        progress.BarColumn(bar_width=24),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(compact=True),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True, soft_wrap=True, highlight=False),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=so_far().total)
        while True:
            done, total, remark = so_far()
            bar.update(task, completed=done, total=total, description=printable(remark))
            bar.refresh()
            await trio.sleep(_REFRESH_SECONDS)
