"""A tuning's partner gets no trial's values, and no setting is blamed for what it does."""

import pytest
import trio

from kit.bots import write_bot
from zsir_arena.common.errors import BotError
from zsir_arena.common.identity import Entrant
from zsir_arena.referee.blame import FailedSeat
from zsir_arena.scheduling.options import TuningOptions
from zsir_arena.tuning.state import read_tuning
from zsir_arena.tuning.trial import outcome_of
from zsir_arena.tuning.tune import plan_tuning
from zsir_arena.tuning.tuner import Tuner
from zsir_arena.workers.jobs import Played


class ScriptedPool:
    """Plays nothing, and gives every job an even result with these other fields."""

    size = 1

    def __init__(self, **fields):
        self.jobs, self._fields = [], fields

    async def run(self, job, report):
        self.jobs.append(job)
        return Played([0, 1] * (len(job.numbers) // 2), **self._fields)


def tuner_on(pool, folder):
    write_bot("bot.py")
    options = TuningOptions(matches=200, players=4)
    tuning = plan_tuning("bot.py", ["x=0..9"], (), options, False, "greedy")
    bot = Entrant("bot", params='{"x":5}')
    return Tuner(tuning, folder, pool, bot, (), bot)


def test_only_the_tuned_seats_get_a_trials_values(here):
    pool = ScriptedPool(partner_forfeits=["it crashed"])
    trio.run(tuner_on(pool, here).run)
    assert len({bot.params for job in pool.jobs for bot in job.bots[:2]}) > 1
    assert {bot.params for job in pool.jobs for bot in job.bots[2:]} == {'{"x":5}'}
    saved = read_tuning(here)
    assert (saved.partner.name, saved.against, saved.failures) == ("greedy", [], [])
    assert saved.partner_forfeits == len(pool.jobs)


@pytest.mark.parametrize(
    "fields",
    [
        {"partner_forfeits": ["it crashed"] * 2},
        {"failed": FailedSeat(6, BotError("the partner", "did not start"))},
    ],
)
def test_a_partner_that_cannot_play_is_named(here, fields):
    with pytest.raises(BotError, match="the partner greedy"):
        trio.run(tuner_on(ScriptedPool(**fields), here).prove)


def test_a_failure_at_any_seat_is_its_sides():
    outcome = outcome_of(Played(failed=FailedSeat(3, BotError("bot", "did not start"))), range(2))
    assert (outcome.scores, outcome.trouble.side) == ([1, 1], 1)
