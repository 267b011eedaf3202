"""The Python starter makes and heeds calls as the rules mean them. The others play as it does."""

import runpy

import pytest

import zsir
from kit.commands import ROOT
from zsir import Call
from zsir_arena.copies.earlier_starters import STARTER_BEFORE_CALLS

act = runpy.run_path(str(ROOT / "example_bots/python/bot.py"))["Bot"]().act


@pytest.mark.parametrize(
    ("moves", "hand", "call"),
    [
        ("", "8a 8b Kh Ol", Call.GREASE),
        ("", "8a 9b Kh Ol", Call.NO_GREASE),
        ("9a", "9b 7h Kh Ol", Call.GREASE),
        ("9a", "9b 8h Kh Ol", Call.NO_GREASE),
        ("Ta", "8a 9b Kh Ol", Call.BEAT),
        ("Ua", "8a 9b Kh Ol", Call.NO_BEAT),
        ("Ua Ub", "8a 9b Kh Ol", None),
        ("Ua 8b 8h Ub", "8a 9b Kh", None),
    ],
)
def test_it_makes_calls(moves, hand, call):
    assert act(zsir.position(hand, moves, players=4)).call is call


@pytest.mark.parametrize(
    ("moves", "hand", "card"),
    [
        ("9a/grease Ub", "8a Tb Kh 7l", "Tb"),
        ("9a/grease 9b", "8a Tb Kh Ol", "8a"),
        ("9a/no-grease Ub", "8a Tb Kh 7l", "8a"),
        ("9a Ub Kb", "8a Tb Kh 7l", "8a"),
        ("9a Ub/beat Kb", "8a Tb Kh 7l", "7l"),
        ("9a Ub Kb", "8a 9b Kh 7l", "9b"),
        ("9a Ub/no-beat Kb", "8a 9b Kh 7l", "8a"),
        ("9a Ub/no-beat Ab", "8a 9b Kh 7l", "9b"),
    ],
)
def test_it_heeds_calls(moves, hand, card):
    assert act(zsir.position(hand, moves, players=4)) == card


def test_with_two_players_it_plays_as_it_did_before_it_knew_calls():
    earlier = runpy.run_path(str(STARTER_BEFORE_CALLS))["act"]

    def compared(view):
        move = act(view)
        assert (move, move.call, move.note) == (earlier(view), None, earlier(view).note)
        return move

    zsir.evaluate([compared, compared], matches=50, seed=1)
