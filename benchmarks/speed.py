"""How fast `zsir match` is, beside its peers on the same machine in the same run."""

import argparse
import json
import os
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

Trial = Callable[[], float]

ROUNDS = 3
STARTERS = ("python", "c", "cpp", "go", "rust", "typescript", "java")
BATCHED_MATCHES, SINGLE_MATCHES = 20_000, 6000
FASTCHESS, C_CHESS_CLI = "fastchess", "c-chess-cli"
ONE_TURN_A_MESSAGE = "import zsir\nzsir.run(lambda view: view.rng.choice(view.legal))\n"
INTERLEAVED = """import zsir

class Bot:
    def __init__(self):
        self.played = []

    def act(self, view):
        self.played.append(view.rng.choice(view.legal))
        return self.played[-1]

zsir.run(Bot, interleaved=True)
"""


def ours(bot: object, matches: int, folder: Path) -> float:
    return run_match(bot, bot, f"--matches={matches}", folder=folder).moves_a_second


def over_grpc(trial: Trial) -> float:
    with patch.dict(os.environ, ZSIR_TRANSPORT="grpc"):
        return trial()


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


def built_starter(language: str, folder: Path, interleaved: bool = False) -> Trial:
    bot = folder / (f"{language}-interleaved" if interleaved else language)
    subprocess.run([*ZSIR, "new", language, bot], stdout=subprocess.DEVNULL, check=True)
    if interleaved:
        (source,) = *bot.glob("bot.py"), *bot.glob("main.cpp")
        text = source.read_text().replace("interleaved=False", "interleaved=True")
        source.write_text(text.replace("interleaved = false", "interleaved = true"))
    ours(bot, 1, folder)  # which builds it
    return partial(ours, bot, BATCHED_MATCHES if interleaved else SINGLE_MATCHES, folder)


def our_trials(folder: Path, starters: list[str]) -> dict[str, Trial]:
    single, interleaved = folder / "single.py", folder / "interleaved.py"
    single.write_text(ONE_TURN_A_MESSAGE)
    interleaved.write_text(INTERLEAVED)
    trials: dict[str, Trial] = {
        "stateless batches": partial(ours, "random", BATCHED_MATCHES, folder),
        "interleaved Python bots": partial(ours, interleaved, BATCHED_MATCHES, folder),
        "Python bots, one turn a message": partial(ours, single, SINGLE_MATCHES, folder),
        "the same over gRPC": partial(over_grpc, partial(ours, single, 200, folder)),
        "a sandboxed tournament of them": partial(tournament, single),
    }
    for language in starters:
        trials[f"the {language} starter"] = built_starter(language, folder)
        if language in ("python", "cpp"):
            trials[f"the {language} starter, interleaved"] = built_starter(language, folder, True)
    return trials


def at_its_best(name: str, peer: Callable[..., float], programs: list[Path]) -> Trial:
    play = partial(peer, *(program.resolve() for program in programs))
    best = max((1, 2, 3, 4, 8, 16), key=lambda concurrency: play(concurrency, 2000))
    print(f"{name} is quickest at a concurrency of {best}")
    return partial(play, best)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-python", help="one with kaggle-environments and open-spiel")
    parser.add_argument("--fastchess", nargs=2, type=Path, metavar=("PROGRAM", "RANDOM_MOVER"))
    parser.add_argument("--c-chess-cli", nargs=2, type=Path, metavar=("PROGRAM", "TEST_ENGINE"))
    parser.add_argument("--starters", nargs="*", choices=STARTERS, default=STARTERS)
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        trials = our_trials(Path(folder), given.starters)
        if given.fastchess:
            trials[FASTCHESS] = at_its_best(FASTCHESS, peers.fastchess, given.fastchess)
        if given.c_chess_cli:
            trials[C_CHESS_CLI] = at_its_best(C_CHESS_CLI, peers.c_chess_cli, given.c_chess_cli)
        trials["the bare stream"] = round_trips_a_second
        trials["our rules alone"] = peers.our_rules
        if given.peers_python:
            trials["kaggle-environments"] = partial(peers.kaggle, given.peers_python)
            trials["OpenSpiel's euchre"] = partial(peers.euchre, given.peers_python)
        # Taken in turn, so that a noisy spell falls on all of them.
        rounds = [{name: trial() for name, trial in trials.items()} for _ in range(ROUNDS)]

    rates = {name: median(taken[name] for taken in rounds) for name in trials}
    arenas = [peer for peer in (FASTCHESS, C_CHESS_CLI) if peer in rates]
    for name, rate in rates.items():
        ratios = [f"{rate / rates[peer]:.2f} x {peer}" for peer in arenas]
        print(", ".join([f"{name}: {rate:,.0f} a second", *ratios]))

    for matches in (20_000, 200_000):
        run = run_match("random", "random", f"--matches={matches}")
        print(f"{matches:,} matches: {run.seconds:.1f} s, {run.peak_mb:.0f} MB", flush=True)
    ten = median(run_match("greedy", "random", "--matches=10").seconds for _ in range(9))
    print(f"10 matches: {ten:.2f} s")


if __name__ == "__main__":
    main()
