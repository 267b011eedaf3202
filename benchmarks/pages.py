"""Pages of a ladder with 200 bots and a million matches, while its built-in bots play on."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from measure import fetch, metric, run_match, serving
from zsir_arena.common.identity import Entrant
from zsir_arena.records.reader import read_records
from zsir_arena.store.history import note_ratings
from zsir_arena.store.store import Store
from zsir_arena.store.wins import Finished

BOTS, MATCHES = 200, 1_000_000
PAGES = [
    *("", "matrix/", "matrix/3-5/", "bots/{bot}/", "bots/{bot}/{match}/", "matches/~{match}/"),
    *("bots/{bot}/?only=losses&opponent=7", "bots/{bot}/?only=forfeits", "rules/", "join/"),
    "bots/{bot}/against/7/",
    *("api/standings", "api/head-to-head", "api/bots/{bot}", "api/bots/{bot}/matches"),
]


def fill(folder: Path) -> None:
    """With a thousand real records, shared out again and again among made-up bots."""
    run_match("random", "random", f"--out={folder / 'sample.jsonl'}")
    records, rng = [record for _, record in read_records(folder / "sample.jsonl")], Random(1)
    with Store(folder, create=True) as store:
        store.database.run("PRAGMA cache_size = -500000")
        with store.database.writing():
            for number in range(BOTS):
                bot = store.bots.add_bot(Entrant(f"bot-{number}"))
                store.bots.make_current(
                    store.bots.add_version(bot, Entrant("", "~1", kind="remote"))
                )
            for step in range(MATCHES // len(records)):
                pairs = (rng.sample(range(1, BOTS + 1), 2) for _ in records)
                store.matches.add(
                    [Finished((a, b), r, [0, 1]) for (a, b), r in zip(pairs, records, strict=True)]
                )
                if step.bit_count() == 1:
                    note_ratings(store)


def visit(url: str, seed: int, rounds: int) -> dict[str, list[float]]:
    rng, times = Random(seed), {page: list[float]() for page in PAGES}
    for page in PAGES * rounds:
        path = page.format(bot=rng.randint(1, BOTS), match=rng.randint(1, MATCHES))
        started = time.perf_counter()
        fetch(url + path)
        times[page].append(time.perf_counter() - started)
    return times


def main() -> None:
    with TemporaryDirectory() as scratch:
        fill(Path(scratch))
        settings = 'built_ins = ["random", "greedy"]\nsettled_within = 1\nmove_time = "100ms"'
        with serving(Path(scratch), f'{settings}\nreserve = "0"') as (_, url, _):
            visit(url, 0, 1)  # the first visit loads the templates
            for page, times in visit(url, 1, 20).items():
                print(f"/{page}: median {median(times) * 1e3:.0f} ms, most {max(times) * 1e3:.0f}")
            with ThreadPoolExecutor() as visitors:
                list(visitors.map(visit, [url] * 8, range(8), [10] * 8))
            matches, forfeits = (metric(url, f"zsir_{n}_total") for n in ("matches", "forfeits"))
            print(
                f"meanwhile, with up to 8 visitors: {matches:,.0f} matches, {forfeits:.0f} forfeits"
            )


if __name__ == "__main__":
    main()
