"""A sandboxed round robin of 60 quick Python bots that take no batches, at 20 matches a pairing."""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from measure import ZSIR

BOT = "import zsir\nzsir.run(lambda view: view.legal[{number} % len(view.legal)])\n"


def estimated_seconds(command: Sequence[str], folder: str) -> float:
    checked = subprocess.check_output([*command, "--dry-run"], cwd=folder)
    return float(json.loads(checked)["estimated_seconds"])


def hold(name: str, zsir: Sequence[str], size: int) -> float:
    """Play the class with this command, print how that went, and give its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        bots = [Path(folder, f"student{number}.py") for number in range(size)]
        for number, bot in enumerate(bots):
            bot.write_text(BOT.format(number=number))
        command = [*zsir, "tournament", *map(str, bots), "--dir=cup", "--json"]
        started = time.perf_counter()
        played = subprocess.check_output([*command, "--matches=20"], cwd=folder)
        seconds = time.perf_counter() - started
        estimate = estimated_seconds([*command, "--matches=20"], folder)
        for_1000 = estimated_seconds([*command, "--matches=1000"], folder)
    ratings = json.loads(played)["ratings"]
    matches, forfeits = (sum(rating[key] for rating in ratings) for key in ("matches", "forfeits"))
    print(f"{name}: {matches // 2:,} matches in {seconds:.1f} s, with {forfeits} forfeits")
    print(f"  estimated: {estimate:.0f} s, and {for_1000 / 60:.0f} minutes at 1,000 a pairing")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=60, help="the size of the class")
    parser.add_argument("--against", type=Path, metavar="ZSIR", help="another install's command")
    given = parser.parse_args()
    if given.against and not given.against.is_file():
        parser.error(f"there is no command {given.against}")
    ours = hold("this install", ZSIR, given.bots)
    if given.against:
        theirs = hold(str(given.against), [str(given.against.absolute())], given.bots)
        print(f"this install is {theirs / ours:.2f} times as quick")


if __name__ == "__main__":
    main()
