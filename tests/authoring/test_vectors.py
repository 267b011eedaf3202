import hashlib
import json
import sys
from itertools import pairwise
from types import ModuleType

import pytest

from kit.commands import ROOT
from zsir import Move
from zsir.cards import cards
from zsir_arena.authoring.vectors import vectors


def tricks(deal):
    """Each as its steps."""
    ends = [0, *(at + 1 for at, step in enumerate(deal["steps"]) if step["taken"])]
    return [deal["steps"][start:end] for start, end in pairwise(ends)]


def runs_short(deal):
    sizes = (len(step["hands"][0]) for step in deal["steps"] if any(step["draws"]))
    return any(size < 4 for size in sizes)


def ties(deal, side):
    return deal["card_points"] == [40, 40] and deal["winner"] == side


SHOWS = {
    "four circuits": lambda d: any(len(t) == 4 * d["players"] for t in tricks(d)),
    "the stock runs short": runs_short,
    "a forced pass": lambda d: any(step["legal"] == ["pass"] for step in d["steps"]),
    "a pass by choice": lambda d: any(s["move"] == "pass" and s["legal"][1:] for s in d["steps"]),
    "a seven is led and captured": lambda d: any(
        t[0]["move"][0] == t[1]["move"][0] == "7" for t in tricks(d)
    ),
    "40 each, to side 0": lambda d: ties(d, 0),
    "40 each, to side 1": lambda d: ties(d, 1),
    "1 game point for 70": lambda d: max(d["card_points"]) == 70,
    "2 game points": lambda d: max(d["game_points"]) == 2,
    "3 game points": lambda d: max(d["game_points"]) == 3,
}
# For each rule, a piece of rules.py and a wrong version of it.
BUGS = [
    ("card.rank is led or card.rank is _SEVEN", "card.rank is led"),
    ("card.rank is led or card.rank is _SEVEN", "card.rank is _SEVEN"),
    ("seat != self.leader or not self._moves:", "seat % 2 != self.leader % 2 or not self._moves:"),
    ("not moves or rank is _SEVEN or rank is", "not moves or rank is"),
    ("rank is moves[0].rank\n", "rank is moves[-1].rank\n"),
    ("self.holder % 2 == seat % 2 or not hand", "self.holder == seat or not hand"),
    ("self.holder % 2 == seat % 2 or not hand", "self.holder % 2 == seat % 2"),
    ("self.holder % 2 == seat % 2 or not hand", "self.holder % 2 == seat % 2 or len(moves) > 5"),
    ("self.trick_points += move.points", "self.trick_points += move.points * (rank != 'T')"),
    ("self.leader = self.to_move = holder", "self.to_move = self.leader"),
    ("self._draw(holder)", "self._draw(trick.leader)"),
    ("self._draw(leader)", "self._draw(0)"),
    (
        "stock.pop(0))\n            seat = (seat + 1) % players",
        "stock.pop(0))\n            seat = (seat + (len(hand) == 4)) % players",
    ),
    ("self.tricks[-1].holder % 2 if", "self.tricks[-1].leader % 2 if"),
    ("self.tricks[-1].holder % 2 if", "0 if"),
    ("self.card_points[winner] < ALL_CARD_POINTS", "self.card_points[winner] < 70"),
    ("award = 3 if all(", "award = 3 if any("),
    ("for trick in self.tricks) else 2", "for trick in self.tricks) and False else 2"),
]


def passes(source, deals):
    rules = sys.modules.setdefault("planted", ModuleType("planted"))
    exec(source, rules.__dict__)
    for vector in deals:
        deal = rules.Deal(cards(vector["deck"]), vector["players"], vector["leader"])
        for step in vector["steps"]:
            if (deal.to_move, deal.legal) != (step["seat"], step["legal"]):
                return False
            try:
                deal.play(Move(step["move"]))
            except rules.IllegalMove:
                return False
            if (deal.hands, deal.card_points) != (step["hands"], step["card_points"]):
                return False
        if list(deal.game_points) != vector["game_points"]:
            return False
    return True


def test_they_are_fixed_and_each_shows_what_its_name_says(zsir):
    printed = zsir("vectors").out
    deals = list(map(json.loads, printed.splitlines()))
    assert [(d["name"], d["players"]) for d in deals] == [(n, p) for p in (2, 4) for n in SHOWS]
    assert [deal["name"] for deal in deals if not SHOWS[deal["name"]](deal)] == []
    assert hashlib.sha256(printed.encode()).hexdigest()[:12] == "f433482696e9"
    page = (ROOT / "docs/protocol.md").read_text()
    assert [key for key in (*deals[0], *deals[0]["steps"][0]) if f"`{key}`" not in page] == []


@pytest.mark.parametrize(("right", "wrong"), BUGS)
def test_a_bug_in_any_rule_fails_them(right, wrong):
    source, deals = (ROOT / "sdk/zsir/rules.py").read_text(), list(vectors())
    assert passes(source, deals)
    assert not passes(source.replace(right, wrong), deals)
