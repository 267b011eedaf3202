"""Tournaments and finals in which a bot's partner is a stranger."""

import csv
from collections import Counter
from pathlib import Path

import pytest

from kit.bots import write_bot
from kit.commands import stored
from zsir_arena.store.admin import BotAdmin
from zsir_arena.store.store import Store

FIELD = "greedy", "twin=greedy", "random", "other=random"


def by_name(rows):
    return {row["name"]: row for row in rows}


def test_a_forfeit_is_charged_to_its_seat_and_a_run_goes_on(zsir):
    write_bot("shaky.py", "assert match % 5", stateless=True)
    options = "--dir=t", "--json"
    first = zsir("tournament", *FIELD, "shaky.py", "--mixed", "--matches=48", "--trusted", *options)
    rows, records = by_name(first.json["ratings"]), stored("t")
    assert {row["matches"] for row in rows.values()} == {48}
    forfeits = sum(record["ending"] != "played" for record in records)
    assert {n: row["forfeits"] for n, row in rows.items() if row["forfeits"]} == {"shaky": forfeits}
    beside = Counter(
        r["seats"][(r["seats"].index("shaky") + 2) % 4] for r in records if "shaky" in r["seats"]
    )
    assert beside == dict.fromkeys(["greedy", "twin", "random", "other"], 12)

    rows = by_name(zsir("tournament", "--matches=96", *options).json["ratings"])
    assert stored("t")[: len(records)] == records
    assert all(96 <= row["matches"] <= 120 for row in rows.values())
    Path("all.jsonl").write_text(zsir("export", "t").out)
    for name, row in by_name(zsir("rate", "all.jsonl", "--json").json["ratings"]).items():
        assert row.items() <= rows[name].items()
    grades = csv.DictReader(zsir("export", "t", "--standings").out.splitlines())
    assert {row["complete"] for row in grades} == {"yes"}

    zsir("bot", "void", "shaky", "--dir=t")
    zsir("bot", "void", "shaky", "--dir=t", "--undo")
    assert by_name(zsir("tournament", *options).json["ratings"]) == rows
    zsir("bot", "exclude", "shaky", "--dir=t")
    for record in stored("t"):
        assert record.get("rated", True) == ("shaky" not in record["owners"])
    assert "mixed sides" in zsir("tournament", "--dir=t", "--forget=mixed", status=1).err


def test_a_stranger_gets_nothing_private_of_its_partner(zsir):
    write_bot("noting.py", "return view.legal[0].with_note(zsir.params['word'])", stateless=True)
    bots = [f"{name}=noting.py,word=hush-{name}" for name in "abcd"]
    zsir("tournament", *bots, "--mixed", "--matches=12", "--trusted", "--dir=t")
    with Store(Path("t")) as store:
        store.accounts.add("anna")
        store.database.run("UPDATE bots SET owner = 'anna' WHERE name = 'a'")
        own = "".join(BotAdmin(store, "anna").records("a"))
    assert [name for name in "abcd" if f"hush-{name}" in own] == ["a"]
    assert '"notes":{"' in own


@pytest.mark.slow
def test_a_final_gives_both_bots_of_a_duel_the_same_partners(zsir):
    options = "--mixed", "--top=1", "--margin=200", "--dir=t", "--json"
    final = zsir("tournament", "greedy", "random", "a=random", "b=random", *options).json["final"]
    assert (final["settled"], final["places"][0]["name"]) == (True, "greedy")
    lineups = Counter(tuple(record["seats"]) for record in stored("t"))
    assert all(
        lineups[b, a, c, d] == lineups[a, b, d, c] == n for (a, b, c, d), n in lineups.items()
    )
    duel = [record for record in stored("t") if set(record["seats"][:2]) == {"greedy", "a"}]
    won = sum(record["seats"][record["winner"]] == "a" for record in duel)
    grades = by_name(csv.DictReader(zsir("export", "t", "--standings").out.splitlines()))
    assert float(grades["a"]["vs_greedy"]) == pytest.approx(won / len(duel), abs=0.001)

    zsir("bot", "exclude", "a", "--dir=t")
    run = zsir("tournament", "--dir=t", "--json")
    assert ("need four bots" in run.err, run.json["final"]["settled"]) == (True, False)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([*FIELD, "--players=2"], "needs --players 4"),
        ([*FIELD, "--gauntlet=greedy"], "does not go with --mixed"),
        (FIELD[:3], "at least four bots"),
    ],
)
def test_what_does_not_go_with_mixed(zsir, options, said):
    assert said in zsir("tournament", "--mixed", "--dir=t", *options, status=2).message
