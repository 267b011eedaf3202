"""Other arenas and rules engines, each with bots that move at random."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_KAGGLE = """
import time
from kaggle_environments import make
game, moves, started = make("connectx"), 0, time.perf_counter()
while time.perf_counter() - started < 3:
    moves += len(game.run(["random", "random"])) - 1
print(moves / (time.perf_counter() - started))
"""

_EUCHRE = """
import random, time, pyspiel
game = pyspiel.load_game("euchre")
choose, decisions, started = random.choice, 0, time.perf_counter()
while time.perf_counter() - started < 2:
    state = game.new_initial_state()
    while not state.is_terminal():
        decisions += not state.is_chance_node()
        state.apply_action(choose(state.legal_actions()))
print(decisions / (time.perf_counter() - started))
"""

_OUR_RULES = """
import random, time, zsir
choose, decisions, started = random.choice, 0, time.perf_counter()
while time.perf_counter() - started < 2:
    deal = zsir.Deal(random.sample(zsir.DECK, 32))
    while not deal.over:
        decisions += 1
        deal.play(choose(deal.legal))
print(decisions / (time.perf_counter() - started))
"""


def _rate(python: str, code: str) -> float:
    output = subprocess.check_output([python, "-c", code], stderr=subprocess.DEVNULL)
    return float(output.split()[-1])


def kaggle(python: str) -> float:
    return _rate(python, _KAGGLE)


def euchre(python: str) -> float:
    return _rate(python, _EUCHRE)


def our_rules() -> float:
    return _rate(sys.executable, _OUR_RULES)


def fastchess(program: Path, mover: Path, concurrency: int, games: int = 6000) -> float:
    """Games are cut at 34 plies, the length of a deal, and written as PGN."""
    engines = [word for name in "ab" for word in ("-engine", f"cmd={mover}", f"name={name}")]
    options = f"-each tc=60+1 -rounds {games // 2} -maxmoves 17 -pgnout file=games.pgn"
    options += f" -concurrency {concurrency} -force-concurrency"
    return _plies_a_second([str(program), *engines, *options.split()])


def c_chess_cli(program: Path, engine: Path, concurrency: int, games: int = 6000) -> float:
    """Its own test engine moves at depth 1. Games are cut at 32 plies, and written as PGN."""
    options = f"depth=1 -engine name=a -engine name=b -games {games} -concurrency {concurrency}"
    options += " -draw number=17 count=1 score=32767 -pgn games.pgn 1"
    return _plies_a_second([str(program), "-each", f"cmd={engine}", *options.split()])


def _plies_a_second(command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - started
        plies = re.findall(r'\[PlyCount "(\d+)"\]', Path(folder, "games.pgn").read_text())
    return sum(map(int, plies)) / seconds
