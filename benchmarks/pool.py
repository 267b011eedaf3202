"""The error rates of the test against a pool, and the matches it needs, by resampling pairs."""

import argparse
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from random import Random
from statistics import fmean, median
from typing import NamedTuple, cast

from changes import CHANGES, Act, play, slipping
from changes import Pair as Result
from sprt import weights_for
from zsir.bots import greedy
from zsir.dealer import Dealer
from zsir.dealing import Seed
from zsir.score import elo
from zsir_arena.records.format import Record
from zsir_arena.referee.match import deal_record
from zsir_arena.stats.luck import luck_of_matches
from zsir_arena.stats.pool import Pair, PoolComparison, difference_at
from zsir_arena.stats.sprt import Sprt

DEALS, RUNS_FOR_LENGTH, RUNS_FOR_ERRORS = 2000, 30, 1000
OPPONENTS = {"equal": greedy.act, "weaker": slipping(0.25), "weak": slipping(1)}
LIKE, UNLIKE = slipping(0.04), slipping(0.5)

Round = Sequence[Pair]


@cache
def played(bot: Act, opponent: str, players: int) -> list[Result]:
    """Give each match's result and luck. Every bot gets the same deals, each from both sides."""
    results = []
    for number in range(DEALS):
        dealer = Dealer.of_run(Seed(opponent), number, players, 1, paired=True)
        match = play(bot, OPPONENTS[opponent], dealer).match
        deals = list(map(deal_record, match.deals, dealer.decks))
        record = cast(Record, {"players": players, "target": 1, "deals": deals})
        results.append(Result(match.winner == 0, *luck_of_matches([record])))
    return results


def on_the_same_deals(first: Sequence[Result], second: Sequence[Result]) -> list[Pair]:
    return [Pair(a.won, b.won, a.luck - b.luck) for a, b in zip(first, second, strict=True)]


def to_the_end(sprt: Sprt, opponents: int, rounds: Iterator[Round]) -> PoolComparison:
    comparison = PoolComparison(opponents, sprt)
    while not comparison.test.is_over:
        comparison.add_round(next(rounds))
    return comparison


class Case(NamedTuple):
    name: str
    sprt: Sprt
    pool: Sequence[str]
    offsets: Sequence[float] = ()
    """Each opponent's true difference is this far from the mean of all."""
    change: Act = LIKE


MIXED = "weak", "weaker", "equal"
CASES = [
    Case("one opponent", Sprt(0, 30), ["equal"]),
    Case("three opponents", Sprt(0, 30), MIXED),
    Case("eight opponents", Sprt(0, 30), ["equal", "weaker"] * 4),
    Case("unlike bots", Sprt(0, 50), MIXED, change=UNLIKE),
    Case("opponents that differ much", Sprt(0, 20), ["weak", "equal", "strong"]),
    Case("only weak opponents", Sprt(0, 60), ["weak"] * 2),
    Case(
        "helps against one, hurts against another", Sprt(0, 30), ["equal"] * 2, (0.1, -0.1), UNLIKE
    ),
    Case("it matters against one of four", Sprt(0, 10), ["equal", "same", "same", "same"]),
    Case("it matters in 1 deal of 200", Sprt(0, 3), ["seldom"] * 3),
    Case("it matters seldom, and only ever loses", Sprt(-10, 0), ["only loses"] * 3),
]


def pairs_against(opponent: str, change: Act) -> list[Pair]:
    """Each comes with its opposite, so that either bot can be made the better."""
    even = [Pair(0, 0), Pair(1, 1)]
    if opponent == "same":
        return even
    if opponent == "only loses":
        return [*even, Pair(0, 1)]
    if opponent == "strong":
        return [Pair(1 - a, 1 - b, -luck) for a, b, luck in pairs_against("weak", change)]
    if opponent == "seldom":
        pairs = pairs_against("equal", change)
        turned = sum(pair.first != pair.second for pair in pairs)
        return pairs + even * ((200 * turned - len(pairs)) // 2)
    pairs = on_the_same_deals(played(greedy.act, opponent, 2), played(change, opponent, 2))
    return pairs + [Pair(second, first, -luck) for first, second, luck in pairs]


def rounds_at(case: Case, gap: float, rng: Random) -> tuple[float, Iterator[Round]]:
    """Give the true difference at this gap in Elo, and rounds that have it."""
    pool = [pairs_against(opponent, case.change) for opponent in case.pool]
    share = fmean(fmean(pair.first + pair.second for pair in pairs) / 2 for pairs in pool)
    difference = difference_at(gap, share)
    each = difference * len(pool) / sum(opponent != "same" for opponent in case.pool)
    streams = []
    for at, pairs in enumerate(pool):
        scores = [Result((1 + a - b) / 2, luck) for a, b, luck in pairs]
        wanted = 0 if case.pool[at] == "same" else each + (case.offsets[at] if case.offsets else 0)
        weights = weights_for(scores, (1 + wanted) / 2)
        streams.append(drawn(pairs, list(accumulate(weights)), rng))
    return difference, zip(*streams, strict=True)


def drawn(pairs: Sequence[Pair], totals: Sequence[float] | None, rng: Random) -> Iterator[Pair]:
    while True:
        yield from rng.choices(pairs, cum_weights=totals, k=100)


def error_rates(case: Case, truth: int) -> list[float]:
    """Give the shares of wrong verdicts, of intervals that cover, and of trade-offs named."""
    gap = (case.sprt.elo0, case.sprt.elo1)[truth]
    (difference, rounds), counts = rounds_at(case, gap, Random(truth)), []
    for _ in range(RUNS_FOR_ERRORS):
        ended = to_the_end(case.sprt, len(case.pool), rounds)
        low, high = ended.overall.adjusted.interval
        is_wrong = ended.test.verdict != f"H{truth}"
        counts.append([is_wrong, low <= difference <= high, bool(ended.trade_off)])
    return list(map(fmean, zip(*counts, strict=True)))


def without_mean_luck(results: Sequence[Result]) -> list[Result]:
    mean = fmean(result.luck for result in results)
    return [Result(won, luck - mean) for won, luck in results]


def from_both_sides(results: Sequence[Result]) -> list[Result]:
    both = zip(results[::2], results[1::2], strict=True)
    return [Result((a.won + b.won) / 2, (a.luck + b.luck) / 2) for a, b in both]


def on_other_deals(
    first: Sequence[Result], second: Sequence[Result], rng: Random
) -> Iterator[Pair]:
    while True:
        yield from on_the_same_deals(rng.choices(first, k=100), rng.choices(second, k=100))


def lengths(change: Act, players: int) -> tuple[float, float, float]:
    """Give the change's Elo, and the mean matches to a verdict: in separate runs, and in one.

    The separate runs get all that `zsir match` can give them. Each plays its deals from both sides
    and has the luck taken out, and the same sequential test compares them.
    """
    rng, sprt = Random(1), Sprt(0, 10)
    firsts, seconds = (
        [without_mean_luck(played(bot, opponent, players)) for opponent in OPPONENTS]
        for bot in (greedy.act, change)
    )
    together, apart = [], []
    for first, second in zip(firsts, seconds, strict=True):
        together.append(drawn(on_the_same_deals(first, second), None, rng))
        apart.append(on_other_deals(from_both_sides(first), from_both_sides(second), rng))

    def mean_pairs(streams: Sequence[Iterator[Pair]]) -> float:
        rounds = zip(*streams, strict=True)
        runs = (to_the_end(sprt, len(streams), rounds) for _ in range(RUNS_FOR_LENGTH))
        return fmean(run.overall.pairs for run in runs)

    one, other = (elo(fmean(r.won for its in bot for r in its)) for bot in (firsts, seconds))
    return one - other, 4 * mean_pairs(apart), 2 * mean_pairs(together)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["lengths", "errors"])
    if parser.parse_args().part == "errors":
        print("wrong verdicts; intervals that cover at the stop; and trade-offs named")
        for case in CASES:
            for truth in 0, 1:
                rates = (f"{rate:.1%}" for rate in error_rates(case, truth))
                print(f"{case.name}, at H{truth}:", *rates, flush=True)
        return
    ratios = []
    for players in 2, 4:
        for name, change in CHANGES.items():
            gap, apart, together = lengths(change, players)
            ratios.append(apart / together)
            figures = f"{apart:,.0f} and {together:,.0f} matches"
            print(f"{name}, {players} players, {gap:+.0f} Elo: {figures}", flush=True)
    print(f"times fewer: median {median(ratios):.1f}, least {min(ratios):.1f}")


if __name__ == "__main__":
    main()
