"""The matches that the SPRT needs beside Wald's, and its error rates, by resampling real pairs."""

import argparse
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate, product
from random import Random
from statistics import fmean, median
from typing import NamedTuple

from changes import CHANGES, Pair, play_pairs, play_singles, slipping
from zsir.bots import greedy
from zsir.score import elo
from zsir_arena.stats.comparison import Comparison
from zsir_arena.stats.sprt import Sprt

PAIRS, RUNS_FOR_LENGTH, RUNS_FOR_ERRORS, FIXED_PAIRS = 3000, 60, 1000, 200


def drawn(pairs: Sequence[Pair], weights: Sequence[float], rng: Random) -> Iterator[Pair]:
    totals = list(accumulate(weights))
    while True:
        yield from rng.choices(pairs, cum_weights=totals, k=100)


def to_the_end(comparison: Comparison, results: Iterator[Pair]) -> Comparison:
    while not comparison.is_over:
        comparison.add(*next(results))
    return comparison


def weights_for(pairs: Sequence[Pair], share: float) -> list[float]:
    """Under which the first side wins this share, and luck has a mean of exactly nothing."""
    weights = [1.0] * len(pairs)
    for _ in range(100):
        for values in [p.won - share for p in pairs], [p.luck for p in pairs]:
            weighted = list(zip(weights, values, strict=True))
            tilt = sum(w * v for w, v in weighted) / (sum(w * v * v for w, v in weighted) or 1)
            weights = [w * max(0.1, 1 - tilt * v) for w, v in weighted]
    return weights


def lengths(case: tuple[str, int]) -> tuple[float, float, float]:
    """The change's Elo, and the mean matches to a verdict by Wald's test and by ours."""
    pairs = play_pairs(greedy.act, CHANGES[case[0]], PAIRS, case[1])
    share, rng, sprt = fmean(pair.won for pair in pairs), Random(1), Sprt(0, 10)
    singles = drawn([Pair(1, 0), Pair(0, 0)], [share, 1 - share], rng)
    both = drawn(pairs, weights_for(pairs, share), rng)
    walds = (to_the_end(Comparison(False, False, sprt), singles) for _ in range(RUNS_FOR_LENGTH))
    ours = (to_the_end(Comparison(True, True, sprt), both) for _ in range(RUNS_FOR_LENGTH))
    return elo(share), fmean(c.raw.count for c in walds), 2 * fmean(c.raw.count for c in ours)


class Case(NamedTuple):
    name: str
    sprt: Sprt
    target: int = 1
    paired: bool = True


CASES = [
    Case("like bots", Sprt(0, 20)),
    Case("unlike bots", Sprt(0, 30)),
    Case("target 5", Sprt(0, 30), 5),
    Case("target 10", Sprt(0, 40), 10),
    Case("forfeits in one match of ten", Sprt(0, 30)),
    Case("it matters in 1 deal of 200", Sprt(0, 3)),
    Case("it matters seldom, and only ever loses", Sprt(-10, 0)),
    Case("unpaired, without luck", Sprt(0, 40), paired=False),
]


def pairs_of(case: Case) -> list[Pair]:
    """Each comes with its opposite, so that either side can be made the stronger."""
    if "only ever" in case.name:
        return [Pair(0, 0), Pair(0.5, 0)]
    other = slipping(0.5 if "unlike" in case.name else 0.04)
    if not case.paired:
        pairs = play_singles(greedy.act, other, PAIRS)
    else:
        pairs = play_pairs(greedy.act, other, PAIRS // (2 * case.target), 2, case.target)
    if "forfeits" in case.name:
        pairs += [Pair(won, 0) for won in (0, 0.5) for _ in range(len(pairs) // 8)]
    if "200" in case.name:
        turned = sum(pair.won != 0.5 for pair in pairs)
        pairs += [Pair(0.5, 0)] * (100 * turned - len(pairs))
    return pairs + [Pair(1 - won, -luck) for won, luck in pairs]


def error_rates(job: tuple[Case, int]) -> tuple[float, ...]:
    """The share of wrong verdicts, and of intervals that cover: at the stop, and at a fixed end."""
    case, truth = job
    pairs, share = pairs_of(case), case.sprt.shares[truth]
    results, counts = drawn(pairs, weights_for(pairs, share), Random(truth)), []
    for _ in range(RUNS_FOR_ERRORS):
        test = to_the_end(Comparison(case.paired, True, case.sprt), results)
        fixed = Comparison(case.paired, True)
        for _ in range(FIXED_PAIRS):
            fixed.add(*next(results))
        ends = (
            mean.interval for mean in (test.raw, test.adjusted, fixed.raw, fixed.adjusted) if mean
        )
        counts.append([test.verdict != f"H{truth}", *(low <= share <= high for low, high in ends)])
    return tuple(map(fmean, zip(*counts, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["lengths", "errors"])
    with ProcessPoolExecutor() as pool:
        if parser.parse_args().part == "lengths":
            cases, ratios = list(product(CHANGES, (2, 4))), []
            for (name, players), (gap, wald, ours) in zip(
                cases, pool.map(lengths, cases), strict=True
            ):
                ratios.append(wald / ours)
                print(
                    f"{name}, {players} players, {gap:+.0f} Elo: {wald:.0f} and {ours:.0f} matches"
                )
            print(f"times fewer: median {median(ratios):.1f}, least {min(ratios):.1f}")
            return
        print("wrong verdicts; coverage at the stop, raw and without luck; and at a fixed end")
        jobs = list(product(CASES, (0, 1)))
        for (case, truth), rates in zip(jobs, pool.map(error_rates, jobs), strict=True):
            print(f"{case.name}, at H{truth}:", *(f"{rate:.1%}" for rate in rates), flush=True)


if __name__ == "__main__":
    main()
