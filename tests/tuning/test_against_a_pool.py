"""A tuning weighs its opponents equally, and no setting gains by an opponent's forfeits."""

import json

import pytest

from kit.bots import write_bot
from zsir_arena.common.errors import BotError, UsageError
from zsir_arena.common.identity import Entrant
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.referee.blame import FailedSeat
from zsir_arena.referee.match import Result
from zsir_arena.scheduling.options import TuningOptions
from zsir_arena.tuning.state import STATE, read_tuning
from zsir_arena.tuning.summary import summarise
from zsir_arena.tuning.tune import plan_tuning
from zsir_arena.tuning.tuner import Tuner
from zsir_arena.workers.jobs import Played

FORFEIT = "the opponent forfeits"
OPPONENTS = "greedy", "random"


class ScriptedTables:
    """`rule` gives the winner or `FORFEIT`, from the parameters, the opponent and the match."""

    size = 1

    def __init__(self, rule):
        self._rule = rule

    async def run(self, job, report):
        bot, opponent = job.bots
        outcomes = [self._rule(bot.values, opponent.hash, number) for number in job.numbers]
        for outcome in outcomes:
            fault = {"seat": 1, "reason": "it crashed"} if outcome == FORFEIT else None
            report(Result({"fault": fault}, []))
        return Played([0 if outcome == FORFEIT else outcome for outcome in outcomes])


def planned(against=OPPONENTS):
    write_bot("bot.py")
    return plan_tuning("bot.py", ["x=0..9"], against, TuningOptions(matches=400), False)


def tuned(tables, folder):
    opponents = [Entrant(name, name) for name in OPPONENTS]
    run_to_end(Tuner(planned(), folder, tables, Entrant("bot"), opponents).run)
    return summarise(read_tuning(folder), folder, [])


def test_a_gain_against_one_and_a_loss_against_the_other_cancel_and_are_named(here):
    result = tuned(
        ScriptedTables(lambda own, rival, _: int(bool(own) == (rival == "random"))), here
    )
    assert [opponent["win_shares"] for opponent in result.opponents] == [[1, 0], [0, 1]]
    assert (result.gain.elo, result.against) == (0, "greedy, random")
    assert result.trade_off == {"gains": ["greedy"], "losses": ["random"]}


def test_an_opponents_forfeits_are_no_gain(here):
    def rule(own, rival, number):
        return FORFEIT if own and rival == "random" and number % 4 == 0 else number % 2 ^ 1

    result = tuned(ScriptedTables(rule), here)
    assert (result.gain.elo, result.mattered, result.failures) == (0, False, [])
    counts = [(its["forfeits"], its["void_pairs"], its["pairs"]) for its in result.opponents]
    assert counts == [(0, 0, 6), (4, 4, 6)]


class WithAnOpponentThatDoesNotStart:
    size = 1

    async def run(self, job, report):
        return Played(failed=FailedSeat(1, BotError("it", "did not start")))


@pytest.mark.parametrize(
    "tables", [ScriptedTables(lambda *_: FORFEIT), WithAnOpponentThatDoesNotStart()]
)
def test_an_opponent_that_cannot_play_stops_it(here, tables):
    with pytest.raises(BotError, match="greedy"):
        tuned(tables, here)


def test_a_pool_needs_enough_matches(here):
    with pytest.raises(UsageError, match="at least 500"):
        planned([f"{name}=greedy" for name in "abcde"])


def test_the_one_opponent_of_an_earlier_release_is_a_pool(here):
    tuning = planned(["greedy"])
    tuning.save(here)
    saved = json.loads((here / STATE).read_text())
    (here / STATE).write_text(json.dumps(saved | {"against": saved["against"][0]}))
    assert read_tuning(here) == tuning
