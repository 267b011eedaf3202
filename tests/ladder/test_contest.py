"""A division's calendar and its final, from the invitations to the marks."""

import csv
import json
import os
import re
import signal
import time
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from kit.bots import write, write_stdio_bot, write_zip
from kit.commands import eventually
from kit.ladder import Served
from kit.visitor import STARTER, words
from zsir_arena.common.errors import ArenaError
from zsir_arena.ladder.config import load_config
from zsir_arena.store.store import Store

FAR, PAST = "2101-01-01T00:00+01:00", "2001-01-01T00:00+01:00"
# Every final ends with a search for copies, in which the champion thinks for as long as it may.
CLOSING = {"closes": FAR, "move_time": "10ms", "reserve": "60s"}
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
""" + "".join(
    f"Participant {n},Student {letter},{letter}@example.org,No submission,,10.00,Yes,-,-,\n"
    for n, letter in enumerate("abcdef", 101)
)
# These are far apart in strength, so that a final of them is short.
GREEDY = b"import zsir\nfrom zsir.bots.greedy import act\nzsir.run(act)\n"
SHARED = GREEDY + b"".join(b"def helper_%d(hand): return hand[%d:]\n" % (n, n) for n in range(40))
CARELESS = b"import zsir\nzsir.run(lambda view: view.rng.choice(view.legal))\n"
GIVING_UP = b"""import zsir
def act(view):
    return max(view.legal, key=lambda move: (
        move is zsir.PASS or not view.trick.is_captured_by(move), getattr(move, "points", 99)
    ))
zsir.run(act)
"""


@pytest.fixture(autouse=True)
def short_searches(here, monkeypatch):
    """The searches for copies compare hardly more turns than the fewest that count."""
    patch = """
        import sys
        if sys.orig_argv[-1].startswith("zsir_arena.workers."):
            import zsir_arena.copies.turns
            zsir_arena.copies.turns.TURNS = 160
    """
    write("patch/sitecustomize.py", patch)
    monkeypatch.setenv("PYTHONPATH", str(here / "patch"), prepend=os.pathsep)


def now(plus=0.0):
    return datetime.fromtimestamp(time.time() + plus, UTC).isoformat()


def lines_of(file):
    return Path(file).read_text("utf-8-sig").splitlines()


def season(ladder, division):
    return json.loads(ladder.get(f"api/standings?division={division}"))["season"]


def kill(ladder):
    ladder.process.process.kill()
    ladder.process.finish(-signal.SIGKILL)


def close_now(ladder):
    """A deadline that the clock decided would depend on the machine's speed."""
    kill(ladder)
    settings = Path("l/ladder.toml")
    settings.write_text(settings.read_text().replace(FAR, now()))
    ladder.start()


@pytest.mark.slow
def test_a_whole_contest(zsir, start_zsir, here):
    rules = CLOSING | {"final_places": 2, "final_margin": 40, "final_built_in_matches": 120}
    ladder = Served(  # the organiser's first command
        start_zsir, "--trusted", built_ins=["greedy"], most_matches=8, divisions={"autumn": rules}
    )
    write("worksheet.csv", WORKSHEET)
    zsir("user", "import", "worksheet.csv", "--dir=l", "--out=links.csv")  # the second
    links = [row["link"] for row in csv.DictReader(lines_of("links.csv"))]
    a, b, c, d, e = (ladder.person(f"user-{n}", link) for n, link in enumerate(links[:5]))
    b.post(a.team_link())

    strong = a.enter("strong", GREEDY, "autumn")
    a.enter("not-chosen", CARELESS, "autumn")
    assert "strong will play in the final" in words(b.post(f"me/bots/{strong}/choose"))
    d.enter("weak", GIVING_UP, "autumn")
    e.enter("broken", b"import nothing", "autumn")
    build = f"until [ -e {here}/go ]; do sleep 0.1; done"
    late = write_zip("late.zip", {"bot.py": CARELESS, "bot.toml": f'run="bot.py"\nbuild="{build}"'})
    c.upload("slow-build", Path(late).read_bytes(), "autumn", "late.zip")
    assert re.search(r'datetime="2100-12-31T23:00:00\+00:00"', a.get("me/").text)

    close_now(ladder)
    assert "is too late: autumn closed" in words(d.upload("weak", GREEDY, "autumn"))
    d.post("me/challenge/autumn", bot="weak", rival="greedy", matches=2)
    eventually(lambda: "finished, 2 matches" in words(d.get("me/")))
    e.post(a.team_link())  # too late to share their mark
    assert season(ladder, "autumn")["phase"] == "closed", "the final waits for the last build"
    write("go", "")

    ladder.process.expect("final started")
    with Store(Path("l"), division="autumn.final") as store:
        eventually(store.matches.count)
    kill(ladder)
    assert zsir("final", "l", "--json").json["phase"] == "final"
    ladder.start()
    eventually(lambda: season(ladder, "autumn")["phase"] == "final ended", 180)
    assert season(ladder, "autumn")["final_matches"] > 3 * 120
    with Store(Path("l"), division="autumn.final") as store:
        version, match = store.bots.named("strong").id, store.matches.last()
        ids = [json.loads(record)["id"] for record in store.matches.records()]
    assert len(ids) == len(set(ids))
    hidden = "divisions/autumn.final/", f"bots/{version}/", f"api/matches/{match}"
    for path in *hidden, f"me/bots/{version}/", f"me/matches/{match}/":
        assert a.get(path).status_code == 404, path
    eventually(lambda: "yet to publish" in words(a.get("")))

    assert "is published" in zsir("final", "l", "--publish", "--reviewed").out  # the third
    assert a.get("divisions/autumn.final/").status_code == 200
    zsir("final", "l", "--publish", "--undo")
    assert [a.get(path).status_code for path in hidden] == [404, 404, 404]
    zsir("final", "l", "--publish", "--reviewed")
    result = json.loads(ladder.get("api/standings?division=autumn.final"))
    ranks = [(bot["name"], bot["rank"]) for bot in result["ratings"]]
    assert ranks == [("strong", 1), ("slow-build", 2), ("weak", 3), ("greedy", None)]
    assert result["final"]["settled"]
    assert "me/matches/" in a.get(f"me/bots/{version}/").text

    marking = "--marks=worksheet.csv", "--scale=entrant_rank=3..1", "--out=marks.csv"
    told = zsir("export", "l", *marking, "--feedback=feedback.zip", "--deals=1").err  # the fourth
    marks = [row["Grade"] for row in csv.DictReader(lines_of("marks.csv"))]
    assert marks == ["10.00", "10.00", "5.00", "0.00", "", ""]
    assert re.search(r"Student e.*named 'nothing'.*\n.*Student f", told), told
    assert len(zipfile.ZipFile("feedback.zip").namelist()) == 4
    grades = csv.DictReader(zsir("export", "l", "--standings").out.splitlines())
    assert {row["complete"] for row in grades if row["id"] in ("101", "103")} == {"yes"}

    ladder.process.stop()
    with Path("l/ladder.toml").open("a") as settings:
        settings.write("\n[divisions.spring]\n")
    ladder.start()  # the fifth
    before = ladder.ratings("autumn")
    d.enter("weak", STARTER, "spring")
    ladder.await_matches("weak")
    assert a.get("").url.path == "/divisions/spring/"
    assert ladder.ratings("autumn") == before
    assert json.loads(ladder.get("api/standings?division=autumn.final"))["final"] == result["final"]


@pytest.mark.slow
def test_an_exclusion_or_an_extension_replays_what_it_must(zsir, start_zsir):
    rules = CLOSING | {"final_places": 1, "final_margin": 40}
    ladder = Served(start_zsir, "--trusted", built_ins=[], most_matches=4, **rules)
    organiser = ladder.person("chief", organiser=True)
    anna, bela, csilla = map(ladder.person, ["anna", "bela", "csilla"])
    anna.enter("spare", GREEDY + b"# spare")
    anna.enter("cheat", SHARED)
    bela.enter("copy", SHARED)
    bela.enter("middle", CARELESS)
    csilla.enter("last", GIVING_UP)
    assert "has not begun" in zsir("final", "l", status=1).message
    close_now(ladder)

    def result():
        eventually(lambda: season(ladder, "main")["phase"] == "final ended")
        ended = zsir("final", "l", "--json").json
        assert ended["phase"] == "final ended"
        return [bot["name"] for bot in ended["ratings"]]

    assert result() == ["cheat", "middle", "last"]
    page = "organiser/divisions/main/"
    assert "5 bots were compared" in words(organiser.get(page))
    assert "cheat and copy" in words(organiser.get(page))
    assert "cheat and copy" in zsir("final", "l", "--publish", status=1).message

    zsir("bot", "exclude", "cheat", "--dir=l")
    assert result() == ["middle", "last"]
    assert "anna is out" in words(organiser.post(f"{page}extend", name="anna", until=FAR))
    assert "is not published" in zsir("view", "l", "--division=main.final", "--static=www").err
    listed = zsir("bot", "list", "--dir=l", "--json").json["versions"]
    assert {bot["name"] for bot in listed if bot["in_final"]} == {"middle", "last"}
    organiser.post(f"{page}extend", name="csilla", until=FAR)
    assert "is too late" in words(bela.upload("middle", STARTER))
    csilla.enter("last", STARTER)
    assert "has not begun" in zsir("final", "l", "--publish", status=1).message
    zsir("user", "extend", "csilla", "--undo", "--dir=l")
    assert result()[0].startswith("last")

    assert "is published" in words(organiser.post(f"{page}publish", reviewed="on"))
    assert "place in main.final stands" in zsir("user", "ban", "csilla", "--dir=l").out
    assert "place in main.final stands" in zsir("bot", "exclude", "middle", "--dir=l").out
    voiding = zsir("bot", "void", "last", "--dir=l", "--division=main.final", status=1)
    assert "is published" in voiding.message
    assert zsir("final", "l", "--json").json["final"]["places"][0]["name"].startswith("last")
    ladder.process.stop()
    write("l/ladder.toml", f'closes = "{FAR}"')
    assert "add a new division" in zsir("serve", "l", "--web=0", status=1).message


@pytest.mark.slow
def test_a_budget_counts_playing_time_and_leaves_the_matches_for_marks(zsir, start_zsir):
    rules = CLOSING | {"final_margin": 1, "final_budget": "1s", "final_built_in_matches": 120}
    ladder = Served(start_zsir, "--trusted", built_ins=["greedy"], most_matches=4, **rules)
    for name in "anna", "bela":
        ladder.person(name).enter(name, CARELESS)
    close_now(ladder)
    eventually(lambda: season(ladder, "main")["phase"] == "final ended")
    with Store(Path("l"), division="main.final") as store:
        assert store.divisions.state_of(store.division).seconds_played >= 1
        against_greedy = [r for r in store.matches.records() if '"greedy"' in r]
    assert len(against_greedy) == 240
    assert "raise final_budget" in zsir("final", "l", "--publish", status=1).message


@pytest.mark.slow
def test_a_division_opens_and_closes_by_the_clock(zsir, start_zsir, as_holder):
    divisions = {"next": {"opens": FAR}, "past": CLOSING | {"closes": PAST}, "now": {"opens": PAST}}
    ladder = Served(start_zsir, "--trusted", built_ins=[], divisions=divisions)
    token, bot = ladder.account("anna"), write_stdio_bot("mine")

    def refusal(division):
        return as_holder(token, "submit", bot, *ladder.access, "--division", division, status=1).err

    assert "opens at 2100-12-31T23:00:00+00:00" in refusal("next")
    assert "closed for its account at 2000-12-31T23:00:00+00:00" in refusal("past")
    assert "too late" in ladder.dial(token, division="past").ending()[1]
    assert "plays in now" in as_holder(token, "submit", bot, *ladder.access).out
    assert "no final" in as_holder(token, "bot", "choose", bot, *ladder.access, status=1).err

    extend = "user", "extend", "anna", "--dir=l", "--division=past"
    assert "an extension ends after" in zsir(*extend, f"--until={now(-60)}", status=1).message
    zsir(*extend, f"--until={FAR}")
    as_holder(token, "submit", bot, *ladder.access, "--division=past")
    assert season(ladder, "past")["phase"] == "closed"
    zsir(*extend, f"--until={now(2)}")
    eventually(lambda: season(ladder, "past")["phase"] == "final ended")
    assert "too late" in refusal("past")
    ended = zsir("final", "l", "--json").json
    assert (ended["phase"], ended["final"]["places"][0]["name"]) == ("final ended", "mine")
    hidden = as_holder(token, "bot", "list", *ladder.access, "--division=past.final", status=1)
    assert "there is no division" in hidden.err


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("closes = 2027-01-15T23:59:00", "with its zone"),
        ("closes = 2027-01-15", "with its zone"),
        ('closes = "15 January"', "with its zone"),
        (f'opens = "{FAR}"\n[divisions.a]\ncloses = "{PAST}"', "a closes before it opens"),
        ("final_budget = 8", "a time with a unit"),
    ],
)
def test_calendars_that_are_refused(here, settings, said):
    write("ladder.toml", settings)
    with pytest.raises(ArenaError, match=said):
        load_config(here)


@pytest.mark.parametrize("time", ["2027-01-15T23:59:00+01:00", '"2027-01-15 22:59z"'])
def test_a_time_is_read_with_or_without_quotes(here, time):
    write("ladder.toml", f"closes = {time}")
    assert datetime.fromisoformat(load_config(here).closes).timestamp() == 1_800_053_940
