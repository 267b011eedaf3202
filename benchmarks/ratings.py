"""How long it takes to rate 1,000 bots on a million results."""

import time

import numpy as np

from zsir_arena.identity import Entrant
from zsir_arena.stats.standings import Results

BOTS, MATCHES = 1000, 1_000_000


def main() -> None:
    rng = np.random.default_rng(1)
    truth = rng.normal(1500, 250, BOTS)
    one = rng.integers(BOTS, size=MATCHES)
    other = (one + rng.integers(1, BOTS, size=MATCHES)) % BOTS
    won = rng.random(MATCHES) < 1 / (1 + 10 ** ((truth[other] - truth[one]) / 400))
    versions, results = [Entrant(str(number)) for number in range(BOTS)], Results()
    outcomes = np.where(won, [one, other], [other, one]).T.tolist()

    started = time.perf_counter()
    for winner, loser in outcomes:
        results.add(versions[winner], versions[loser])
    counted = time.perf_counter()
    standings = results.standings().values()
    fitted = time.perf_counter()

    truth += 1500 - truth.mean()
    covered = sum(s.interval[0] <= truth[int(s.name)] <= s.interval[1] for s in standings)
    print(f"counting the results: {counted - started:.2f} s")
    print(f"fitting, with intervals and rank ranges: {fitted - counted:.2f} s")
    print(f"intervals that cover the truth: {covered / BOTS:.1%}")


if __name__ == "__main__":
    main()
