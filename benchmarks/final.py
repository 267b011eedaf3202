"""How many matches a final needs and how often it is right, beside a round robin.

python benchmarks/final.py class|round-robin|equal|accomplices|huge [RUNS]
python benchmarks/final.py real FOLDER [BUDGET]      # 30 of the bots in FOLDER
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, quantiles

import numpy as np

from zsir_arena.stats.arrays import Floats
from zsir_arena.stats.simulated_final import REAL_LUCK, Simulated, chances_of, simulate, with_throws

SPREAD, GAP, REAL_BOTS = 150, 20, 30


def field(bots: int, seed: int) -> tuple[Floats, list[int]]:
    """Give chances, and the bots from the best down. The first four are 20 Elo apart."""
    rng = np.random.default_rng([seed, bots])
    strengths = rng.normal(0, SPREAD, bots)
    order = np.argsort(-strengths)
    strengths[order[:3]] = strengths[order[3]] + GAP * np.array([3, 2, 1])
    return chances_of(strengths), order.tolist()


def is_right(final: Simulated, order: Sequence[int]) -> bool:
    return not final.result.unsettled and final.ranks == list(enumerate(order[:3], 1))


def cost(finals: Sequence[Simulated]) -> str:
    matches = [final.matches for final in finals]
    return (
        f"{fmean(matches):,.0f} matches (nine in ten under {quantiles(matches, n=10)[-1]:,.0f}), "
        f"{fmean(f.starts for f in finals):,.0f} starts, "
        f"{fmean(f.rounds for f in finals):.0f} rounds"
    )


def a_class(runs: int, bots: int = 200) -> None:
    for luck in REAL_LUCK, 0:
        fields = [field(bots, seed) for seed in range(runs)]
        finals = [simulate(chances, 3, seed, luck=luck) for seed, (chances, _) in enumerate(fields)]
        right = sum(is_right(f, order) for f, (_, order) in zip(finals, fields, strict=True))
        print(f"{bots} bots, luck {luck}: right in {right} of {runs}; {cost(finals)}")


def round_robin(runs: int, bots: int = 200) -> None:
    """When all pairs play equally often, the order of wins is that of the fitted ratings."""
    for luck in REAL_LUCK, 0:
        for each in 25, 30, 35, 40, 45:
            right = 0
            for seed in range(runs):
                chances, order = field(bots, seed)
                variance = chances * (1 - chances) - luck * np.minimum(chances, 1 - chances) ** 2
                noise = np.triu(np.random.default_rng(seed).normal(0, np.sqrt(each * variance)), 1)
                wins = (each * chances + noise - noise.T).sum(axis=1)
                right += np.argsort(-wins)[:3].tolist() == order[:3]
            print(
                f"luck {luck}, {each * bots * (bots - 1) // 2:,} matches: {right / runs:.1%} right"
            )


def equal(runs: int) -> None:
    for bots, top in (2, 1), (4, 3), (10, 3):
        finals = [simulate(chances_of([0] * bots), top, seed) for seed in range(runs)]
        sole = sum([rank for rank, _ in final.ranks].count(1) == 1 for final in finals)
        print(f"{bots} equal bots: a sole winner in {sole} of {runs}; {cost(finals)}")


def accomplices(runs: int) -> None:
    """Ten bots of the weaker half throw their matches to the fourth best."""
    for bots in 30, 200:
        finals, lifted, right = [], 0, 0
        for seed in range(runs):
            chances, order = field(bots, seed)
            finals.append(
                simulate(with_throws(chances, order[bots // 2 :][:10], order[3]), 3, seed)
            )
            lifted += order[3] in [bot for _, bot in finals[-1].ranks]
            right += is_right(finals[-1], order)
        print(f"{bots} bots: lifted in {lifted}, right in {right} of {runs}; {cost(finals)}")


def real(folder: str, budget: str = "1h") -> None:
    bots = sorted(p for p in Path(folder).iterdir() if p.is_dir() or p.suffix == ".py")
    chosen = [p for p in bots if p.name[0] not in "._"]
    chosen = chosen[:: max(1, len(chosen) // REAL_BOTS)][:REAL_BOTS]
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--dir", scratch, "--top", "3", "--budget", budget, "--json"]
        started = time.perf_counter()
        output = subprocess.check_output(
            [sys.executable, "-m", "zsir_arena", "tournament", *chosen, *options]
        )
    result = json.loads(output)
    seconds = time.perf_counter() - started
    print(f"{len(chosen)} bots: {result['matches']:,} matches in {seconds:.0f} s")
    print(*(f"{row['rank']}. {row['name']} {row['rating']}" for row in result["ratings"]), sep="\n")
    print(json.dumps(result["final"] | {"failed": result["failed"]}))


def main(mode: str = "class", *arguments: str) -> None:
    simulations: dict[str, Callable[[int], None]] = {
        "class": a_class,
        "round-robin": round_robin,
        "equal": equal,
        "accomplices": accomplices,
        "huge": partial(a_class, bots=2000),
    }
    if mode == "real":
        real(*arguments)
    else:
        simulations[mode](int(arguments[0]) if arguments else 100)


if __name__ == "__main__":
    main(*sys.argv[1:])
