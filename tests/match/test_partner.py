"""`--partner` seats one bot beside each side of a match, and a review tells their seats apart."""

import re
import shlex
from pathlib import Path

import pytest

from kit.bots import write_bot
from zsir_arena import ArenaError, play_match
from zsir_arena.review.bots_matches import BotsMatches
from zsir_arena.review.report import Costs


def test_equal_bots_exchange_their_cards_exactly_and_the_run_goes_on(zsir):
    first = play_match(["greedy", "greedy"], partner="random", matches=6, jobs=1)
    assert (first.names, first.partner) == (["greedy", "greedy-2"], "random")
    other = zsir("match", "--resume", first.records, "--partner=greedy", status=2)
    assert "own --partner" in other.message

    run = zsir("match", "--resume", first.records, "--matches=12", "--jobs=1", "--json")
    assert run.json["pairs"]["same_moves"] == 6
    assert list(run.json["think_seconds"]) == ["greedy", "greedy-2", "random"]
    pair = [["greedy", "greedy-2", "random", "random"], ["random", "greedy-2", "greedy", "random"]]
    assert [record["seats"] for record in run.records] == pair * 6


@pytest.mark.parametrize(
    ("bots", "options", "why"),
    [
        (["greedy"] * 4, {}, "give 2 and not 4"),
        (["greedy"] * 2, {"players": 2}, "no --players 2"),
        (["greedy", "remote"], {"paired": True}, "remote bot"),
    ],
)
def test_what_does_not_fit_a_partner_is_refused(here, bots, options, why):
    with pytest.raises(ArenaError, match=why):
        play_match(bots, partner="random", **options)


@pytest.mark.slow
def test_a_partners_forfeit_is_its_own_even_with_the_same_files(zsir):
    write_bot("bot.py", "assert (match, view.seat) != (1, 0)", stateless=True)
    run = zsir("match", "bot.py", "greedy", "--partner=bot.py", "--matches=4", "--jobs=1", "--json")
    assert (run.json["forfeits"], run.json["partner_forfeits"]) == ([0, 0], [1, 0])
    assert "bot-partner (seat 0) forfeited match 1" in run.err
    debug = shlex.split(re.search(r"zsir (debug .*)", run.err)[1])
    assert "seat 0 (bot-partner)" in zsir(*debug).out

    for name, seats, forfeits in [
        ("bot", [[0], [2]], 0),
        ("./bot.py", [[0], [2]], 0),
        ("bot-partner", [[2, 3], [0, 3]], 1),
    ]:
        matches, costs = list(BotsMatches(Path(run.json["records"]), name, None, None)), Costs()
        assert [own for _, own in matches] == seats * 2
        for match, own in matches:
            costs.add(match, own, [])
        assert costs.review(name, "").forfeits == forfeits
