"""What a bot gains against the champion by lying in its calls. It takes about an hour.

Each liar plays the same deals as its truthful self, so the gain is worked out as against a pool.
"""

import argparse
import tempfile
from pathlib import Path

from liar_bot import LIES
from measure import run_match
from zsir_arena.match.luck import results_and_luck
from zsir_arena.stats.pool import Pair, PoolComparison

LIAR = Path(__file__).with_name("liar_bot.py").absolute()


def play(base: str, calls: str, champion: str, deals: int) -> list[tuple[float, float]]:
    """Give the liar's result and luck in each deal."""
    with tempfile.TemporaryDirectory() as folder:
        records = Path(folder, "matches.jsonl")
        options = "--players=4", f"--matches={deals}", "--seed=1", f"--out={records}", "--no-adjust"
        run = run_match(f"{LIAR},base={base},calls={calls}", champion, *options, folder=Path())
        assert run.result["forfeits"] == [0, 0]
        return list(results_and_luck(records))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--champion", default="champion")
    parser.add_argument("--bases", nargs="+", default=["greedy", "sampler"])
    parser.add_argument("--lies", nargs="+", default=list(LIES), choices=LIES)
    parser.add_argument("--deals", type=int, default=4000)
    options = parser.parse_args()
    print("bot | calls | deals | the champion won | the liar's gain, without luck")
    for base in options.bases:
        truthful = play(base, "true", options.champion, options.deals)
        won = 1 - sum(result for result, _ in truthful) / len(truthful)
        print(f"{base} | true | {len(truthful):,} | {won:.1%} |", flush=True)
        for lie in options.lies:
            lying = play(base, lie, options.champion, options.deals)
            comparison = PoolComparison(opponents=1)
            for (result, luck), (usual, usual_luck) in zip(lying, truthful, strict=True):
                comparison.add(0, Pair(result, usual, luck - usual_luck))
            gain, (low, high) = comparison.overall.adjusted
            won = 1 - comparison.overall.win_shares[0]
            figures = f"{won:.1%} | {100 * gain:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
            print(f"{base} | {lie} | {len(lying):,} | {figures}", flush=True)


if __name__ == "__main__":
    main()
