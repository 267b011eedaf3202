"""Takes the luck of the cards out of a finished run, working from its records."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import trio

from zsir_arena.common.errors import ArenaError, trying_to
from zsir_arena.common.progress import Progress, showing_progress
from zsir_arena.stats.luck_adjusted import Adjusted

# What it costs on a slow machine: loading NumPy, and then each deal.
_LOADING_SECONDS = 0.2
_DEAL_SECONDS = 0.0005
_CHEAP_SHARE = 0.1
_MATCHES_AT_ONCE = 4  # so that the arrays stay in the processor's cache
_MATCHES_BETWEEN_CHECKPOINTS = 100


def is_cheap(deals: int, run_seconds: float) -> bool:
    return _LOADING_SECONDS + deals * _DEAL_SECONDS < _CHEAP_SHARE * run_seconds


def results_and_luck(records: Path) -> Iterator[tuple[bool, float]]:
    """Give, for each match of a run's records, whether the first side won, and its luck."""
    # NumPy is slow to load, and most runs need none.
    from zsir_arena.stats.luck import luck_of_matches  # noqa: PLC0415

    with records.open("rb") as lines:
        while chunk := [json.loads(line) for line in islice(lines, _MATCHES_AT_ONCE)]:
            wins = (record["winner"] == 0 for record in chunk)
            yield from zip(wins, luck_of_matches(chunk), strict=True)


async def adjust(records: Path, matches: int, paired: bool) -> Adjusted:
    """`matches` is how many the run wrote there."""
    adjusted, read, remark = Adjusted(paired), 0, "Taking out the luck. Ctrl-C skips that."
    async with showing_progress(lambda: Progress(read, matches, remark)):
        # A line that does not parse leaves it short of matches.
        with trying_to(f"read {records} back"), suppress(json.JSONDecodeError):
            first = False, 0.0
            for read, (won, luck) in enumerate(results_and_luck(records), 1):
                if not paired:
                    adjusted.add_with_luck(won, luck)
                elif read % 2 == 0:
                    adjusted.add_with_luck((first[0] + won) / 2, (first[1] + luck) / 2)
                first = won, luck
                if read % _MATCHES_BETWEEN_CHECKPOINTS == 0:
                    await trio.lowlevel.checkpoint()
    if read != matches:
        raise ArenaError(f"cannot take out the luck, as {records} was changed during the run.")
    return adjusted
