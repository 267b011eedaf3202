"""Fits the estimate of winning chances that luck is measured by, on self-play.

    (cd example_bots/champion && cargo run --release --bin self-play 4) | python scripts/fit_odds.py

Some deals are the champion's, read as records from stdin, and greedy plays the others here. So the
estimate suits strong and simple bots alike.

Each position learns from the deal's result less the luck of the later cards, as the network itself
judges that. This has the same mean as the result, and ever less noise.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

import zsir_arena.stats
from zsir import DECK, Deal
from zsir.bots import greedy
from zsir_arena.records.format import DealRecord
from zsir_arena.stats.arrays import Singles
from zsir_arena.stats.draws import draws_of
from zsir_arena.stats.luck import luck_of_cards
from zsir_arena.stats.odds import FEATURES, Odds, chances_by_rank, features_of

WIDTHS = 160, 48
READ_A_STEP, PLAYED_A_STEP = 6, 26
DEALS_A_STEP = READ_A_STEP + PLAYED_A_STEP
RATE = 0.006
SLIPS = 0.04  # the share of greedy's moves that are made at random instead


def greedy_deal(players: int, rng: Random) -> DealRecord:
    deck, moves = rng.sample(DECK, len(DECK)), []
    deal = Deal(deck, players)
    while not deal.over:
        seat = deal.to_move
        if rng.random() < SLIPS:
            moves.append(rng.choice(deal.legal))
        else:
            moves.append(greedy.choose(deal.hands[seat], deal.trick, seat, players))
        deal.play(moves[-1])
    return {
        "leader": 0,
        "deck": " ".join(deck),
        "moves": " ".join(moves),
        "card_points": deal.card_points,
        "game_points": list(deal.game_points),
    }


def slopes(odds: Odds, deals: list[DealRecord], players: int) -> tuple[Odds, float]:
    """Which way each weight should move, and the variance that luck leaves in these deals."""
    draws = draws_of(deals, players)
    features = features_of(draws, players)
    luck = luck_of_cards(draws, chances_by_rank(odds, features)).reshape(len(deals), len(DECK))
    won = np.array([[deal["game_points"][0] > 0] for deal in deals])
    target = (won - luck.sum(axis=1, keepdims=True) + luck.cumsum(axis=1)).ravel()
    target = np.where(draws.leader % 2, 1 - target, target).astype(np.float32)

    cards, real = np.arange(len(target)), features.before.copy()
    real[cards, draws.rank] = features.after[cards, draws.rank]
    inputs = np.zeros((len(target), FEATURES), np.float32)
    np.add.at(inputs, (cards[:, None], real), np.float32(1))
    first, second, chance = odds.layers(inputs @ odds.first)
    miss = target - chance
    to_second = np.outer(miss, odds.last) * (second > 0)
    to_first = to_second @ odds.second.T * (first > 0)
    slope = Odds(inputs.T @ to_first, first.T @ to_second, to_second.sum(axis=0), miss @ second)
    return slope, float(np.var(won.ravel() - luck.sum(axis=1)))


def fit(read: Iterator[DealRecord], players: int, deals: int) -> Odds:
    rng, noise = Random(players), np.random.default_rng(players)

    def start(*shape: int) -> Singles:
        return noise.normal(0, 0.1, shape).astype(np.float32)

    wide, narrow = WIDTHS
    odds = Odds(start(FEATURES, wide), start(wide, narrow), start(narrow), start(narrow))
    moments = [(np.zeros_like(weights), np.zeros_like(weights)) for weights in odds]
    steps, variances = deals // DEALS_A_STEP, []
    for step in range(1, steps + 1):
        played = [greedy_deal(players, rng) for _ in range(PLAYED_A_STEP)]
        slope, variance = slopes(odds, [*islice(read, READ_A_STEP), *played], players)
        rate = RATE * (1 - step / steps) * (1 - 0.99**step) ** 0.5
        for weights, rise, (mean, square) in zip(odds, slope, moments, strict=True):  # Adam
            mean += 0.1 * (rise + 1e-12 - mean)  # the speck keeps them from turning subnormal
            square += 0.01 * (rise**2 + 1e-12 - square)
            weights += rate * mean / (np.sqrt(square) + 1e-4)
        variances.append(variance)
        if step % 1000 == 0:
            left = np.mean(variances[-1000:]) / 0.25
            print(f"{step * DEALS_A_STEP:,} deals: {1 - left:.1%} of the variance removed")
    return odds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--deals", type=int, default=1_000_000)
    parser.add_argument("--folder", type=Path, default=Path(zsir_arena.stats.__file__).parent)
    given = parser.parse_args()
    players = json.loads(input())["players"]
    odds = fit((json.loads(line)["deals"][0] for line in sys.stdin), players, given.deals)
    first, second, bias, last = (weights.astype(np.float16) for weights in odds)
    file = given.folder / f"odds-{players}.npz"
    np.savez_compressed(file, first=first, second=second, bias=bias, last=last)


if __name__ == "__main__":
    main()
