"""Kills a tournament 100 times at random moments, and checks that no match is lost or doubled."""

import json
import random
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from measure import ZSIR
from zsir_arena.store.database import STORE
from zsir_arena.store.store import Store

KILLS = 100
TOURNAMENT = [*ZSIR, "tournament", "greedy", "random", "other=random", "--dir=.", "--json"]


def exported(folder: Path) -> list[str]:
    if not (folder / STORE).exists():
        return []
    with Store(folder) as store:
        return list(store.matches.records())


def stored(folder: Path) -> int:
    if not (folder / STORE).exists():
        return 0
    with Store(folder) as store:
        return store.matches.count()


def main() -> None:
    rng, interrupted_play = random.Random(1), 0
    with tempfile.TemporaryDirectory() as scratch:
        folder, kept = Path(scratch), list[str]()
        for _ in range(KILLS):
            command = [*TOURNAMENT, "--matches=100000", "--no-batch"]
            with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as arena:
                time.sleep(rng.uniform(0.1, 3))
                reported = stored(folder)
                arena.kill()
            interrupted_play += reported > len(kept)
            before, kept = kept, exported(folder)
            assert kept[: len(before)] == before
            assert len(kept) >= reported

        def meetings(lines: list[str]) -> list[int]:
            return list(Counter(tuple(json.loads(line)["seats"]) for line in lines).values())

        goal = max(meetings(kept)) + 10
        standings = subprocess.check_output([*TOURNAMENT, f"--matches={goal}"], cwd=folder)
        lines = exported(folder)
        assert meetings(lines) == [goal] * 3
        assert len({json.loads(line)["deals"][0]["deck"] for line in lines}) == len(lines)
        (folder / "all").write_text("\n".join(lines))
        subprocess.run([*ZSIR, "verify", "all"], cwd=folder, check=True)
        rated = subprocess.check_output([*ZSIR, "rate", "all", "--json"], cwd=folder)
        rows = zip(*(json.loads(text)["ratings"] for text in (rated, standings)), strict=True)
        assert all(of_records.items() <= of_store.items() for of_records, of_store in rows)
    print(f"{KILLS} kills, {interrupted_play} of them in mid-play: no match lost or doubled")


if __name__ == "__main__":
    main()
