import asyncio
import gc
import io
import logging
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import trio

import zsir_arena
from kit.bots import write_bot
from kit.commands import games, verified
from zsir_arena.common.errors import UsageError


def test_importing_it_loads_nothing_heavy():
    code = "import sys, zsir_arena; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in loaded if name.startswith(("zsir", "trio", "grpc"))] == ["zsir_arena"]


def test_it_gives_what_the_commands_print(zsir):
    threshold, handler = gc.get_threshold(), signal.getsignal(signal.SIGINT)
    result = zsir_arena.play_match(["greedy", "random"], matches=20, seed=1, jobs=1, adjust=True)
    assert (gc.get_threshold(), signal.getsignal(signal.SIGINT)) == (threshold, handler)
    printed = zsir("match", "greedy", "random", "--matches=20", "--seed=1", "--adjust", "--json")
    assert games(verified(result.records)) == games(printed.records)
    for key in printed.json.keys() - {"think_seconds", "seconds", "records", "logs"}:
        assert getattr(result, key) == printed.json[key]
    (best, _), (printed, _) = (
        zsir_arena.rate([result.records]),
        zsir("rate", result.records, "--json").json["ratings"],
    )
    assert (best.name, best.rating, list(best._fields)) == (
        "greedy",
        printed["rating"],
        list(printed),
    )


def test_turns_are_the_views_that_the_bots_saw(here):
    act = """
        with open(f"seen-{view.seat}", "a") as seen:
            print(view._message, file=seen)
        if first and view.seat == 1:
            time.sleep(0.1)
        return view.rng.choice(view.legal).with_call(zsir.Call.BEAT).with_note(f"at {view.seat}")
    """
    bots = [Path(write_bot("bot.py", act)), "bot.py"]
    result = zsir_arena.play_match(
        bots, matches=1, players=4, target=5, move_time="20ms", reserve="1m"
    )
    (match,) = zsir_arena.read_records(result.records)
    turns = list(match.turns())
    for seat in range(4):
        seen = "".join(f"{view._message}\n" for view, _ in turns if view.seat == seat)
        assert seen == Path(f"seen-{seat}").read_text()
    assert " ".join(move.notation for _, move in turns) == " ".join(d["moves"] for d in match.deals)
    assert all(move.note == f"at {view.seat}" for view, move in turns)
    assert (match.winner, match.owners) == (result.wins.index(1), None)


@pytest.mark.parametrize("run", [lambda cell: asyncio.run(cell()), trio.run])
def test_it_works_inside_a_running_event_loop(here, run):
    async def cell():
        return zsir_arena.play_match(["greedy", "random"], matches=2, jobs=1)

    assert run(cell).matches == 2


def test_an_interrupt_stops_it_and_reports_what_was_played(here):
    write_bot("bot.py", f"if match == 2: os.kill({os.getpid()}, signal.SIGINT); time.sleep(60)")
    reported = []
    with pytest.raises(KeyboardInterrupt):
        zsir_arena.play_match(["bot.py", "random"], jobs=1, reserve="1m", report=reported.append)
    assert [len(verified(run.records)) for run in reported] == [2]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"matches": 0}, "at least 1"),
        ({"move_time": 1}, "with a unit"),
        ({"players": 3}, "2 or 4"),
        ({"matches": 1e1}, "whole numbers"),
        ({"sprt": (0, 10, 0.1)}, "two numbers"),
    ],
)
def test_wrong_arguments(here, options, words):
    with pytest.raises(UsageError, match=words):
        zsir_arena.play_match(["greedy", "random"], **options)


def test_remarks_can_be_sent_elsewhere(here, capfd, monkeypatch):
    result = zsir_arena.play_match(["greedy", "random"], matches=1, out="cut.jsonl")
    with Path(result.records).open("a") as records:
        records.write('{"format": 1, "id"')
    capfd.readouterr()
    list(zsir_arena.read_records("cut.jsonl"))
    remark = capfd.readouterr().err
    assert "cut.jsonl" in remark

    kept = io.StringIO()
    monkeypatch.setattr(logging.getLogger("zsir_arena"), "handlers", [logging.StreamHandler(kept)])
    list(zsir_arena.read_records("cut.jsonl"))
    assert (kept.getvalue(), capfd.readouterr().err) == (remark, "")
