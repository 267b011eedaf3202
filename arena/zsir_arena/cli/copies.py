"""The command `zsir copies`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from zsir_arena.bots.cache import BuildCache
from zsir_arena.cli import options
from zsir_arena.cli.terminal import show, show_json
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.notices import say
from zsir_arena.common.progress import Progress, showing_progress
from zsir_arena.common.quantities import read_size
from zsir_arena.common.system import cores
from zsir_arena.common.text import count, listed
from zsir_arena.copies.report import CopiesReport, Pair
from zsir_arena.copies.saved import end_search
from zsir_arena.copies.search import find_copies
from zsir_arena.ladder.config import CONFIG, config_of, load_config
from zsir_arena.store.database import owning
from zsir_arena.store.divisions import say_other_divisions
from zsir_arena.store.store import Store
from zsir_arena.workers.pool import LocalPool


def copies(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A tournament or a ladder.")],
    division: options.Division = "",
    jobs: options.Jobs = None,
    trusted: options.Trusted = False,
    as_json: options.Json = False,
) -> None:
    """List pairs of bots that may be copies or accomplices.

    It compares their files, their source, their play and their results, and acts on nothing. Bots
    run in the sandbox, unless the folder was last run with --trusted. While matches are being
    played there, it runs at a low priority and by default one bot at a time.
    """
    with Store(folder, division=division) as store, _cache_folder(folder) as cache_folder:
        if not division:
            say_other_divisions(store.division.name, store.other_divisions())
        cache = _cache(store, cache_folder, trusted or bool(store.options.get("trusted")))
        in_use = _is_in_use(folder)
        tables = jobs or (1 if in_use else store.options.get("jobs") or cores())
        report = run_to_end(lambda: _search(store, cache, tables, in_use))
        if store.kind == "ladder":
            with suppress(ArenaError):  # an archived store is read-only
                end_search(store, report)  # for the organiser's page
    if as_json:
        show_json(report.as_dict())
    else:
        show("\n".join(_lines(report)))


@contextmanager
def _cache_folder(folder: Path) -> Iterator[Path]:
    own = folder / "cache"
    if os.access(own if own.exists() else folder, os.W_OK):
        yield own
    else:
        say(f"{folder} is read-only, so its bots are built anew in a temporary folder.")
        with TemporaryDirectory() as scratch:
            yield Path(scratch)


def _cache(store: Store, cache_folder: Path, trusted: bool) -> BuildCache:
    """Bots get the memory and the Python that they have in their matches."""
    if store.kind == "ladder":
        memory = config_of(store.division).memory_bytes
        named = load_config(store.folder).base_env if (store.folder / CONFIG).exists() else ""
        base_env = store.folder / named if named else None
    else:
        remembered = store.tournament_options
        memory = read_size("--memory", remembered.memory)
        base_env = Path(remembered.base_env) if remembered.base_env else None
    return BuildCache.of(cache_folder, trusted, memory, base_env)


def _is_in_use(folder: Path) -> bool:
    try:
        with owning(folder):
            return False
    except ArenaError:
        return True
    except OSError:  # it is read-only here, but another user may be playing in it
        return True


async def _search(store: Store, cache: BuildCache, jobs: int, nice: bool) -> CopiesReport:
    if cache.sandbox:
        await cache.sandbox.prove(store.folder)
    so_far = Progress(0, None, "")

    def note(progress: Progress) -> None:
        nonlocal so_far
        so_far = progress

    async with (
        showing_progress(lambda: so_far, "bots"),
        LocalPool(cache.for_tables(jobs), store.bots.snapshot, nice) as tables,
        LocalPool([replace(cache, sandbox=None)], nice=nice) as computing,
    ):
        return await find_copies(store, tables, computing, note)


def pairs_in_words(pairs: Iterable[Pair]) -> Iterator[str]:
    for place, pair in enumerate(pairs, 1):
        yield f"{place}. {pair.bots[0]} and {pair.bots[1]}"
        for evidence in pair.evidence:
            yield f"   {evidence.sentence}"
        yield ""


def _lines(report: CopiesReport) -> Iterator[str]:
    yield from pairs_in_words(report.pairs)
    among = f"among {count(report.bots, 'bot')}"
    if report.pairs:
        yield f"{count(len(report.pairs), 'pair')} to look at, {among}. None of this is proof."
    else:
        yield f"No pair stands out {among}."
    if starters := report.starters:
        yield f"Just a starter, or random: {count(len(starters), 'bot')} ({listed(starters)})."
    for crowd in report.crowds:
        yield f"These {len(crowd)} play alike, too many to single out a pair: {', '.join(crowd)}."
    for bot in report.not_compared:
        yield f"The {bot.what} of {bot.bot} was not compared: {bot.reason.rstrip('.')}."
