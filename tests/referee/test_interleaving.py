"""Batches for bots whose memory belongs to a match."""

import signal
from collections import Counter
from textwrap import indent
from time import sleep

import psutil
import pytest

from kit.bots import write, write_stdio_bot
from kit.commands import eventually, games
from zsir_arena.bots.load import Loader
from zsir_arena.bots.spec import read_spec
from zsir_arena.common.errors import BotError
from zsir_arena.launch.launched_seat import LaunchOptions
from zsir_arena.launch.seating import open_seating
from zsir_arena.records.replay import verify
from zsir_arena.referee.match import MatchSettings
from zsir_arena.referee.series import Enough, play_series

# Each move depends on every message that its match has had, so one that is lost, repeated or
# mixed up changes the games.
BOT = """
import os, time, zlib, zsir
from pathlib import Path

mark = Path({mark!r})

def once():
    return not mark.exists() and not mark.touch()

class Bot:
    def __init__(self):
        self.heard = 0
{init}

    def hear(self, *words):
        self.heard = zlib.crc32(repr(words).encode(), self.heard)

    def act(self, view):
        match = int(view.match_id)
{act}
        self.hear(view.move_number, view.hand, view.trick)
        return view.legal[self.heard % len(view.legal)]

    def deal_over(self, result):
        self.hear(result.award, result.game_points, result.tricks)

    def match_over(self, result):
        match = int(result.match_id)
{match_over}
        print("over", match, result.seat, self.heard, flush=True)

zsir.run(Bot, interleaved=True)
"""
LATE_IN_MATCH_7 = "if match == 7 and view.move_number > 28"
SOUND_GAMES = []  # played once, for all the cases that compare with them


@pytest.fixture
def write_bot(here):
    def write_bot(name="bot.py", act="pass", match_over="pass", init="pass"):
        hooks = {"act": act, "match_over": match_over, "init": init}
        code = {hook: indent(lines, " " * 8) for hook, lines in hooks.items()}
        return write(name, BOT.format(mark=str(here / "mark"), **code))

    return write_bot


def play(zsir, *arguments, matches=12):
    return zsir("match", f"--matches={matches}", "--seed=5", "--jobs=1", "--json", *arguments)


def endings_heard(run, name="bot"):
    return sorted(line for line in run.log(name).splitlines() if line.startswith("over"))


@pytest.mark.parametrize("format", [["--target=5"], ["--players=4", "--paired"]])
def test_it_plays_and_hears_the_same_as_one_turn_at_a_time(zsir, write_bot, transport, format):
    bots = write_bot(), "greedy", *format
    together, alone = play(zsir, *bots), play(zsir, *bots, "--no-batch")
    assert (together.json["batched"], alone.json["batched"]) == (True, False)
    assert games(together.records) == games(alone.records)
    assert endings_heard(together) == endings_heard(alone) != []


@pytest.mark.parametrize(
    ("trouble", "ending"),
    [
        (f"{LATE_IN_MATCH_7}: raise ValueError('no')", "crash"),
        (f"{LATE_IN_MATCH_7}: return zsir.Card(view.tricks[0].lead)", "illegal"),
        (f"{LATE_IN_MATCH_7}: os._exit(3)", "crash"),
        (f"{LATE_IN_MATCH_7}: time.sleep(60)", "timeout"),
        (f"{LATE_IN_MATCH_7} and once(): os._exit(3)", "played"),
        ("if match == 7 and view.deal_number == 2 and once(): time.sleep(60)", "played"),
    ],
)
def test_a_fault_forfeits_one_match_and_changes_no_other(zsir, write_bot, trouble, ending):
    options = "--target=5", "--move-time=0.5s", "--reserve=0.5s"
    other = write_bot("other.py")
    if not SOUND_GAMES:
        SOUND_GAMES.extend(games(play(zsir, write_bot("sound.py"), other, *options).records))
    run = play(zsir, write_bot(act=trouble), other, *options)
    assert run.endings == ["played"] * 7 + [ending] + ["played"] * 4
    assert ("failed a batch" in run.err) == ("exit" in trouble or "sleep" in trouble)
    unchanged = [game in SOUND_GAMES for game in games(run.records)]
    assert unchanged == [name == "played" for name in run.endings]
    assert len(endings_heard(run, "other")) == 12, "its opponent was never restarted"


def test_partners_are_both_reminded(zsir, write_bot):
    options = "greedy", "--players=4"
    sound = play(zsir, write_bot("sound.py"), *options)
    run = play(zsir, write_bot(act=f"{LATE_IN_MATCH_7} and once(): os._exit(3)"), *options)
    assert "failed a batch" in run.err
    assert games(run.records) == games(sound.records)


def test_time_between_matches_is_off_the_clock_only_with_no_other_open(zsir, write_bot):
    bot = write_bot(match_over="if match == 0: time.sleep(1)")
    run = play(zsir, bot, "greedy", "--move-time=0.5s", "--reserve=0s")
    assert "failed a batch" in run.err
    assert run.endings == ["played"] * 12


def test_a_bot_that_dies_between_its_turns_gets_no_second_start(zsir):
    bot = write_stdio_bot(
        "piped",
        "if table['matchId'] == '7' and table['moveNumber'] > 20: sys.last = True",
        top="""
plainly = send
def send(**message):
    message.get("hello", {}).update(interleaved=True)
    plainly(**message)
    if hasattr(sys, "last"):
        os._exit(3)
""",
    )
    assert Counter(play(zsir, bot, "greedy").endings) == {"played": 11, "crash": 1}


def test_it_hears_the_end_of_every_match_that_counts_when_a_test_stops(zsir, write_bot):
    run = play(zsir, write_bot(), "greedy", "--sprt", "0", "20", "--no-paired", matches=9000)
    assert run.json["sprt"]["verdict"] == "H0"
    assert len(endings_heard(run)) >= run.json["matches"]


async def test_a_kept_bot_remembers_nothing_of_matches_that_were_void(write_bot):
    def stop(result):
        raise Enough

    settings, first, again = MatchSettings(), [], []
    with Loader() as loader:
        bots = await loader.load([read_spec(str(write_bot())), read_spec("greedy")])
        async with open_seating(None) as seating:
            seats = seating.seat(bots)
            for report in first.append, stop, again.append:
                await play_series(seats, range(12), settings, report, print)
    assert games(result.record for result in again) == games(result.record for result in first)


def test_an_error_in_init_forfeits_nothing(zsir, write_bot):
    init = "Bot.made = getattr(Bot, 'made', 0) + 1\nassert Bot.made < 4 or not once()"
    run = play(zsir, write_bot(init=init), "greedy")
    assert "failed a batch" in run.err
    assert run.endings == ["played"] * 12


@pytest.mark.parametrize(
    ("trouble", "error", "ending"),
    [
        ({"match_over": "if match == 1 and mark.exists(): time.sleep(60)"}, "hung", "played"),
        ({"init": "assert not mark.exists()"}, "did not start", "crash"),
    ],
)
async def test_a_loser_cannot_have_its_open_matches_voided(write_bot, trouble, error, ending):
    bot = write_bot(act="if view.move_number > 20 and once(): os._exit(3)", **trouble)
    results = []
    with Loader() as loader:
        bots = await loader.load([read_spec(str(bot)), read_spec("greedy")])
        async with open_seating(None) as seating:
            seats = seating.seat(bots, LaunchOptions(may_hang=False))
            await seats[0].prepare()

            def take(result):
                results.append(result)
                seats[0]._launched.saved_seconds = 1 if result.record["id"] == "1" else 30

            with pytest.raises(BotError, match=error):
                await play_series(seats, range(12), MatchSettings(), take, print)
    assert [result.record["ending"] for result in results] == [ending] * 12
    assert all(verify(result.record) for result in results[:4])


def test_a_frozen_referee_fails_no_batch(start_zsir, write_bot, here):
    freeze = f"{LATE_IN_MATCH_7} and once(): os.kill(os.getppid(), 19)"  # SIGSTOP
    options = "--matches=12", "--jobs=1", "--move-time=1s", "--json"
    arena = start_zsir("match", write_bot(act=freeze), "greedy", *options)
    eventually((here / "mark").exists)
    sleep(1.5)
    eventually(lambda: psutil.Process(arena.process.pid).status() == psutil.STATUS_STOPPED)
    arena.process.send_signal(signal.SIGCONT)
    run = arena.finish()
    assert run.endings == ["played"] * 12
    assert "failed a batch" not in run.err


def test_check_accepts_a_memory_that_belongs_to_the_match(zsir, write_bot):
    assert "passed  the same answers when interleaved" in zsir("check", write_bot()).out
