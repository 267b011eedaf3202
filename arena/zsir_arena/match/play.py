"""Plays two sides against each other: `play_match`, which `zsir match` calls."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from zsir.dealing import Seed
from zsir_arena.bots.load import Loader
from zsir_arena.bots.spec import Spec, read_spec
from zsir_arena.common.errors import UsageError
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.labels import without_params
from zsir_arena.common.notices import say
from zsir_arena.common.output import VERSIONS
from zsir_arena.common.quantities import read_size
from zsir_arena.common.system import cores
from zsir_arena.launch.program import Program
from zsir_arena.match.pool_bots import load_for_a_pool, read_opponents
from zsir_arena.match.pool_run import PoolRun
from zsir_arena.match.pool_seats import PoolSettings
from zsir_arena.match.run import MatchRun
from zsir_arena.match.summary import MatchSummary
from zsir_arena.records.files import RECORDS, records_of
from zsir_arena.referee.match import MatchSettings
from zsir_arena.scheduling.options import MatchOptions, OptionValues, read_seed
from zsir_arena.scheduling.run_folder import RunFiles
from zsir_arena.scheduling.saved_run import SavedRun, find_saved_run
from zsir_arena.scheduling.saved_spec import SavedSpec
from zsir_arena.transport.address import listen_address

if TYPE_CHECKING:
    from zsir_arena.bots.cache import BuildCache


def play_match(
    bots: Sequence[str | Path] = (),
    *,
    against: Sequence[str | Path] | str | Path | None = None,
    partner: str | Path | None = None,
    matches: int | None = None,
    players: int | None = None,
    target: int | None = None,
    move_time: str | None = None,
    reserve: str | None = None,
    seed: str | int | None = None,
    jobs: int | None = None,
    out: str | Path | None = None,
    listen: str | None = None,
    sprt: tuple[float, float] | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    adjust: bool | None = None,
    paired: bool | None = None,
    resume: str | Path | None = None,
    batch: bool | None = None,
    sandbox: bool | None = None,
    memory: str | None = None,
    report: Callable[[MatchSummary], None] | None = None,
) -> MatchSummary:
    """Play `zsir match`, whose BOT arguments and options these are.

    An option that is None has the command's default, or with `resume` the run's own value.
    `report` is also given the summary when an error or Ctrl-C ends the run early.
    """
    if any(type(n) is not int or n < 1 for n in (matches, jobs) if n is not None):
        raise UsageError("--matches and --jobs are whole numbers, and at least 1.")
    options = {
        "bots": _as_texts(bots) or None,
        "against": None if against is None else _as_texts(against) or None,
        "partner": None if partner is None else _as_texts([partner])[0],
        "matches": matches,
        "players": players,
        "target": target,
        "move_time": move_time,
        "reserve": reserve,
        "seed": None if seed is None else read_seed(seed),
        "sprt": tuple(sprt) if isinstance(sprt, list) else sprt,
        "alpha": alpha,
        "beta": beta,
        "adjust": adjust,
        "paired": paired,
        "batch": batch,
        "sandbox": sandbox,
        "memory": memory,
    }
    given = MatchOptions.among(options)
    address = listen_address(listen)
    out = Path(out) if out else None
    with ExitStack() as held:
        if resume:
            run = _resumed(Path(resume), given, out, held)
        else:
            if memory is not None and not sandbox:
                say("--memory limits nothing without --sandbox.")
            run = _new(MatchOptions(**given), out, held)
        if jobs and jobs > 1 and (listen or run.has_a_remote_bot):
            say("--jobs adds no tables with --listen or a remote bot: there is only one.")
        try:
            run.play(1 if listen else jobs or cores(), address)
        finally:
            if run.tally.score.matches:
                try:
                    run.take_out_luck()
                finally:  # however that ends, the raw result is reported
                    if report:
                        report(run.summary())
    return run.summary()


def _as_texts(bots: Sequence[str | Path] | str | Path) -> tuple[str, ...]:
    each = [bots] if isinstance(bots, str | Path) or callable(bots) else list(bots)
    if any(map(callable, each)):
        raise UsageError("a bot is given as to zsir match. To play functions, use zsir.evaluate.")
    return tuple(map(str, each))


def _new(options: MatchOptions, out: Path | None, held: ExitStack) -> MatchRun:
    format, test = options.format(), options.test()
    reads_back = options.adjust and not test and not options.against
    if reads_back and out and out.exists() and not out.is_file():
        raise UsageError(f"--adjust reads the records back, so --out must be a file, not {out}.")
    specs = list(map(read_spec, options.bots))
    if options.against:
        specs += read_opponents(options.against)
        if options.partner is not None:
            specs.append(read_spec(options.partner))
    elif options.partner is not None:
        partner = read_spec(options.partner)
        specs = [*specs, partner, partner]
    elif len(specs) < format.players:  # two bots at four seats sit A B A B
        specs = [*specs, *specs]
    seed = Seed(options.seed) if options.seed else Seed.random()
    remote = any(spec.word == "remote" for spec in specs)
    options = replace(options, paired=options.is_paired(remote))
    if remote and seed.guessable:
        raise UsageError(
            "a remote bot could work out so short a --seed from one hand. Give the 32 hex digits "
            "that an earlier run printed, or no seed."
        )
    settings = _settings(options, seed)
    sandbox = _sandbox(options)
    loader = held.enter_context(Loader(sandbox.sandbox if sandbox else None))
    bots = _load(loader, specs, options)
    entrants = [bot.entrant for bot in bots]
    names = [without_params(bot.entrant.name, bot.params) or "remote" for bot in bots[:2]]
    files = RunFiles(names, out)
    # A remote bot has seen some of the match that was cut short, so the rest gets a new seed.
    options = replace(options, seed=None if remote else seed.text)
    saved = SavedRun(settings.run, options, list(map(SavedSpec.of, loader.specs, entrants)))
    kind = PoolRun if options.against else MatchRun
    return held.enter_context(closing(kind(saved, loader, bots, settings, files, sandbox)))


def _resumed(records: Path, given: OptionValues, out: Path | None, held: ExitStack) -> MatchRun:
    records = records_of(records)
    if records.is_dir():
        raise UsageError(f"{records} has no {RECORDS}. --resume takes the file of records.")
    if out and out.absolute() != records.absolute():
        raise UsageError("--resume adds to the run's own records, so it takes no --out.")
    saved, logs = find_saved_run(records)
    saved.refuse_changes(given)
    options, sandbox = saved.options, _sandbox(saved.options)
    specs = [bot.spec(options.sandbox) for bot in saved.bots]
    seed = Seed(options.seed) if options.seed else Seed.random()
    settings = replace(_settings(options, seed), run=saved.run)
    loader = held.enter_context(Loader(sandbox.sandbox if sandbox else None))
    bots = _load(loader, specs, options)
    kind = PoolRun if options.against else MatchRun
    run = kind(saved, loader, bots, settings, RunFiles((), records, logs), sandbox)
    held.enter_context(closing(run)).go_on(given.get("matches"))
    return run


def _settings(options: MatchOptions, seed: Seed) -> MatchSettings:
    if not options.against:
        return MatchSettings.of(options.format(), seed=seed, paired=bool(options.paired))
    opponents, has_partner = len(options.against), options.partner is not None
    return PoolSettings.of(
        options.format(), seed=seed, paired=True, opponents=opponents, has_partner=has_partner
    )


def _load(loader: Loader, specs: Sequence[Spec], options: MatchOptions) -> list[Program]:
    if options.against:
        return run_to_end(partial(load_for_a_pool, loader, specs, len(options.against)))
    return run_to_end(partial(loader.load, specs, bool(options.partner)))


def _sandbox(options: MatchOptions) -> "BuildCache | None":
    if not options.sandbox:
        return None
    # The cache loads pydantic, which a run of built-ins does not need.
    from zsir_arena.bots.cache import BuildCache  # noqa: PLC0415

    cache = BuildCache.of(VERSIONS, trusted=False, memory=read_size("--memory", options.memory))
    assert cache.sandbox
    run_to_end(cache.sandbox.prove)
    return cache
