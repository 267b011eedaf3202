"""Begins or resumes a tuning, sums it up, and writes its result into the bot.toml."""

import codecs
import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from zsir.dealing import Seed
from zsir_arena.bots.archives import is_zip
from zsir_arena.bots.cache import BuildCache
from zsir_arena.bots.finder import locate
from zsir_arena.bots.load import CACHE, load_bots
from zsir_arena.bots.manifest import MANIFEST, Manifest, file_named, read_manifest
from zsir_arena.bots.snapshot import take_snapshot
from zsir_arena.bots.spec import Spec, read_spec
from zsir_arena.errors import ArenaError, UsageError, trying_to
from zsir_arena.identity import Entrant
from zsir_arena.interrupts import run_to_end
from zsir_arena.launch.program import Program
from zsir_arena.output import writing_whole
from zsir_arena.quantities import LARGEST_BOT, read_size
from zsir_arena.referee.format import Format
from zsir_arena.runs.run_folder import new_log_folder
from zsir_arena.runs.saved_bot import SavedBot, keep_versions, note_played
from zsir_arena.runs.saved_run import only_run_in
from zsir_arena.system import cores, join_command
from zsir_arena.text import say
from zsir_arena.tuning.ranges import read_ranges
from zsir_arena.tuning.state import Tuning
from zsir_arena.tuning.tuner import Bot, Tuner
from zsir_arena.workers.pool import LocalPool, Pool

_POINTS_OF_A_PATH = 40


def plan_tuning(
    bot: str,
    ranges: Sequence[str],
    against: str | None,
    matches: int,
    format: Format,
    seed: str | None,
    write: bool,
) -> Tuning:
    specs = [read_spec(text) for text in (bot, against) if text is not None]
    if specs[0].word or specs[0].command:
        kind = specs[0].word or "a quoted command"
        raise UsageError(f"{kind} takes no parameters to tune. Give a bot's folder or its file.")
    if specs[-1].word == "remote":
        raise UsageError("--against takes a bot that the arena can launch, so not remote.")
    if seed is not None and not seed.strip():
        raise UsageError("--seed is empty.")
    programs = [_load(spec) for spec in specs]
    entrants, own = [program.entrant for program in programs], programs[0]
    declared = file_named(own.folder, MANIFEST) if _is_a_folder(specs[0]) else None
    is_its_own = not specs[0].version and not own.folder.is_relative_to(CACHE.absolute())
    saved = list(map(SavedBot.of, specs, entrants))
    tuning = Tuning(
        saved[0],
        saved[1] if saved[1:] else None,
        read_ranges(ranges, own.params, bool(declared)),
        own.params,
        matches,
        format,
        (Seed(seed) if seed else Seed.random()).text,
        declared if is_its_own else None,
        False,
    )
    if write:
        ask_to_write(tuning)
        if not _has_the_defaults(tuning):
            raise UsageError(
                "--write replaces the values in bot.toml, so those are what must be beaten. Give "
                "the bot no other value for a parameter that is tuned."
            )
    keep_versions(specs, entrants)
    return tuning


def ask_to_write(tuning: Tuning) -> None:
    if not tuning.manifest:
        raise UsageError(f"--write needs a bot in a folder of your own, with a {MANIFEST}.")
    tuning.write = True


def _has_the_defaults(tuning: Tuning) -> bool:
    """Whether its bot.toml holds the values that the result is tested against."""
    manifest = tuning.manifest and read_manifest(tuning.manifest.parent)
    params = manifest.params if isinstance(manifest, Manifest) else {}
    return all(params.get(r.name) == tuning.defaults[r.name] for r in tuning.ranges)


def _is_a_folder(spec: Spec) -> bool:
    assert spec.path
    return (path := locate(spec.path, False)).is_dir() or is_zip(path)


def _load(spec: Spec) -> Program:
    return run_to_end(partial(load_bots, [spec]))[0]


def tune(
    tuning: Tuning,
    folder: Path | None,
    jobs: int | None,
    cluster: str | None,
    report: Callable[[dict[str, Any]], None],
) -> None:
    """A new tuning has no `folder` yet. `report` is also given what is known after Ctrl-C."""
    saved = [bot for bot in (tuning.bot, tuning.against) if bot]
    specs, cache = [bot.spec() for bot in saved], BuildCache(CACHE.absolute())
    bots = [_snapshot(spec, cache) if cluster else _load(spec) for spec in specs]
    is_new, folder = not folder, folder or new_log_folder(["tune", tuning.bot.name], "-")

    async def work() -> None:
        async with _pool(cache, jobs, cluster) as pool:
            tuner = Tuner(tuning, folder, pool, bots[0], bots[1] if bots[1:] else None)
            if not tuning.leads:
                await tuner.prove()
                note_played(specs, [Entrant(bot.name, bot.hash) for bot in saved])
            await tuner.run()

    lock = only_run_in(folder)
    try:
        run_to_end(work)
    except BaseException as stop:
        if tuning.leads:
            say(f"Stopped. To go on: {join_command('zsir', 'tune', '--resume', folder)}")
            if not isinstance(stop, Exception):
                report(_summary(tuning, folder))
        elif is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    finally:
        lock.release()
    summary = _summary(tuning, folder)
    try:
        if tuning.write and tuning.manifest:
            if summary["gain"]["elo_interval"][0] <= 0:
                say(f"{tuning.manifest} is left as it is, since no gain was shown.")
            elif not _has_the_defaults(tuning):
                say(f"{tuning.manifest} is left as it is, since its values have been changed.")
            else:
                _write(tuning.manifest, summary["best"])
                summary["written"] = str(tuning.manifest)
            tuning.write = False
            tuning.save(folder)
    finally:
        report(summary)


def _snapshot(spec: Spec, cache: BuildCache) -> Bot:
    entrant = take_snapshot(spec, read_size("", LARGEST_BOT), cache.keep_snapshot)
    if entrant.failure:
        raise ArenaError(f"{entrant.name} cannot be sent to a cluster: {entrant.failure}.")
    return entrant


def _pool(
    cache: BuildCache, jobs: int | None, cluster: str | None
) -> AbstractAsyncContextManager[Pool]:
    if not cluster:
        return LocalPool(cache.for_tables(jobs or cores()))
    from zsir_arena.workers.dask_pool import open_cluster

    return open_cluster(cluster, cache, lambda hash: cache.snapshot_path(hash).read_bytes(), say)


def _summary(tuning: Tuning, folder: Path) -> dict[str, Any]:
    spsa = tuning.optimiser()
    last = len(spsa.path) - 1
    points = min(_POINTS_OF_A_PATH, last)
    path = [tuning.values_at(spsa.path[n * last // points]) for n in range(points + 1)]
    return {
        "name": tuning.bot.name,
        "against": tuning.against and tuning.against.name,
        "best": tuning.values_at(spsa.best),
        "gain": tuning.gain(),
        "defaults": {r.name: tuning.defaults.get(r.name) for r in tuning.ranges},
        "ranges": {r.name: [r.value_at(0), r.value_at(1)] for r in tuning.ranges},
        "paths": {r.name: [values[r.name] for values in path] for r in tuning.ranges},
        "mattered": any(lead for _, lead in tuning.leads),
        "failures": tuning.failures,
        "written": None,
        "folder": str(folder),
        "seed": tuning.seed,
    }


def _write(manifest: Path, values: dict[str, float]) -> None:
    """Its comments, order and line ends stay as they are."""
    with trying_to(f"write {manifest}"):
        text = (before := manifest.read_bytes()).decode("utf-8-sig", "replace")
        try:
            document = tomlkit.parse(text)
            params: Any = next(table for key, table in document.items() if key.lower() == "params")
        except (ValueError, StopIteration):
            raise ArenaError(f"cannot write {manifest}: it has no valid [params] now.") from None
        for name, value in values.items():
            params[name] = value
        encoding = "utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8"
        with writing_whole(target := manifest.resolve()) as draft:
            draft.write_bytes(document.as_string().encode(encoding))
            shutil.copymode(target, draft)
