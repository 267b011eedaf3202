"""Times the commands that a user waits for, other than those that play rated matches."""

import argparse
import math
import os
import re
import shutil
import subprocess
import time
from contextlib import ExitStack, chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import ZSIR, fetch, serving
from zsir_arena.store.accounts import Accounts
from zsir_arena.store.store import Store

COMMANDS = "verify", "rate", "view", "static", "review", "export", "copies", "challenge"
# Those that search would take minutes to play a large tournament.
QUICK_BOTS = [
    bot
    for bot in sorted(Path(__file__).resolve().with_name("class_bots").glob("*.py"))
    if not re.search("champion|sample", bot.read_text(encoding="utf-8"))
]
MOST_IN_A_CHALLENGE = 1000


def timed(*arguments: object, serves: bool = False) -> None:
    """Print a command's times. One that `serves` is timed until its first page has come."""
    command, started = [*ZSIR, *map(str, arguments)], time.perf_counter()
    output = subprocess.PIPE if serves else subprocess.DEVNULL
    with subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL, text=True) as zsir:
        if zsir.stdout:
            fetch(re.findall(r"http://\S+", zsir.stdout.readline())[0])
            seconds = time.perf_counter() - started
            zsir.kill()
        _, status, usage = os.wait4(zsir.pid, 0)
        zsir.returncode = os.waitstatus_to_exitcode(status)
    if not serves:
        seconds = time.perf_counter() - started
        if zsir.returncode:
            raise subprocess.CalledProcessError(zsir.returncode, command)
    shown = " ".join(map(str, arguments))
    print(f"{seconds:7.2f} {usage.ru_utime + usage.ru_stime:10.2f}  zsir {shown}", flush=True)


def made(path: str, *arguments: object) -> str:
    """Make an input with this command, unless an earlier run has left it."""
    if not Path(path).exists():
        subprocess.run([*ZSIR, *map(str, arguments)], check=True, capture_output=True)
    return path


def records(matches: int, format: list[str]) -> str:
    file = f"{matches}.jsonl"
    bots = "greedy", "random"
    return made(file, "match", *bots, f"--matches={matches}", f"--out={file}", *format)


def tournament(matches: int, format: list[str]) -> str:
    """It has more bots as it grows: 3 for 20 matches, and 27 for 20,000."""
    bots = QUICK_BOTS[: max(3, round(matches ** (1 / 3)))]
    each = 2 * math.ceil(matches / math.comb(len(bots), 2) / 2)
    folder = f"cup-{matches}"
    options = f"--matches={each}", f"--dir={folder}", "--trusted", *format
    return made(folder, "tournament", *bots, *options)


def challenge(matches: int) -> None:
    """The ladder's own processor time is not counted."""
    shutil.copy(QUICK_BOTS[0], "mine.py")
    with TemporaryDirectory() as folder, serving(Path(folder), "most_matches = 2") as (address, *_):
        with Store(Path(folder)) as store:
            os.environ["ZSIR_TOKEN"] = Accounts(store.database).add("author")
        for _ in "as the ladder starts", "once it runs":
            timed("challenge", "mine.py", "greedy", f"--matches={matches}", f"--server={address}")


def time_command(command: str, matches: int, format: list[str]) -> None:
    match command:
        case "verify" | "rate":
            timed(command, records(matches, format))
        case "view":
            timed("view", records(matches, format), serves=True)
            timed("view", tournament(matches, format), serves=True)
        case "static":
            with TemporaryDirectory() as site:
                timed("view", records(matches, format), f"--static={site}")
        case "review":
            shutil.rmtree(".zsir", ignore_errors=True)
            for _ in "judged", "read from what the first one saved":
                timed("review", records(matches, format), "--bot=greedy", "--matches=20")
        case "export":
            timed("export", tournament(matches, format))
            timed("export", tournament(matches, format), "--standings")
        case "copies":
            timed("copies", tournament(matches, format))
        case "challenge":
            challenge(min(matches, MOST_IN_A_CHALLENGE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 20_000], metavar="MATCHES")
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=COMMANDS)
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--target", type=int, default=1)
    parser.add_argument("--inputs", type=Path, help="keep the inputs here, for the next run")
    options = parser.parse_args()
    format = [f"--players={options.players}", f"--target={options.target}"]
    with ExitStack() as stack:
        inputs = options.inputs or Path(stack.enter_context(TemporaryDirectory()))
        folder = inputs / f"{options.players}-players-to-{options.target}"
        folder.mkdir(parents=True, exist_ok=True)
        stack.enter_context(chdir(folder))
        print("seconds  processor")
        for matches in options.sizes:
            for command in options.only:
                time_command(command, matches, format)


if __name__ == "__main__":
    main()
