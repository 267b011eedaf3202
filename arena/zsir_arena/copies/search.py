"""Runs a whole search for copies. All heavy work is done in the pools that it is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import trio

from zsir_arena.common.identity import Entrant
from zsir_arena.common.progress import Progress
from zsir_arena.copies.asking import FEWEST_TURNS, Answers, ask_bot, ask_in_parts
from zsir_arena.copies.field import accounts_of, built_in_among, entrants_among
from zsir_arena.copies.own_files import OwnFiles, read_own_files
from zsir_arena.copies.play import BUILT_INS, BuiltInsMoves, compare_play
from zsir_arena.copies.report import CopiesReport, NotCompared, ranked_pairs
from zsir_arena.copies.results import results_findings
from zsir_arena.copies.source import has_little_of_its_own, source_findings
from zsir_arena.copies.turns import SeatOfMatch, choose_turns
from zsir_arena.store.divisions import Division
from zsir_arena.store.store import Store
from zsir_arena.workers.jobs import Compute
from zsir_arena.workers.pool import Pool, WorkerLost, ignore

_LEAST_BOT_SECONDS, _MOST_BOT_SECONDS = 15.0, 90.0
_TIMES_THE_CHAMPIONS = 2
_READING_SECONDS = 60.0


@dataclass
class _Gathered:
    folder: Path
    division: Division
    entrants: list[Entrant]
    accounts: dict[int, int]
    matches: list[SeatOfMatch]
    files: dict[Entrant, OwnFiles] = field(default_factory=dict)
    moves: dict[Entrant, bytes] = field(default_factory=dict)
    built_ins: list[BuiltInsMoves] = field(default_factory=list)
    not_compared: list[NotCompared] = field(default_factory=list)


async def find_copies(
    store: Store, tables: Pool, computing: Pool, progress: Callable[[Progress], None] = ignore
) -> CopiesReport:
    """Compare the bots of the store's division. They run on `tables`, and it changes nothing."""
    versions = await trio.to_thread.run_sync(store.bots.versions)
    entrants = entrants_among(versions)
    accounts = await trio.to_thread.run_sync(accounts_of, store, entrants)
    matches = await computing.run(Compute(partial(choose_turns, store.folder, store.division)))
    gathered = _Gathered(store.folder, store.division, entrants, accounts, matches)
    hosted = [bot for bot in entrants if bot.kind == "hosted"]
    for bot in entrants:
        if bot.kind == "remote":
            reason = "it plays from its author's machine"
            gathered.not_compared.append(NotCompared(bot.name, "source", reason))
            gathered.not_compared.append(NotCompared(bot.name, "play", reason))
    if hosted:
        built_ins = [built_in_among(versions, which) for which in BUILT_INS]
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_read_all, gathered, computing, hosted)
            nursery.start_soon(_ask_all, gathered, tables, built_ins, hosted, progress)
    return await computing.run(Compute(partial(_report, gathered)))


async def _read_all(gathered: _Gathered, pool: Pool, bots: list[Entrant]) -> None:
    for bot in bots:
        # A lexer can be stuck on one token, and only the end of its process stops that.
        trouble = "its source took too long to read"
        with trio.move_on_after(_READING_SECONDS):
            try:
                own = await pool.run(Compute(partial(read_own_files, gathered.folder, bot.hash)))
                gathered.files[bot], trouble = own, own.trouble
            except WorkerLost as lost:
                trouble = str(lost).rstrip(".")
        if trouble:
            gathered.not_compared.append(NotCompared(bot.name, "source", trouble))


async def _ask_all(
    gathered: _Gathered,
    pool: Pool,
    built_ins: list[Entrant],
    bots: list[Entrant],
    progress: Callable[[Progress], None],
) -> None:
    matches, done = gathered.matches, list[Entrant]()
    reseeded = [match.with_other_seeds() for match in matches]
    # The champion's pace shows how busy the machine is, so that a wrapper of it is never too slow.
    allowed = _LEAST_BOT_SECONDS
    at_once = trio.Semaphore(pool.size)  # so that others who use the pool have no long queue

    async def ask(
        bot: Entrant, seconds: float, turns: Sequence[SeatOfMatch], share: float = 1.0
    ) -> Answers:
        async with at_once:
            return await ask_bot(pool, bot, turns, seconds * share, FEWEST_TURNS * share)

    def finish(bot: Entrant, trouble: str) -> None:
        if trouble:
            gathered.not_compared.append(NotCompared(bot.name, "play", trouble))
        done.append(bot)
        progress(Progress(len(done), len(built_ins) + len(bots), ""))

    async def ask_built_in(bot: Entrant) -> None:
        nonlocal allowed
        # The champion thinks for longer than a whole class does, so it gets every table.
        parts = pool.size if bot.origin == "champion" else 1
        ask_part = partial(ask, bot, _MOST_BOT_SECONDS)
        first = second = await ask_in_parts(matches, parts, ask_part)
        if bot.origin != "greedy" and not first.trouble:
            second = await ask_in_parts(reseeded, parts, ask_part)
        if bot.origin == "champion":
            allowed = min(max(allowed, _TIMES_THE_CHAMPIONS * first.seconds), _MOST_BOT_SECONDS)
        if not second.trouble:
            gathered.built_ins.append(BuiltInsMoves(bot, first.moves, second.moves))
        finish(bot, second.trouble)

    async def ask_entrant(bot: Entrant) -> None:
        if bot.failure:
            finish(bot, f"it has failed: {bot.failure.splitlines()[0]}")
            return
        answers = await ask(bot, allowed, matches)
        if not answers.trouble:
            gathered.moves[bot] = answers.moves
        finish(bot, answers.trouble)

    async with trio.open_nursery() as nursery:
        for bot in built_ins:
            nursery.start_soon(ask_built_in, bot)
    async with trio.open_nursery() as nursery:
        for bot in bots:
            nursery.start_soon(ask_entrant, bot)


def _report(gathered: _Gathered) -> CopiesReport:
    files, accounts = gathered.files, gathered.accounts
    moves = {bot: gathered.moves[bot] for bot in gathered.entrants if bot in gathered.moves}
    little = {bot for bot, own in files.items() if has_little_of_its_own(own)}
    play = compare_play(gathered.matches, moves, gathered.built_ins, accounts, little)
    with Store(gathered.folder) as store:
        from_results = results_findings(store.of(gathered.division))
    return CopiesReport(
        pairs=ranked_pairs([*source_findings(files, accounts), *play.findings, *from_results]),
        bots=len(gathered.entrants),
        starters=sorted(bot.name for bot in play.starters),
        crowds=sorted(sorted(bot.name for bot in crowd) for crowd in play.crowds),
        not_compared=sorted(gathered.not_compared, key=lambda each: (each.bot, each.what)),
    )
