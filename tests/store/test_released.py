import csv
import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from kit.bots import write_bot
from kit.commands import ROOT, meetings, stored
from kit.ladder import Served
from kit.released import RELEASED, released_project, released_store
from kit.visitor import PASSWORD, words
from zsir_arena.store.store import Store

TOKEN = "zsir_728b6a736798b3fcbf6c2ed740987d3b4f38bdd3171f0efd639919f80261d5f7"  # the fixture's
ADDED_KEYS = {"activity", "provisional", "id", "in_final"}


def tables(file):
    with closing(sqlite3.connect(f"file:{file}?immutable=1", uri=True)) as database:
        database.row_factory = sqlite3.Row
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {n: list(map(dict, database.execute(f"SELECT * FROM {n}"))) for (n,) in names}


def assert_all_is_kept(before, after):
    tokens = [account.pop("token_hash") for account in before["accounts"]]
    assert [token["hash"] for token in after["tokens"]] == list(filter(None, tokens))
    for name in before.keys() - {"settings", "sqlite_sequence"}:
        for old, new in zip(before[name], after[name], strict=True):
            assert old.items() <= new.items()


@pytest.mark.parametrize("schema", [3, 4])
def test_a_ladder_opens_as_a_site_of_one_division(zsir, start_zsir, as_holder, schema):
    released = Path(shutil.copytree(ROOT / f"tests/fixtures/schema-{schema}/ladder", "l"))
    before, token = tables("l/arena.sqlite"), (released / "token").read_text().strip()
    listed = zsir("bot", "list", "--dir=l", "--json").json
    assert_all_is_kept(before, tables("l/arena.sqlite"))
    assert (listed["division"], listed["other_divisions"]) == ("main", [])
    versions = [{key: v[key] for key in v.keys() - ADDED_KEYS} for v in listed["versions"]]
    assert versions == json.loads((released / "versions.json").read_bytes())["versions"]
    assert re.search(r"anna .* valid .*\nBéla .* revoked", zsir("user", "list", "--dir=l").out)

    ladder = Served(start_zsir, "--trusted")
    ladder.await_matches("theirs")
    assert {record["clock"]["move_time_ms"] for record in stored("l")} == {2000}
    assert "mine is loaded" in as_holder(token, "bot", "logs", "mine", *ladder.access).out
    page = words(ladder.visitor().post("sign-in/token/", token=token, password=PASSWORD))
    assert ("sign in as anna" in page, "mine" in page, "theirs" in page) == (True, True, False)
    if before.get("uploads"):
        ladder.await_matches("late")


@pytest.mark.parametrize("kind", ["tournament", "ladder"])
def test_a_store_opens_whole(zsir, kind):
    with Store(Path(released_store(kind, "s"))) as store:
        assert store.kind == kind
    before = tables(RELEASED / f"{kind}.sqlite")
    assert_all_is_kept(before, tables("s/arena.sqlite"))
    exported = [json.loads(line) for line in zsir("export", "s").out.splitlines()]
    for record, row in zip(exported, before["matches"], strict=True):
        assert record.pop("rated", True) == ("cheat" not in record["seats"])
        assert record.pop("owners") == [name.partition(",")[0] for name in record["seats"]]
        assert record == json.loads(row["record"])

    versions = json.loads((RELEASED / f"{kind}-versions.json").read_bytes())["versions"]
    for version in versions:  # the first release took a connected version for a replaced one
        version |= {"status": "active"} if version["kind"] == "remote" else {}
    listed = zsir("bot", "list", "--dir=s", "--json").json["versions"]
    added = {"place", "differing", *ADDED_KEYS}
    assert [{key: v[key] for key in v.keys() - added} for v in listed] == versions
    rows = csv.DictReader(zsir("export", "s", "--standings").out.splitlines())
    rows = {row["version"]: row for row in rows}
    for old in csv.DictReader((RELEASED / f"{kind}-standings.csv").read_text("utf-8").splitlines()):
        if kind == "ladder":
            del old["rank"]  # the connected version now has one too
        assert old.items() <= rows[old["version"]].items()


def test_records_open_whole(zsir):
    assert "8 matches" in zsir("verify", RELEASED / "matches.jsonl").out
    rated = zsir("rate", RELEASED / "matches.jsonl", "--json").json["ratings"]
    before = json.loads((RELEASED / "matches-ratings.json").read_bytes())["ratings"]
    assert [row["rank"] for row in before] == [1, 2]
    assert rated == [row | {"rank": 1} for row in before], "they won four each"


def test_a_tournament_plays_on(zsir):
    run = zsir("tournament", "random", f"--dir={released_store('tournament', 't')}")
    assert "As before: --matches 4 --move-time 2000ms " in run.err
    assert "From now on" not in run.err
    assert {pair: n for pair, n in meetings(stored("t")).items() if "random" in pair} == {
        "Első random": 4,
        "best random": 4,
        "greedy random": 4,
    }
    assert stored("t")[-1]["clock"]["move_time_ms"] == 2000
    assert "From now on" not in zsir("tournament", "--dir=t", "--move-time=2s").err


def test_a_ladder_plays_on(zsir, start_zsir, monkeypatch):
    released_store("ladder", "l")
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], move_time="2s")
    ladder.await_matches("mine@476d01ac", more_than=4)
    monkeypatch.setenv("ZSIR_TOKEN", TOKEN)
    assert "mine is loaded" in zsir("bot", "logs", "mine", *ladder.access).out


def test_an_archived_store_opens_without_being_written(spawn, here):
    with closing(sqlite3.connect(f"{released_store('tournament', 'live')}/arena.sqlite")) as live:
        Path("t").mkdir()
        live.execute("VACUUM INTO 't/arena.sqlite'")  # as that release made a backup
    read_only = "bwrap", "--dev-bind", "/", "/", "--ro-bind", here / "t", here / "t"
    zsir = *read_only, sys.executable, "-m", "zsir_arena"
    assert "hush-1,Első" in spawn(*zsir, "export", "t", "--standings").finish().out
    assert "readonly" in spawn(*zsir, "bot", "retire", "best", "--dir=t").finish(1).message


def test_kept_versions_are_still_found_and_their_runs_go_on(zsir):
    released_project()
    write_bot("lone.py", top="print('edited')")
    before = json.loads(Path("m.jsonl").read_text().splitlines()[0])["versions"]
    run = zsir("match", "--resume=m.jsonl", "--matches=6", "--json")
    assert [record["versions"] for record in run.records] == [before] * 6
    run = zsir("match", "lone.py@previous", "folder@cabef2d9", "--matches=1", "--json")
    assert run.records[0]["versions"] == before[::-1]
    zsir("pack", "lone.py@previous", "--out=old.zip")
    assert (
        zsir("match", "old.zip", "random", "--matches=1", "--json").records[0]["versions"][0]
        in before
    )

    tuning = json.loads((saved := Path("tuning/tuning.json")).read_text())
    saved.write_text(json.dumps(tuning | {"leads": tuning["leads"][:-1], "tested": {}}))
    assert zsir("tune", "--resume=tuning", "--json").json["gain"]["matches"] == 40


def test_a_tournament_of_the_second_release_plays_on(zsir):
    released_project()
    run = zsir("tournament", "--dir=cup", "--matches=4")
    assert "--move-time 2s --gauntlet folder --no-batch --jobs 1 --trusted" in run.err
    assert meetings(stored("cup")) == {"folder greedy": 4, "folder random": 4}
