"""The built-in champion."""

import json
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import trio

from kit.bots import write, write_bot
from kit.commands import find_bot, find_bots, games, meetings, stored
from kit.ladder import Served
from zsir import DECK, Call, Match, evaluate
from zsir.bots import champion, greedy
from zsir.dealer import Dealer
from zsir_arena import rate
from zsir_arena.bots.cache import BuildCache
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.common.errors import ArenaError
from zsir_arena.review.judge import open_judge
from zsir_arena.store.store import Store


def sparring(view):
    return champion.act(view, guesses=32)


@pytest.mark.parametrize(("players", "share"), [(2, 0.72), (4, 0.62)])
def test_it_beats_greedy(players, share):
    assert evaluate([sparring, greedy.act], matches=100, seed=1, players=players).win_share > share


def test_renaming_the_opponents_calls_changes_none_of_its_moves():
    calls = list(Call)

    def moves_against(steps):
        def renamed(call, direction):
            return call and calls[(calls.index(call) + direction * steps) % len(calls)]

        def liar(view):
            move = greedy.pick(view.hand, view.trick, view.seat, renamed(view.partner_call, -1))
            return move.with_call(renamed(greedy.advise(move, view.hand, view.trick), 1))

        def noted(view):
            moves.append(champion.act(view, guesses=8))
            return moves[-1]

        moves = []
        evaluate([noted, liar], matches=6, seed=1, players=4)
        return moves

    assert moves_against(0) == moves_against(1) == moves_against(2) == moves_against(3)


def test_with_fewer_guesses_it_is_a_version_of_its_own(zsir):
    run = zsir("match", "champion,guesses=0", "Champion,guesses=8", "--matches=2", "--json")
    assert run.json["names"] == ["champion,guesses=0", "champion,guesses=8"]
    record = run.records[0]
    assert record["params"] == [{"guesses": 0}, {"guesses": 8}]
    assert "1" not in record["values"], "its network alone gives no values"
    assert record["values"] != {}
    again = zsir("match", "--resume", run.json["records"], "--matches=4", "--json")
    assert again.records[3]["params"] == record["params"]
    review = zsir(
        "review", run.json["records"], "--bot=champion,guesses=8", "--matches=1", "--json"
    )
    assert review.json["bot"] == "champion,guesses=8"
    assert {row.name for row in rate(run.json["records"])} == set(run.json["names"])


@pytest.mark.parametrize("guesses", [-1, 2.5])
def test_its_guesses_are_a_whole_number_from_zero(guesses):
    with pytest.raises(ValueError, match="a whole number from 0"):
        evaluate([lambda view: champion.act(view, guesses), greedy.act], matches=1)


def test_a_tournament_keeps_its_versions_apart_and_plays_no_earlier_one(zsir):
    quick = "champion,guesses=0", "champion,guesses=1"
    zsir("tournament", *quick, "--dir=t", "--matches=2", "--trusted")
    assert meetings(records := stored("t")) == {" ".join(quick): 2}
    assert sorted(own["guesses"] for own in records[0]["params"]) == [0, 1]

    with closing(sqlite3.connect("t/arena.sqlite")) as database, database:
        database.execute("UPDATE versions SET hash = 'earlier' WHERE params LIKE '%0%'")
    zsir("tournament", quick[1], "--dir=t")
    with Store(Path("t")) as store:
        earlier, present = (own for own in store.bots.versions() if own.name == quick[0])
        assert len(store.bots.versions()) == 3
        assert len(list(store.matches.records())) == 4
    assert (earlier.current, present.current) == (False, True)
    assert earlier.values == present.values == {"guesses": 0}
    with ExitStack() as held, pytest.raises(ArenaError, match="another version of the built-in"):
        trio.run(BuildCache(VersionStore.at(Path("t"))).program, earlier, held)


def test_a_review_by_another_version_is_not_reused(zsir):
    zsir("match", "random", "greedy", "--matches=2", "--seed=1", "--out=m.jsonl")
    judges = "--judge=champion,guesses=2", "--judge=champion,guesses=3"
    one, other = (zsir("review", "m.jsonl", "--bot=random", j, "--json").json for j in judges)
    assert one["cost_per_deal"] != other["cost_per_deal"]
    assert len(list(Path(".zsir").glob("review-*"))) == 2


def test_its_moves_depend_on_the_seed_alone_and_it_needs_no_tools(zsir, monkeypatch):
    monkeypatch.setenv("PATH", "")
    options = "champion", "greedy", "--players=4", "--matches=2", "--seed=1", "--json"
    one, two = (zsir("match", *options, f"--jobs={jobs}") for jobs in (1, 2))
    assert games(one.records) == games(two.records)
    assert one.endings == ["played"] * 2
    assert one.records[0]["values"] == two.records[0]["values"] != {}


def test_a_folder_called_champion_keeps_its_name(here):
    Path("champion").mkdir()
    assert find_bot("champion").entrant.kind == "built-in"
    write_bot("champion/src/main.py")
    assert find_bot("champion").entrant.kind == "hosted"
    Path("champion").rename(write("bots/keep", "").with_name("champion"))
    names = [bot.entrant.name for bot in find_bots("champion", "bots/champion/src/..")]
    assert names == ["champion-built-in", "champion"]


@pytest.mark.slow
def test_a_stored_bot_keeps_its_name_beside_it_in_a_sandboxed_tournament(zsir):
    write_bot("bots/champion/bot.py")
    zsir("tournament", "bots/champion", "random", "--dir=t", "--matches=2")
    for _ in range(2):
        zsir("tournament", "champion", "--dir=t")
    assert meetings(records := stored("t")) == {
        "champion random": 2,
        "champion champion-built-in": 2,
        "champion-built-in random": 2,
    }
    assert {record["ending"] for record in records} == {"played"}


@pytest.mark.slow
def test_on_a_ladder_whose_records_can_be_reviewed(zsir, start_zsir, as_holder):
    ladder = Served(start_zsir, "--trusted", built_ins=["champion"], most_matches=1)
    token = ladder.account("anna")

    def as_anna(*arguments, status=0):
        return as_holder(token, *arguments, *ladder.access, status=status)

    bot = write_bot("mine/bot.py").parent
    assert "taken" in as_anna("submit", f"champion={bot}", status=1).err
    as_anna("submit", bot)
    ladder.await_matches("mine")
    records = write("own.jsonl", as_anna("bot", "records", "mine").out)
    assert json.loads(records.read_text().splitlines()[0])["values"] == {}, "not the champion's"
    assert zsir("review", records, "--matches=1", "--json").json["bot"] == "mine"


async def test_hidden_cards_change_no_hint():
    def turn(rest):
        dealer = Dealer(
            Match(),
            "0",
            [[*DECK[:1], rest[0], *DECK[1:2], rest[1], *DECK[2:3], rest[2], DECK[9], *rest[3:]]],
            [1, 2],
        )
        dealer.start_deal()
        return dealer.turn((1000, 0))

    hidden = [*DECK[3:9], *DECK[10:]]
    async with open_judge("champion", 1) as judge:
        one, other = [await judge.hint(turn(rest)) for rest in (hidden, hidden[::-1])]
    assert one == other
    assert one["7a"] == one["7l"] != one["9l"]
