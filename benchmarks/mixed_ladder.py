"""A mixed ladder with hosted and remote bots, one of whose connections is cut and restored."""

import argparse
import csv
import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import ZSIR, fetch, run_zsir, serving
from zsir_arena.authoring.new import example_bots
from zsir_arena.store.store import Store

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from kit.network import Relay  # type: ignore[import-not-found]

SETTINGS = 'mixed = true\nsettled_within = 1\nbuilt_ins = ["random", "greedy"]'
HOSTED = {"a-hosted": "a", "a-second": "a", "b-hosted": "b", "c-hosted": "c"}
REMOTE = {"a-remote": "a", "b-remote": "b", "d-remote": "d"}
STARTER = example_bots() / "python"


def play(folder: Path, seconds: float) -> None:
    with Store(folder, create=True, kind="ladder") as store:
        tokens = {name: store.accounts.add(name) for name in "abcd"}
    with serving(folder, SETTINGS) as (address, _, _), Relay(address) as relay, ExitStack() as bots:
        for name, account in (HOSTED | REMOTE).items():
            command = "submit" if name in HOSTED else "connect"
            server = relay.address if name == "d-remote" else address
            started = subprocess.Popen(
                [*ZSIR, command, f"{name}={STARTER}", f"--server={server}"],
                env=os.environ | {"ZSIR_TOKEN": tokens[account]},
                cwd=folder,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            bots.enter_context(started)
            bots.callback(started.terminate)
        time.sleep(seconds / 2)
        relay.target = None
        relay.cut()
        time.sleep(5)
        relay.target = address
        time.sleep(seconds / 2)
        print(f"the connection that was cut was dialled {relay.connections} times")


def check(folder: Path) -> None:
    (folder / "all.jsonl").write_bytes(run_zsir("export", folder)[0])
    records = list(map(json.loads, (folder / "all.jsonl").read_text().splitlines()))
    accounts, broken = HOSTED | REMOTE, 0
    for seats in (record["seats"] for record in records):
        is_apart = len({accounts.get(name, name) for name in seats}) == 4
        if not is_apart or sum(name in REMOTE for name in seats) > 1:
            broken += 1
    print(f"{len(records):,} matches, {broken} against the seating rule")
    print("endings:", dict(Counter(record["ending"] for record in records)))
    late = records[len(records) * 3 // 4 :]
    print("d-remote in the last quarter:", sum("d-remote" in r["seats"] for r in late), "matches")

    rated = json.loads(run_zsir("rate", folder / "all.jsonl", "--json")[0])["ratings"]
    by_rate = {row["name"]: (row["matches"], round(row["rating"])) for row in rated}
    rows = csv.DictReader(run_zsir("export", folder, "--standings")[0].decode().splitlines())
    by_csv = {row["name"]: (int(row["matches"]), int(row["rating"])) for row in rows}
    with serving(folder, "mixed = true\nbuilt_ins = []\nmost_matches = 1") as (_, url, _):
        shown = json.loads(fetch(f"{url}api/standings"))["ratings"]
    by_page = {row["name"]: (row["matches"], round(row["rating"])) for row in shown}
    print(by_page)
    print(f"the pages, the CSV and zsir rate agree: {by_page == by_csv == by_rate}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    with TemporaryDirectory() as scratch:
        play(Path(scratch), parser.parse_args().seconds)
        check(Path(scratch))


if __name__ == "__main__":
    main()
