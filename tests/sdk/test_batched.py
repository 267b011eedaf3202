import pytest

import zsir
from kit.bots import write
from kit.commands import games
from zsir.bots import random

BOT = """
import zsir

@zsir.batched
def act(views):
    print(len(views), flush=True)
    moves = [view.rng.choice(view.legal) for view in views]
    assert not any(view.match_id == "50" and view.move_number > 28 for view in views)
    return moves

zsir.run(act, stateless=True)
"""


def test_it_gets_whole_batches_and_only_the_turn_at_fault_forfeits(zsir):
    write("bot.py", BOT)
    options = "random", "--matches=100", "--jobs=1", "--seed=1", "--json"
    run, plain = zsir("match", "bot.py", *options), zsir("match", "random", *options)
    assert max(int(line) for line in run.log("bot").splitlines() if line.isdecimal()) > 8
    assert run.endings == ["played"] * 50 + ["crash"] + ["played"] * 49
    same = [a == b for a, b in zip(games(run.records), games(plain.records), strict=True)]
    assert same == [number != 50 for number in range(100)]


def test_a_fault_in_batches_alone_is_told_and_forfeits_nothing(zsir):
    write("bot.py", BOT.replace("assert not any(", "assert len(views) == 1 or not list("))
    run = zsir("match", "bot.py", "random", "--matches=20", "--jobs=1", "--json")
    assert run.endings == ["played"] * 20
    assert "bot failed a batch" in run.err
    assert "AssertionError" in run.log("bot")


def test_it_is_a_bot_like_any_other():
    batched = zsir.batched(lambda views: (str(random.act(view)) for view in views))
    results = [
        zsir.evaluate([bot, random.act], matches=30, seed=1) for bot in (batched, random.act)
    ]
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("returned", "error"),
    [("8a", "a list of moves"), (None, "a list of moves"), ([], "0 moves for 1"), ([3], "legal")],
)
def test_a_wrong_return_is_named(returned, error):
    with pytest.raises((TypeError, ValueError), match=error):
        zsir.batched(lambda views: returned)(zsir.position("8a 9b 9h 7l"))
