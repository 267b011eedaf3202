"""Whether luck has a mean of zero for unlike pairs of bots, and how much noise it takes out."""

import subprocess
import tempfile
import time
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev, variance

from measure import ZSIR, run_match
from zsir_arena.match.luck import results_and_luck
from zsir_arena.stats.luck_adjusted import Adjusted


def measure(first: Path | str, second: Path | str, players: int, deals: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        records = Path(folder, "matches.jsonl")
        options = f"--players={players}", f"--matches={deals}", f"--out={records}", "--no-adjust"
        result = run_match(first, second, *options).result
        started = time.perf_counter()
        wins, luck = zip(*results_and_luck(records), strict=True)
        seconds = time.perf_counter() - started
    adjusted, raw = Adjusted(), variance(wins)
    for match in zip(wins, luck, strict=True):
        adjusted.add_with_luck(*match)
    in_full = variance(won - own for won, own in zip(wins, luck, strict=True))
    print(
        f"{' v '.join(result['names'])}, {players} players, {deals:,} deals: "
        f"won {fmean(wins):.1%}; mean luck {fmean(luck):+.4f}, "
        f"standard error {stdev(luck) / sqrt(deals):.4f}; "
        f"variance removed {1 - adjusted.variance / raw:.1%}, "
        f"or {1 - in_full / raw:.1%} with all the luck counted; "
        f"{seconds / deals * 1e3:.2f} ms a deal",
        flush=True,
    )


def main() -> None:
    for players in (2, 4):
        measure("sampler", "greedy", players, 4000)
    with tempfile.TemporaryDirectory() as folder:
        starter = Path(folder, "starter")
        subprocess.run([*ZSIR, "new", "python", starter], check=True, stdout=subprocess.DEVNULL)
        bot = starter / "bot.py"  # in batches, or this takes hours
        bot.write_text(bot.read_text().replace("interleaved=False", "interleaved=True"))
        measure("greedy", "random", 2, 100_000)
        measure(starter, "greedy", 4, 100_000)
        measure("random", starter, 4, 100_000)


if __name__ == "__main__":
    main()
