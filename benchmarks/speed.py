"""How fast `zsir match` is, beside its peers on the same machine in the same run."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import peers
from bare_stream import round_trips_a_second
from measure import ZSIR, run_match

ROUNDS = 3
BATCHED, BARE = "batched Python bots", "the bare stream"
REMEMBERING, TOURNAMENT = "Python bots that may remember", "a sandboxed tournament of them"
OVER_GRPC, C = "the same over gRPC", "the C starter over stdio"
COMPILED = "compiled bots over gRPC, at one table"
RULES, EUCHRE = "our rules alone", "OpenSpiel's euchre"


def ours(bot: object, matches: int, *options: str) -> float:
    return run_match(bot, bot, f"--matches={matches}", *options).moves_a_second


def over_grpc(bot: object, matches: int) -> float:
    with patch.dict(os.environ, ZSIR_TRANSPORT="grpc"):
        return ours(bot, matches)


def tournament(bot: Path) -> float:
    """Ten entrants, at 200 matches a pairing."""
    with tempfile.TemporaryDirectory() as folder:
        entrants = [f"bot-{number}={bot}" for number in range(10)]
        started = time.perf_counter()
        command = [*ZSIR, "tournament", *entrants, "--dir", folder, "--matches=200"]
        subprocess.run(command, capture_output=True, check=True)
        seconds = time.perf_counter() - started
        records = subprocess.check_output([*ZSIR, "export", folder]).splitlines()
    return sum(len(json.loads(record)["think_us"]) for record in records) / seconds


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
        c = shutil.copytree(Path(__file__).parents[1] / "example_bots/c", Path(folder, "c"))
        ours(c, 1)  # which builds it
        trials: dict[str, Callable[[], float]] = {
            BARE: round_trips_a_second,
            BATCHED: partial(ours, "random", 20_000),
            REMEMBERING: partial(ours, single, 6000),
            OVER_GRPC: partial(over_grpc, single, 200),
            TOURNAMENT: partial(tournament, single),
            C: partial(ours, c, 6000),
            RULES: peers.our_rules,
        }
        if given.compiled:
            compiled = stateless_copy(given.compiled, Path(folder, "compiled"))
            ours(compiled, 1)  # which builds it
            trials["batched compiled bots"] = partial(ours, compiled, 20_000)
            trials[COMPILED] = partial(ours, compiled, 1000, "--jobs=1", "--no-batch")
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
    against_fastchess = [(name, "fastchess") for name in (BATCHED, REMEMBERING, TOURNAMENT, C)]
    for one, other in *against_fastchess, (COMPILED, BARE), (RULES, EUCHRE):
        if one in rates and other in rates:
            print(f"{one} / {other}: {rates[one] / rates[other]:.2f}")

    for matches in (20_000, 200_000):
        run = run_match("random", "random", f"--matches={matches}")
        print(f"{matches:,} matches: {run.seconds:.1f} s, {run.peak_mb:.0f} MB", flush=True)
    ten = median(run_match("greedy", "random", "--matches=10").seconds for _ in range(9))
    print(f"10 matches: {ten:.2f} s")


if __name__ == "__main__":
    main()
