"""How fast `zsir match` is, beside its peers on the same machine in the same run."""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import peers
from bare_stream import round_trips_a_second
from measure import run_match

ROUNDS = 3
BATCHED, SINGLE, BARE = "batched Python bots", "one turn a request", "the bare stream"
SINGLE_ON_ALL = f"{SINGLE}, on all cores"
RULES, EUCHRE = "our rules alone", "OpenSpiel's euchre"


def ours(bot: object, matches: int, *options: str) -> float:
    return run_match(bot, bot, f"--matches={matches}", *options).moves_a_second


def stateless_copy(starter: Path, copy: Path) -> Path:
    """A starter gets no batches until its Hello says that it is stateless."""
    shutil.copytree(starter, copy, symlinks=True)
    for source in (*copy.glob("main.go"), *copy.glob("src/main.rs")):
        source.write_text(source.read_text().replace("tateless: false", "tateless: true"))
    return copy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-python", help="one with kaggle-environments and open-spiel")
    parser.add_argument("--fastchess", nargs=2, type=Path, metavar=("PROGRAM", "RANDOM_MOVER"))
    parser.add_argument("--compiled", type=Path, metavar="FOLDER", help="the Go or Rust starter")
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        single = Path(folder, "single.py")
        single.write_text("import zsir\nzsir.run(lambda view: view.rng.choice(view.legal))\n")
        trials: dict[str, Callable[[], float]] = {
            BARE: round_trips_a_second,
            BATCHED: partial(ours, "random", 20_000),
            SINGLE: partial(ours, single, 500, "--jobs=1"),
            SINGLE_ON_ALL: partial(ours, single, 500),
            RULES: peers.our_rules,
        }
        if given.compiled:
            compiled = stateless_copy(given.compiled, Path(folder, "compiled"))
            ours(compiled, 1)  # which builds it
            trials["batched compiled bots"] = partial(ours, compiled, 20_000)
        if given.peers_python:
            trials["kaggle-environments"] = partial(peers.kaggle, given.peers_python)
            trials[EUCHRE] = partial(peers.euchre, given.peers_python)
        if given.fastchess:
            program, mover = (path.resolve() for path in given.fastchess)
            chess = partial(peers.fastchess, program, mover)
            best = max((1, 2, 3, 4, 8, 16), key=lambda concurrency: chess(concurrency, 1000))
            print(f"fastchess is quickest at a concurrency of {best}")
            trials["fastchess"] = partial(chess, best)
        # Taken in turn, so that a noisy spell falls on all of them.
        rounds = [{name: trial() for name, trial in trials.items()} for _ in range(ROUNDS)]

    rates = {name: median(taken[name] for taken in rounds) for name in trials}
    for name, rate in rates.items():
        print(f"{name}: {rate:,.0f} a second")
    against_bare = [(name, BARE) for name in (BATCHED, SINGLE_ON_ALL, SINGLE)]
    for one, other in *against_bare, (BATCHED, "fastchess"), (RULES, EUCHRE):
        if other in rates:
            print(f"{one} / {other}: {rates[one] / rates[other]:.2f}")

    for matches in (20_000, 200_000):
        run = run_match("random", "random", f"--matches={matches}")
        print(f"{matches:,} matches: {run.seconds:.1f} s, {run.peak_mb:.0f} MB", flush=True)
    ten = median(run_match("greedy", "random", "--matches=10").seconds for _ in range(ROUNDS))
    print(f"10 matches: {ten:.2f} s")


if __name__ == "__main__":
    main()
