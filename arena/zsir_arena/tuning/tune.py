"""Begins or resumes a tuning, and writes its result into the bot.toml."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from zsir_arena.bots.cache import BuildCache
from zsir_arena.bots.load import Loader
from zsir_arena.bots.manifest import MANIFEST, Manifest, file_named, read_manifest
from zsir_arena.bots.resolver import Resolver, entrant_of, naming, take_snapshot
from zsir_arena.bots.spec import Spec, read_spec
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.common.errors import ArenaError, UsageError, trying_to
from zsir_arena.common.identity import Entrant
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.labels import tell_apart, with_params
from zsir_arena.common.notices import say
from zsir_arena.common.output import VERSIONS, writing_whole
from zsir_arena.common.quantities import LARGEST_BOT, read_size
from zsir_arena.common.settings import read_as_saved
from zsir_arena.common.system import cores, join_command
from zsir_arena.launch.program import Program
from zsir_arena.match.pool_bots import read_opponents
from zsir_arena.scheduling.ignored_data import changed_data, stamps_of
from zsir_arena.scheduling.options import TuningOptions, read_seed
from zsir_arena.scheduling.run_folder import new_log_folder
from zsir_arena.scheduling.saved_run import only_run_in
from zsir_arena.scheduling.saved_spec import SavedSpec
from zsir_arena.tuning.ranges import read_ranges
from zsir_arena.tuning.state import Tuning
from zsir_arena.tuning.summary import TuningSummary, summarise
from zsir_arena.tuning.tuner import Bot, Tuner
from zsir_arena.workers.pool import LocalPool, Pool


def plan_tuning(
    bot: str,
    ranges: Sequence[str],
    against: Sequence[str],
    options: TuningOptions,
    write: bool,
    partner: str | None = None,
) -> Tuning:
    options.format()  # which refuses a bad one before any bot is kept
    specs = [read_spec(bot), *read_opponents(against)]
    if specs[0].word or specs[0].command:
        kind = specs[0].word or "a quoted command"
        raise UsageError(
            f"{kind} has no parameters that can be tuned. Give a bot's folder or its file."
        )
    if partner is not None:
        specs.append(read_spec(partner))
        if specs[-1].word == "remote":
            raise UsageError("--partner takes a bot that the arena can launch, so not remote.")
    options = replace(options, seed=read_seed(options.seed))
    with ExitStack() as held:
        resolver, entrants = Resolver(held), []
        specs = list(map(resolver.pin, specs))
        for spec in specs:
            with naming(spec):
                if spec.word:
                    entrant = spec.built_in().entrant
                else:
                    resolver.keep(spec)
                    entrant = entrant_of(spec, resolver.version(spec))
            entrants.append(entrant)
        version, folder = resolver.version(specs[0]), resolver.own_path(specs[0])
    pool = slice(1, 1 + len(against))
    entrants[pool] = _told_apart(entrants[pool])
    saved = list(map(SavedSpec.of, specs, entrants))
    defaults = version.params(specs[0].settings)
    is_own_folder = folder and folder.is_dir() and not specs[0].version
    tuning = Tuning(
        bot=saved[0],
        against=saved[pool],
        partner=None if partner is None else saved[-1],
        ranges=read_ranges(ranges, defaults, bool(version.own_manifest)),
        defaults=defaults,
        options=options,
        manifest=file_named(folder, MANIFEST) if folder and is_own_folder else None,
        write=False,
    )
    if options.matches < tuning.fewest_matches:
        raise UsageError(
            f"a tuning against {len(against)} opponents needs --matches of at least "
            f"{tuning.fewest_matches:,}."
        )
    if write:
        ask_to_write(tuning)
        if not _has_the_defaults(tuning):
            raise UsageError(
                "--write replaces the values in bot.toml, so those are what must be beaten. Give "
                "the bot no other value for a parameter that is tuned."
            )
    return tuning


def _told_apart(opponents: Sequence[Entrant]) -> list[Entrant]:
    def by_params(own: int, label: str, namesakes: Sequence[int]) -> str:
        return with_params(opponents[own], label, [opponents[at] for at in namesakes])

    labels = tell_apart(dict(enumerate(opponent.name for opponent in opponents)), by_params)
    return [opponents[at]._replace(name=label) for at, label in labels.items()]


def ask_to_write(tuning: Tuning) -> None:
    if not tuning.manifest:
        raise UsageError(f"--write needs a bot in a folder of your own, with a {MANIFEST}.")
    tuning.write = True


def _has_the_defaults(tuning: Tuning) -> bool:
    """Say whether the bot.toml holds the values that the result is tested against."""
    manifest = tuning.manifest and read_manifest(tuning.manifest.parent)
    params = manifest.params if isinstance(manifest, Manifest) else {}
    return all(params.get(r.name) == tuning.defaults[r.name] for r in tuning.ranges)


def tune(
    tuning: Tuning,
    folder: Path | None,
    jobs: int | None,
    cluster: str | None,
    report: Callable[[TuningSummary], None],
) -> None:
    """A new tuning has no `folder` yet. `report` is also given what is known after Ctrl-C."""
    specs = [bot.spec() for bot in (tuning.bot, *tuning.against, tuning.partner) if bot]
    with Loader() as loader:
        _tune(tuning, folder, specs, loader, jobs, cluster, report)


def _tune(
    tuning: Tuning,
    folder: Path | None,
    specs: list[Spec],
    loader: Loader,
    jobs: int | None,
    cluster: str | None,
    report: Callable[[TuningSummary], None],
) -> None:
    archives: dict[str, bytes] = {}
    bots: Sequence[Bot]
    if cluster:
        bots = [_snapshot(spec, archives) for spec in specs]
    else:
        bots = run_to_end(partial(loader.load, specs))
    programs = [bot for bot in bots if isinstance(bot, Program)]
    if tuning.data is None:
        tuning.data = stamps_of(programs)
    is_new = folder is None
    folder = folder or new_log_folder(["tune", tuning.bot.name], "-")

    async def work() -> None:
        async with _pool(archives, jobs, cluster) as pool:
            against = bots[1 : 1 + len(tuning.against)]
            partner = bots[-1] if tuning.partner else None
            tuner = Tuner(tuning, folder, pool, bots[0], against, partner)
            if not tuning.leads:
                await tuner.prove()
                loader.note_played()
            await tuner.run()

    lock = only_run_in(folder)
    try:
        run_to_end(work)
    except BaseException as stop:
        if tuning.leads:
            say(f"Stopped. To go on: {join_command('zsir', 'tune', '--resume', folder)}")
            if not isinstance(stop, Exception):
                report(_summary(tuning, folder, programs))
        elif is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    finally:
        lock.release()
    summary = _summary(tuning, folder, programs)
    try:
        if tuning.write and tuning.manifest:
            if not summary.gain or not summary.gain.is_shown:
                say(f"{tuning.manifest} is left as it is, since no gain was shown.")
            elif not _has_the_defaults(tuning):
                say(f"{tuning.manifest} is left as it is, since its values have been changed.")
            else:
                _write(tuning.manifest, summary.best)
                summary = replace(summary, written=str(tuning.manifest))
            tuning.write = False
            tuning.save(folder)
    finally:
        report(summary)


def _snapshot(spec: Spec, archives: dict[str, bytes]) -> Bot:
    entrant = take_snapshot(spec, read_size("", LARGEST_BOT), archives.__setitem__)
    if entrant.failure:
        raise ArenaError(f"{entrant.name} cannot be sent to a cluster: {entrant.failure}.")
    return entrant


def _pool(
    archives: dict[str, bytes], jobs: int | None, cluster: str | None
) -> AbstractAsyncContextManager[Pool]:
    cache = BuildCache(VersionStore.at(VERSIONS))
    if not cluster:
        return LocalPool(cache.for_tables(jobs or cores()))
    # Dask is optional, and slow to load.
    from zsir_arena.workers.dask_pool import open_cluster  # noqa: PLC0415

    return open_cluster(cluster, cache, archives.__getitem__, say)


def _summary(tuning: Tuning, folder: Path, programs: list[Program]) -> TuningSummary:
    return summarise(tuning, folder, changed_data(tuning.data or {}, programs))


def _write(manifest: Path, values: dict[str, float]) -> None:
    """Put the values into a bot.toml, and keep its comments, order, line ends and encoding."""
    with trying_to(f"write {manifest}"):
        text, encoding = read_as_saved(manifest)
        try:
            document = tomlkit.parse(text)
            params: Any = next(table for key, table in document.items() if key.lower() == "params")
        except (ValueError, StopIteration):
            raise ArenaError(f"cannot write {manifest}: it has no valid [params] now.") from None
        for name, value in values.items():
            params[name] = value
        target = manifest.resolve()
        with writing_whole(target) as draft:
            draft.write_bytes(document.as_string().encode(encoding))
            shutil.copymode(target, draft)
