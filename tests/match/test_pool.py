"""`--against` lets two bots play a pool of opponents on the same deals."""

import json
from pathlib import Path

import pytest

from kit.bots import write_bot
from zsir_arena import ArenaError, play_match, rate, read_records
from zsir_arena.review.bots_matches import BotsMatches


def test_equal_bots_differ_by_exactly_nothing_and_the_run_goes_on(zsir):
    first = play_match(["random", "random"], against=["greedy", "random"], matches=5, jobs=1)
    assert first.matches == 8
    other = zsir("match", "--resume", first.records, "--against=greedy", status=2)
    assert "own --against" in other.message

    run = zsir("match", "--resume", first.records, "--matches=240", "--jobs=2", "--json")
    assert [opponent["name"] for opponent in run.json["against"]] == ["greedy", "random-opponent"]
    for result in run.json, *run.json["against"]:
        assert result["win_shares"][0] == result["win_shares"][1]
        assert result["difference"] == result["adjusted"]["difference"] == 0
        assert -0.07 < result["difference_interval"][0] < 0
    assert run.json["pairs"]["same_moves"] == 120
    assert "trade_off" not in run.json
    one_round = [[bot, rival] for rival in ("greedy", "random-opponent") for bot in first.names]
    assert [record["seats"] for record in run.records] == one_round * 60
    assert [record["deals"][0]["leader"] for record in run.records] == ([0] * 4 + [1] * 4) * 30
    assert len({record["deals"][0]["deck"] for record in run.records}) == 120


def test_a_test_ends_with_a_round_and_its_records_can_be_read(zsir):
    pool = "--against=greedy", "--against=random"
    run = zsir("match", "greedy", "random", *pool, "--sprt", 0, 100, "--seed=1", "--out=m.jsonl")
    assert "H1 is accepted: greedy is more than +0 Elo ahead of random against the pool" in run.out
    matches = list(read_records("m.jsonl"))
    assert len(matches) % 4 == 0
    assert all(match.steps() for match in matches)
    assert [row.name for row in rate("m.jsonl")] == ["greedy", "random"]
    assert len(BotsMatches(Path("m.jsonl"), "greedy", None, None)) == len(matches) / 2


def test_ratings_allow_for_the_deals_that_the_two_bots_shared(here):
    write_bot("one.py", stateless=True)
    write_bot("twin.py", top="# another version", stateless=True)
    run = play_match(["one.py", "twin.py"], against="greedy", matches=40, seed=1, jobs=1)
    unpaired = (match.record | {"paired": False} for match in read_records(run.records))
    Path("unpaired.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in unpaired))
    widths = [
        max(row.interval[1] - row.interval[0] for row in rate(file))
        for file in (run.records, "unpaired.jsonl")
    ]
    assert widths[0] > widths[1]


def test_a_review_asks_which_of_two_compared_versions_is_meant(zsir):
    write_bot("mine.py", stateless=True)
    play_match(["mine.py", "random"], matches=1)
    write_bot("mine.py", top="# another version", stateless=True)
    run = play_match(["mine.py", "mine.py@previous"], against="random", matches=2, jobs=1)
    assert "say which --bot to review: mine, mine@" in zsir("review", run.records, status=2).message


def test_a_bot_that_was_also_an_opponent_is_rated_under_its_own_name(here):
    run = play_match(["greedy", "random"], against="random", matches=8, jobs=1)
    assert {row.name for row in rate(run.records)} == {"greedy", "random"}


@pytest.mark.parametrize(
    ("bots", "options", "why"),
    [
        (["greedy"] * 3, {}, "an --against of its own"),
        (["greedy"] * 4, {}, "2 bots, not 4"),
        (["greedy", "remote"], {}, "no bot can be remote"),
        (["greedy"] * 2, {"against": "remote"}, "not remote"),
        (["greedy"] * 2, {"against": ["random"] * 2}, "given twice"),
        (["greedy"] * 2, {"against": "random,sampler"}, "an --against of its own"),
        (["greedy"] * 2, {"against": ".,greedy"}, "an --against of its own"),
        (["greedy"] * 2, {"against": print}, "zsir.evaluate"),
        (["greedy"] * 2, {"paired": False}, "--no-paired"),
    ],
)
def test_what_does_not_fit_a_pool_is_refused(here, bots, options, why):
    with pytest.raises(ArenaError, match=why):
        play_match(bots, **{"against": "random"} | options)


@pytest.mark.slow
def test_a_forfeit_by_an_opponent_or_the_partner_favours_neither_bot(zsir):
    write_bot("rival.py", "assert match % 8", stateless=True)
    write_bot("mate.py", "assert (match, view.seat) != (3, 2)", stateless=True)
    pool = "--against=rival.py", "--against=random", "--partner=mate.py"
    run = zsir("match", "greedy", "greedy", *pool, "--matches=32", "--jobs=1", "--json")
    assert "zsir debug rival.py" in run.err
    assert (run.json["difference"], run.json["partner_forfeits"]) == (0, [0, 1])
    counts = [(its["forfeits"], its["void_pairs"], its["pairs"]) for its in run.json["against"]]
    assert counts == [(4, 4, 4), (0, 1, 4)]


@pytest.mark.slow
def test_an_opponent_that_cannot_play_one_of_the_bots_stops_the_run(zsir):
    write_bot("rival.py", "assert match % 2", stateless=True)
    pool = "--against=random", "--against=rival.py"
    run = zsir("match", "greedy", "greedy", *pool, "--sprt", 0, 10, "--jobs=1", status=1)
    assert "the opponent rival forfeited 10 matches in a row" in run.err
    assert "There is no result" in run.out


@pytest.mark.slow
def test_with_no_whole_round_there_are_no_shares(zsir):
    write_bot("rival.py", "assert False", stateless=True)
    pool = "--against=random", "--against=rival.py"
    run = zsir("match", "greedy", "greedy", *pool, "--matches=4", "--jobs=1", "--json")
    assert "win_shares" not in run.json
    assert [opponent["win_shares"] for opponent in run.json["against"]] == [None, None]
