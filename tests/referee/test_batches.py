from pathlib import Path

import pytest

from kit.bots import write_bot
from kit.commands import games
from zsir_arena.referee.order import Order
from zsir_arena.referee.table import LARGEST_BATCH, BatchSize


@pytest.mark.parametrize(
    ("trouble", "ending"),
    [
        ("raise ValueError('no')", "crash"),
        ("os._exit(3)", "crash"),
        ("time.sleep(60)", "timeout"),
        ("return zsir.Card(view.tricks[0].lead)", "illegal"),
    ],
)
def test_one_match_of_a_batch_forfeits_alone(zsir, transport, trouble, ending):
    write_bot("bot.py", f"if match == 50 and view.move_number > 28: {trouble}", stateless=True)
    run = zsir("match", "bot.py", "random", "--matches=60", "--jobs=1", "--reserve=0.5s", "--json")
    assert run.endings == ["played"] * 50 + [ending] + ["played"] * 9
    assert ("failed a batch" in run.err) == ("exit" in trouble or "sleep" in trouble)


@pytest.mark.parametrize("format", [["--players=2", "--target=5"], ["--players=4"]])
def test_jobs_and_batches_change_no_deal_and_no_move(zsir, format):
    act = "return view.rng.choice(view.legal)"
    write_bot("batched.py", act, stateless=True)
    write_bot("single.py", act)
    runs = [
        zsir("match", bot, "greedy", *format, "--matches=8", "--seed=5", jobs, "--json").records
        for bot, jobs in [("batched.py", "--jobs=1"), ("single.py", "--jobs=2")]
    ]
    assert games(runs[0]) == games(runs[1])
    assert [record["id"] for record in runs[0]] == list(map(str, range(8)))


def test_a_bot_that_does_not_say_it_is_stateless_gets_one_match_at_a_time(zsir):
    write_bot("bot.py", "print(match)")
    run = zsir("match", "bot.py", "random", "--matches=12", "--jobs=1", "--json")
    seen = list(map(int, run.log("bot").split()))
    assert seen == sorted(seen)
    assert set(seen) == set(range(12))


def test_no_batch_asks_one_turn_at_a_time(zsir):
    write_bot("bot.py", stateless=True)
    options = "match", "bot.py", "random", "--matches=40", "--jobs=1"
    assert "share of a batch" in zsir(*options).out
    run = zsir(*options, "--no-batch", "--json")
    assert not run.json["batched"]


def test_batches_grow_while_quick_and_shrink_when_slow():
    size = BatchSize(allowed=True, move_seconds=1)
    assert size.limit == 1
    for _ in range(20):
        size.answered(size.limit, 0.01)
    assert size.limit == LARGEST_BATCH
    size.answered(size.limit, 0.001)
    assert size.limit == 128
    size.answered(100, 0.5)
    assert size.limit == 20
    size.failed()
    size.answered(1, 0.001)
    assert size.limit == 1


def test_results_are_reported_in_match_order():
    reported = []
    order = Order(range(3), reported.append)
    assert order.take(5) == range(3)
    order.finish(2, "c")
    order.finish(1, "b")
    assert reported == []
    order.finish(0, "a")
    assert reported == ["a", "b", "c"]


@pytest.mark.slow
def test_several_referee_processes_play_the_same_matches_as_one(zsir):
    options = "greedy", "random", "--seed=5", "--json"
    alone = zsir("match", *options, "--matches=2500", "--jobs=1")
    together = zsir("match", *options, "--matches=2500", "--jobs=2")
    assert games(together.records) == games(alone.records)
    assert list(Path(together.json["logs"]).glob("table-2/greedy.log"))
    stopped = zsir("match", *options, "--sprt", "0", "1", "--no-paired", "--jobs=2")
    assert games(stopped.records) == games(alone.records)[: stopped.json["matches"]]
    assert stopped.json["sprt"]["verdict"] == "H1"
