"""Every place that shows a store's standings shows the same ones."""

import csv
import json
import re
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import pytest

from kit.commands import fetch
from kit.deals import foreign_record
from zsir_arena.bots.built_in import built_in
from zsir_arena.common.identity import Entrant
from zsir_arena.store.history import note_ratings
from zsir_arena.store.store import Store
from zsir_arena.store.wins import Finished

# Two sides, and the matches that each won.
RESULTS = [
    ("ann@aaa", "greedy", 7, 0),
    ("bea@bbb", "cheat", 0, 30),
    ("ann@aab", "greedy", 22, 18),
    ("bea@bbb", "greedy", 25, 15),
    ("bea@~bc", "greedy", 9, 11),
    ("tie-1", "greedy", 5, 15),
    ("tie-2", "greedy", 5, 15),
    ("last", "greedy", 1, 19),
    ("far-1", "far-2", 6, 4),
]
# Each name with its rank, group and status.
EXPECTED = [
    ("bea@bbb", 1, 0, "active"),
    ("ann@aab", 2, 0, "active"),
    ("greedy", 3, 0, "active"),
    ("bea@~bc", 4, 0, "active"),
    ("tie-1", 5, 0, "active"),
    ("tie-2", 5, 0, "active"),
    ("last", 7, 0, "active"),
    ("ann@aaa", None, 0, "replaced"),
    ("far-1", 1, 1, "active"),
    ("far-2", 2, 1, "active"),
]


@pytest.fixture
def ids(here):
    """Fills the store t, and gives each version's id."""
    bots, ids, hashes, seeds = {}, {}, {}, count()
    with Store(here / "t", create=True, kind="tournament") as store, store.database.writing():
        for *labels, wins, losses in RESULTS:
            for label in (label for label in labels if label not in ids):
                name, _, hash = label.partition("@")
                kind = "built-in" if name == "greedy" else "remote" if "~" in hash else "hosted"
                hashes[label] = built_in(name).entrant.hash if kind == "built-in" else hash or name
                bots[name] = bots.get(name) or store.bots.add_bot(Entrant(name, origin=name))
                ids[label] = store.bots.add_version(
                    bots[name], Entrant(name, hashes[label], kind=kind)
                )
                if kind == "remote":
                    store.bots.set_connected(bots[name], ids[label])
                else:
                    store.bots.make_current(ids[label])
            names = [label.partition("@")[0] for label in labels]
            for winner in [0] * wins + [1] * losses:
                records = (foreign_record(seed, names) for seed in seeds)
                record = next(record for record in records if record["winner"] == winner)
                when = 1e9 + store.matches.count()
                record["versions"] = [hashes[label] for label in labels]
                record["time"] = datetime.fromtimestamp(when, UTC).isoformat()
                store.matches.add([Finished([ids[label] for label in labels], record, [])])
                if when % 8 == 0:
                    note_ratings(store, when)
    return ids


def get(url):
    return json.loads(fetch(url)[1])


def test_the_terminal_json_csv_api_and_pages_agree(ids, zsir, open_site, page):
    zsir("bot", "exclude", "cheat", "--dir=t")
    report = "tournament", "--dir=t", "--trusted", "--budget=0"
    printed = zsir(*report, "--json").json
    ratings = printed["ratings"]
    assert [(r["name"], r["rank"], r["group"], r["status"]) for r in ratings] == EXPECTED
    assert ratings[4] | {"name": "tie-2", "version": "tie-2"} == ratings[5]
    assert max(end for r in ratings for end in r["rank_interval"] or ()) == 7
    assert (printed["matches"], printed["uncounted"]) == (177, 30)
    assert sum(r["wins"] for r in ratings) == 177
    assert [(r["name"], r["status"]) for r in printed["unrated"]] == [("cheat", "excluded")]
    figures = [(r["rank"], r["name"], round(r["rating"]), r["matches"]) for r in ratings]

    def read(rank, name, rating, matches):
        return int(rank) if rank.isdecimal() else None, name, int(rating), int(matches)

    terminal = zsir(*report).out
    row = r"(?m)^ +(\d+|-) +(?:\d+-\d+ +)?([a-z]\S*) +(\d+) +(?:\d+ to \d+|\(.*\)) +(\d+) "
    assert [read(*cells) for cells in re.findall(row, terminal)] == figures
    assert terminal.startswith("177 matches")
    assert "30 of excluded bots" in terminal
    assert re.search(r"ann@aaa.*replaced\n\nThese never met", terminal)

    export = zsir("export", "t", "--standings")
    *rows, excluded = csv.DictReader(export.out.splitlines())
    for row, rated in zip(rows, [r for r in ratings if r["rank"]], strict=True):
        keys = "version", "kind", "status", "rank", "group", "matches", "forfeits"
        assert [row[key] for key in keys] == [str(rated[key]) for key in keys]
        whole = [int(row[key]) for key in ("rating", "rating_low", "rating_high")]
        assert whole == list(map(round, [rated["rating"], *rated["interval"]]))
    assert (excluded["name"], excluded["status"], excluded["rank"]) == ("cheat", "excluded", "")
    assert "2 groups that never met" in export.err

    listed = {v["version"]: v for v in zsir("bot", "list", "--dir=t", "--json").json["versions"]}
    url = open_site("view", "t")
    served = get(url + "api/standings")
    assert (served["matches"], served["uncounted"]) == (177, 30)
    for rated, bot in zip(ratings, served["ratings"], strict=True):
        assert rated.items() <= bot.items() <= get(url + f"api/bots/{bot['id']}").items()
        assert all(listed[rated["version"]][k] == rated[k] for k in ("rating", "matches", "status"))

    page.goto(url)
    cells = ".rank span", "th a", "td b", "td.wide"
    rows = page.locator(".standings tbody tr").all()
    assert [read(*(row.locator(c).first.inner_text() for c in cells)) for row in rows] == figures
    assert "177 matches, and 30 not counted" in page.locator(".lede").inner_text()
    assert page.locator(".notice + .panel th a").all_inner_texts() == ["far-1", "far-2"]
    assert page.locator(".badge.replaced").count() == 1
    for rank, name, rating, _ in figures:
        page.goto(url + f"bots/{ids[name]}/")
        shown = [text.split()[0] for text in page.locator(".figures dd").all_inner_texts()]
        assert shown[:2] == [str(rating), str(rank or "\N{EN DASH}")]


def test_after_an_exclusion_lists_charts_and_records_agree_with_the_ratings(ids, zsir, open_site):
    def bea(url):
        listed, before = [], ""
        while before is not None:
            found = get(url + f"api/bots/{ids['bea@bbb']}/matches?before={before}")
            listed, before = listed + found["matches"], found["next"]
        return get(url + f"api/bots/{ids['bea@bbb']}"), listed

    zsir("bot", "exclude", "cheat", "--dir=t")
    url = open_site("view", "t")
    bot, listed = bea(url)
    assert [match["rated"] for match in listed] == [True] * 40 + [False] * 30
    history = [(point["matches"], point["rating"]) for point in bot["history"]]
    assert history[-1] == (bot["matches"], bot["rating"]) == (40, pytest.approx(1588, abs=2))
    assert len(history) > 3
    assert all(rating > 1500 for _, rating in history), "it never trailed greedy"
    assert fetch(url + f"bots/{bot['id']}/{listed[39]['id']}/")[1].count("not counted") == 25
    pages = [fetch(url + listed[at]["page"])[1] for at in (0, -1)]
    assert ["not counted" in text for text in pages] == [False, True]

    def figures(ratings):
        return {r["name"]: (r["rating"], r["matches"]) for r in ratings}

    for records in zsir("export", "t").out, fetch(url + "api/records")[1]:
        Path("all.jsonl").write_text(records)
        rated = zsir("rate", "all.jsonl", "--json")
        assert "(a bot was excluded): 30 matches" in rated.err
        assert figures(rated.json["ratings"]) == figures(get(url + "api/standings")["ratings"])

    zsir("bot", "restore", "cheat", "--dir=t")
    bot, listed = bea(open_site("view", "t"))
    assert all(match["rated"] for match in listed)
    assert bot["history"][-1]["matches"] == 70
    assert bot["history"][2]["rating"] < 1500
