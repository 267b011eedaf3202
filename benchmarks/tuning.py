"""How near `zsir tune` comes to a known best, beside CMA-ES, and how often it claims a false gain.

The bot is `greedy` with slips, which grow with each parameter's distance from its best value. The
tuner is the command's own, but its matches are played in this process.
For CMA-ES, first: pip install cmaes
"""

import importlib
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any

import numpy as np
import trio

from changes import Act, play, slipping
from zsir.dealer import Dealer
from zsir.dealing import Seed
from zsir.score import elo
from zsir_arena.common.identity import Entrant, canonical
from zsir_arena.scheduling.options import TuningOptions
from zsir_arena.scheduling.saved_spec import SavedSpec
from zsir_arena.tuning.ranges import Range
from zsir_arena.tuning.state import Tuning
from zsir_arena.tuning.tuner import Tuner
from zsir_arena.workers.jobs import Played

MATCHES, RUNS, IDLE_RUNS = 20_000, 10, 400
RANGES = [
    *(Range("a", 1, 8, True), Range("b", 0, 100, True), Range("c", 0, 1, False)),
    *(Range("d", -5, 5, False), Range("e", 0, 1, False), Range("f", 100, 1000, False)),
]
BEST = {"a": 6, "b": 25, "c": 0.8, "d": -2.0, "e": 0.1, "f": 700.0}
DEFAULTS = {"a": 2, "b": 70, "c": 0.3, "d": 2.0, "e": 0.5, "f": 200.0}
WEIGHTS = (0.5, 0.25, 1.0, 0.1, 0.4, 0.2)
Values = Mapping[str, float]


def slips(values: Values) -> float:
    """Twice as steep above the best as below, and with two parameters that depend on each other."""
    gaps = [r.place_of(values[r.name]) - r.place_of(BEST[r.name]) for r in RANGES]
    gaps[1] += gaps[3] / 2
    return sum(w * gap**2 * (1 + (gap > 0)) for w, gap in zip(WEIGHTS, gaps, strict=True)) / 1.5


def scores(first: Act, second: Act, seed: Seed, pairs: range) -> list[float]:
    dealers = (Dealer.of_run(seed, n, 2, 1, True) for n in range(2 * pairs.start, 2 * pairs.stop))
    wins = [play(first, second, dealer).match.winner == 0 for dealer in dealers]
    return [(one + other) / 2 for one, other in zip(wins[::2], wins[1::2], strict=True)]


class InProcess:
    size = 1

    def __init__(self, bot: Callable[[Values], Act]) -> None:
        self._bot = bot

    async def run(self, job: Any, report: object = None) -> Any:
        first, second = (self._bot(side.values) for side in job.bots)
        dealers = map(job.settings.dealer, job.numbers)
        winners = [play(first, second, dealer).match.winner for dealer in dealers]
        return Played([0 if winner == 0 else 1 for winner in winners])


def tuned(bot: Callable[[Values], Act], matches: int, run: int) -> Tuning:
    saved = SavedSpec("", (), "bot", "")
    options = TuningOptions(matches=matches, seed=f"run {run}")
    tuning = Tuning(saved, [], RANGES, DEFAULTS, options, None, False)
    with tempfile.TemporaryDirectory() as folder:
        entrant = Entrant("bot", params=canonical(DEFAULTS))
        trio.run(Tuner(tuning, Path(folder), InProcess(bot), entrant, ()).run)
    return tuning


def by_spsa(run: int) -> float:
    tuning = tuned(lambda values: slipping(slips(values)), MATCHES, run)
    return slips(tuning.values_at(tuning.search().spsa.best))


def by_cma(run: int) -> float:
    """On as many matches, each candidate playing the present mean on its generation's deals."""

    def values(places: Any) -> Values:
        return {r.name: r.value_at(float(at)) for r, at in zip(RANGES, places, strict=True)}

    start = np.array([r.place_of(DEFAULTS[r.name]) for r in RANGES])
    cma = importlib.import_module("cmaes").CMA(start, 0.25, np.array([[0, 1]] * 6), seed=run)
    generations, means = 18, []
    pairs = int(0.8 * MATCHES) // (2 * generations * cma.population_size)
    for generation in range(generations):
        mean, deals = slipping(slips(values(cma.mean))), Seed(f"{run} {generation}")
        asked = [cma.ask() for _ in range(cma.population_size)]
        bots = (slipping(slips(values(places))) for places in asked)
        losses = [-fmean(scores(bot, mean, deals, range(pairs))) for bot in bots]
        cma.tell(list(zip(asked, losses, strict=True)))
        means.append(cma.mean.copy())
    return slips(values(np.mean(means[-generations // 3 :], axis=0)))


def claims_a_gain(run: int) -> bool:
    """Every setting plays at random, each in a way of its own."""

    def bot(values: Values) -> Act:
        return (lambda rng: lambda view: rng.choice(view.legal))(Random(f"{run} {values}"))

    gain = tuned(bot, 400, run).gain()
    return bool(gain and gain.is_shown)


def elo_lost(chance: float) -> float:
    return elo(fmean(scores(slipping(0), slipping(chance), Seed("cost"), range(8000))))


def main() -> None:
    with ProcessPoolExecutor() as pool:
        of_slips, of_defaults = pool.map(elo_lost, [0.05, slips(DEFAULTS)])
        print(
            f"the defaults lose {of_defaults:.0f} Elo, and 5% of slips {of_slips:.0f}", flush=True
        )
        for name, method in ("SPSA", by_spsa), ("CMA-ES", by_cma):
            lost = sorted(of_slips * chance / 0.05 for chance in pool.map(method, range(RUNS)))
            each = " ".join(f"{elo:.1f}" for elo in lost)
            print(f"{name} ends a median of {median(lost):.1f} Elo short: {each}", flush=True)
        claims = sum(pool.map(claims_a_gain, range(IDLE_RUNS)))
        print(f"where nothing matters, it claims a gain in {claims} of {IDLE_RUNS} runs")


if __name__ == "__main__":
    main()
