"""Reviews a bot's matches on all cores: `review_bot`, which `zsir review` calls."""

from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

import trio

from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.progress import Progress, showing_progress
from zsir_arena.common.system import cores, join_command
from zsir_arena.records.files import records_of
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.review.bots_matches import BotsMatches
from zsir_arena.review.judge import JUDGE, Judge, open_judge
from zsir_arena.review.report import Costs, Review
from zsir_arena.scheduling.debug_command import debug_command, match_options


def review_bot(
    file: Path | str,
    bot: str | Path | None = None,
    *,
    judge: str | Path = JUDGE,
    matches: int | None = None,
    jobs: int | None = None,
    players: int | None = None,
    target: int | None = None,
    report: Callable[[Review], None] | None = None,
) -> Review:
    """Run `zsir review`, whose options these are.

    `report` is also given the review so far when Ctrl-C ends it early.
    """
    if any(type(n) is not int or n < 1 for n in (matches, jobs) if n is not None):
        raise UsageError("--matches and --jobs are whole numbers, and at least 1.")
    records = records_of(Path(file))
    own = BotsMatches(records, str(bot) if bot else None, players, target)
    total = min(len(own), matches or len(own))
    costs = Costs()
    judge_name = ""

    async def work() -> None:
        nonlocal judge_name
        async with (
            open_judge(str(judge), min(total, jobs or cores())) as opened,
            showing_progress(lambda: Progress(costs.matches, total, "")),
        ):
            judge_name = opened.name
            await add_costs(opened, islice(own, total), costs)

    def summary() -> Review:
        review = costs.review(own.label, judge_name)
        for described, (match, decision) in zip(review.worst, costs.worst, strict=True):
            view, by_run = decision.view, own.shares_its_id(match)
            move = "--move", str(view.move_number)
            debug = debug_command(match, view.seat, by_run, str(bot or own.label))
            described["debug"] = f"{debug} {join_command(*move)}"
            replay = ["zsir", "view", str(records), *match_options(match, by_run), *move]
            for option, value in ("--players", players), ("--target", target):
                if value:
                    replay += [option, str(value)]
            if judge != JUDGE:
                replay += ["--judge", str(judge)]
            described["replay"] = join_command(*replay)
        return review

    try:
        run_to_end(work)
    except KeyboardInterrupt:
        if report and costs.matches:
            so_far = summary()
            if so_far.deals:
                report(so_far)
        raise
    review = summary()
    if not review.deals:
        raise ArenaError(
            f"{own.label} has no finished deal to review: each was forfeited. zsir show says why."
        )
    if report:
        report(review)
    return review


async def add_costs(
    judge: Judge, matches: Iterable[tuple[RecordedMatch, list[int]]], costs: Costs
) -> None:
    """Judge the given seats of each match, and add their decisions to `costs`."""
    waiting = iter(matches)

    async def review_next() -> None:
        for match, seats in waiting:
            costs.add(
                match, seats, [d for seat in seats for d in await judge.decisions(match, seat)]
            )
            await trio.lowlevel.checkpoint()  # a kept review waits for nothing else

    async with trio.open_nursery() as nursery:
        for _ in range(judge.jobs):
            nursery.start_soon(review_next)
