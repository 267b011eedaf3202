"""Times what the store of versions costs an author: a short match, a large model, and a rebuild.

Give it another zsir command, such as an earlier release's, and it times the two in turn.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from measure import ZSIR

ROUNDS = 7
MODEL_MB = 400
BOT = "import zsir\nzsir.run(lambda view: view.legal[0])\n"
EDITED = {"rust": "src/strategy.rs", "go": "strategy.go"}

Step = Callable[[list[str], Path], None]
"""Prepares a folder for the zsir command that is given."""


def seconds(zsir: list[str], folder: Path, *arguments: str) -> float:
    started = time.perf_counter()
    subprocess.run([*zsir, *arguments], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def compare(title: str, commands: list[list[str]], set_up: Step, edited: str = "") -> None:
    """The bot has played once before it is timed. A line is added to `edited` before each match."""
    match = "match", "bot", "random", "--matches=10"
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(len(commands))]
        times: list[list[float]] = [[] for _ in commands]
        for zsir, folder in zip(commands, folders, strict=True):
            folder.mkdir()
            set_up(zsir, folder)
            seconds(zsir, folder, *match)
        for number in range(ROUNDS):
            for zsir, folder, own in zip(commands, folders, times, strict=True):
                if edited:
                    with (folder / "bot" / edited).open("a") as source:
                        source.write(f"// edit {number}\n")
                own.append(seconds(zsir, folder, *match))
    print(f"{title}: {', against '.join(f'{median(own):.2f} s' for own in times)}", flush=True)


def starter(language: str) -> Step:
    def write(zsir: list[str], folder: Path) -> None:
        seconds(zsir, folder, "new", language, "bot")

    return write


def with_a_model(zsir: list[str], folder: Path) -> None:
    (folder / "bot").mkdir()
    (folder / "bot/bot.py").write_text(BOT)
    (folder / "bot/model.bin").write_bytes(os.urandom(10**6) * MODEL_MB)


def main() -> None:
    commands = [ZSIR, *([other] for other in sys.argv[1:])]
    compare("ten matches of the Python starter", commands, starter("python"))
    compare(f"the same with a model of {MODEL_MB} MB", commands, with_a_model)
    for language, edited in EDITED.items():
        compare(
            f"the same after a one-line edit, in {language}", commands, starter(language), edited
        )


if __name__ == "__main__":
    main()
