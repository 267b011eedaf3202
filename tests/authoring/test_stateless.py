"""`zsir check` on the Python starter, once its author has changed it and asked for batches."""

import re
from pathlib import Path

import pytest

from zsir_arena.match import run as match_run

TRICK = "seen.update(trick.moves)"
ALL = "seen.update(view.hand, (move for _, move in view.plays))"
NEW = "if last.get('key') != {0}: seen.clear(); last['key'] = {0}"
LEAD = "min(cards, key=lambda card: (cost(card), -sum(c in seen for c in same_rank(card))))"
TOP = """
seen, last = set(), {}

def same_rank(card):
    return [other for other in zsir.DECK if other.rank is card.rank]
"""

MEMORIES = {
    "never reset": [TRICK],
    "never reset, from the whole history": [ALL],
    "reset for a new match": [NEW.format("view.match_id"), TRICK],
    "reset for a new deal number": [NEW.format("view.deal_number"), ALL],
    "reset in a first trick": ["if not view.tricks: seen.clear()", ALL],
}


STATELESS, INTERLEAVED = "Bot().act, stateless=True", "Bot, interleaved=True"


def change_starter(zsir, lines, lead=LEAD, top="", promise=STATELESS):
    zsir("new", "python", "mine")
    source = Path("mine/bot.py").read_text()
    for old, new in [
        ("\ndef pick(", f"{TOP}{top}\ndef pick("),
        ("    cards = [", "\n    ".join(["", *lines, "cards = ["])),
        ("min(cards, key=cost)", f"min(cards, key=cost) if trick.moves else {lead}"),
        ("Bot, interleaved=False", promise),
    ]:
        assert old in source
        source = source.replace(old, new)
    Path("mine/bot.py").write_text(source)


@pytest.mark.parametrize("memory", MEMORIES)
def test_a_set_of_the_cards_seen_is_caught(zsir, memory):
    change_starter(zsir, MEMORIES[memory])
    out = zsir("check", "mine", status=1).out
    assert re.findall("FAILED  (.*?):", out) == ["the same answers in a batch"]
    assert "Do not say stateless" in out


@pytest.mark.parametrize(
    "memory", ["never reset", "reset for a new match", "reset in a first trick"]
)
def test_a_global_memory_of_an_interleaved_bot_is_caught(zsir, memory):
    change_starter(zsir, MEMORIES[memory], promise=INTERLEAVED)
    out = zsir("check", "mine", status=1).out
    assert re.findall("FAILED  (.*?):", out) == ["the same answers when interleaved"]
    assert "nothing in a global" in out


def test_a_cache_and_a_set_made_anew_are_no_memory(zsir):
    # Ties go by a number that each process draws once, as the order of a set may.
    top = "import functools, os\nsame_rank = functools.cache(same_rank)\nsalt = os.urandom(8)\n"
    lead = LEAD.replace("))))", ")), hash((salt, card))))")
    change_starter(zsir, ["seen.clear()", ALL], lead, top)
    assert "passed  the same answers in a batch" in zsir("check", "mine").out


def test_match_suggests_the_promise_until_it_is_made(zsir, monkeypatch):
    monkeypatch.setattr(match_run, "_LONG_RUN_SECONDS", 0)
    monkeypatch.setattr(match_run, "_QUICK_MOVE_SECONDS", 60)
    zsir("new", "python", "starter")
    assert "If starter remembers nothing" in zsir("match", "starter", "greedy", "--matches=1").err
    change_starter(zsir, [])
    assert "remembers" not in zsir("match", "mine", "greedy", "--matches=1").err
