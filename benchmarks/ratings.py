"""How long the standings of a term's ladder take, and in how much memory, wherever they show."""

import tempfile
import time
import urllib.request
from pathlib import Path

import numpy as np
import psutil

from measure import run_zsir, serving
from zsir_arena.common.clock import Clock
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.store.store import Store

BOTS, OPPONENTS, MATCHES = 300, 60, 20


def fill(folder: Path, versions: int, kind: str) -> None:
    """Each version meets some of those that were entered about when it was."""
    rng = np.random.default_rng(1)
    truth = rng.normal(0, 200, versions)
    one = np.repeat(np.arange(versions), OPPONENTS)
    other = abs(one - rng.integers(1, BOTS, len(one)))
    one, other = np.unique(np.sort([one, other], axis=0)[:, one != other], axis=1)
    won = rng.binomial(MATCHES, 1 / (1 + 10 ** ((truth[other] - truth[one]) / 400)))
    rows = np.hstack([[one + 1, other + 1, won], [other + 1, one + 1, MATCHES - won]]).T
    with Store(folder, create=True) as store, store.database.writing():
        store.database.set("kind", kind)
        store.keep_format(Format(2, 1, Clock()))
        bots = [store.bots.add_bot(Entrant(f"bot-{number}")) for number in range(BOTS)]
        for number in range(versions):
            version = Entrant("", f"~{number:07x}", kind="remote")
            store.bots.make_current(store.bots.add_version(bots[number % BOTS], version))
        wins = rows[rows[:, 2] > 0].tolist()
        store.database.run_many("INSERT INTO wins VALUES (?, ?, ?, 0)", wins)


def main() -> None:
    for versions in 300, 3000:
        with tempfile.TemporaryDirectory() as scratch:
            fill(cup := Path(scratch, "cup"), versions, "tournament")
            for command in (
                ["export", "--standings"],
                ["bot", "list", "--dir"],
                ["tournament", "--trusted", "--dir"],
            ):
                _, seconds, peak_mb = run_zsir(*command, cup)
                print(f"{versions} versions, {command[0]}: {seconds:.1f} s, {peak_mb:.0f} MB")
            fill(ladder := Path(scratch, "ladder"), versions, "ladder")
            with serving(ladder, "built_ins = []") as (_, url, pid):
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                for page in "", "api/head-to-head":
                    started = time.perf_counter()
                    opener.open(url + page).read()
                    seconds = time.perf_counter() - started
                    peak_mb = max(map(peak_of, psutil.Process(pid).children(recursive=True)))
                    print(
                        f"{versions} versions, a ladder's /{page}: "
                        f"{seconds:.1f} s, {peak_mb:.0f} MB"
                    )


def peak_of(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


if __name__ == "__main__":
    main()
