"""The table, the session and the clock, in memory and on a virtual clock."""

import pytest
import trio

from kit.network import READY, answer
from zsir.v1 import referee_pb2 as pb
from zsir_arena.authoring.pace import Pace, _Trial
from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import BotError
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.launch.remote_seat import RemoteSeat
from zsir_arena.referee.blame import Blame
from zsir_arena.referee.match import MatchSettings
from zsir_arena.referee.series import play_series
from zsir_arena.tournament.estimate import Estimate
from zsir_arena.transport.session import Session


class Bot:
    """The far end of a real session. `think` gives the seconds that it takes over a question."""

    quick_seconds = 0

    def __init__(self, nursery, think=lambda question: 0, tidy=0, batches=False):
        self.questions, self._nursery, self._think, self._tidy = [], nursery, think, tidy
        self.seat = RemoteSeat(Entrant(str(id(self))), RemoteSeat.await_ready, Session({}))
        self.seat.takes_batches, self.seat.remembers = batches, not batches
        self.seat.session.attach(self, pb.Hello())

    def send(self, messages, sent=None):
        for message in map(pb.PlayResponse.FromString, messages):
            self._hear(message)

    def _hear(self, message):
        if message.HasField("question"):
            self.questions.append(question := message.question)
            self._nursery.start_soon(self._reply, self._think(question), answer(question))
        elif not message.HasField("deal_end"):
            self._nursery.start_soon(self._reply, self._tidy, READY)

    async def _reply(self, seconds, message):
        await trio.sleep(seconds)
        self.seat.session.receive(message, trio.current_time())


async def play(bots, matches, clock):
    results, seats = [], [bot.seat for bot in bots]
    await play_series(seats, range(matches), MatchSettings(clock=clock), results.append, print)
    return [result.record for result in results]


def endings(records):
    return [record["ending"] for record in records]


@pytest.mark.parametrize(
    ("think_ms", "reserve_ms"), [(0, 500), (100, 500), (101, 499), (600, 0), (900, 0)]
)
def test_overruns_come_out_of_the_reserve(think_ms, reserve_ms):
    assert Clock(100, 500).after(think_ms * 1000) == Clock(100, reserve_ms)


async def test_the_reserve_pays_for_overruns_until_it_is_gone(nursery, autojump_clock):
    slow = Bot(nursery, lambda question: 3 * (question.turns[0].table.match_id == "0"))
    records = await play([slow, Bot(nursery)], 2, Clock(1000, 5000))
    assert [question.turns[0].reserve_ms for question in slow.questions[:4]] == [
        5000,
        3000,
        1000,
        5000,
    ]
    assert endings(records) == ["timeout", "played"]
    assert records[0]["think_us"][0] == 3_000_000
    assert records[0]["deals"][0]["game_points"] == [0, 0]


@pytest.mark.parametrize(("seconds", "ending"), [(1, "played"), (1 + 1 / 64, "timeout")])
async def test_an_answer_is_judged_by_when_it_arrived(nursery, autojump_clock, seconds, ending):
    records = await play([Bot(nursery, lambda _: seconds), Bot(nursery)], 1, Clock(1000, 0))
    assert endings(records) == [ending]


async def test_a_late_answer_never_counts_for_a_later_turn(nursery, autojump_clock):
    # The first answer arrives while the second question is open, and names another card.
    late = Bot(nursery, lambda question: {1: 1.5, 2: 0.875}.get(question.number, 0))
    records = await play([late, Bot(nursery)], 2, Clock(1000, 0))
    assert endings(records) == ["timeout", "played"]
    assert records[1]["think_us"][1] == pytest.approx(875_000, abs=1)


async def test_loading_and_tidying_up_are_off_the_clock(nursery, autojump_clock):
    records = await play([Bot(nursery, tidy=25), Bot(nursery)], 3, Clock(100, 0))
    assert endings(records) == ["played"] * 3
    assert trio.current_time() >= 75


async def test_a_late_batch_forfeits_only_the_turn_at_fault(nursery, autojump_clock):
    def think(question):
        tables = [turn.table for turn in question.turns]
        return 99 * any(table.match_id == "50" and table.move_number > 20 for table in tables)

    bots = [Bot(nursery, think, batches=True), Bot(nursery, batches=True)]
    records = await play(bots, 60, Clock(1000, 5000))
    assert endings(records) == ["played"] * 50 + ["timeout"] + ["played"] * 9
    sizes = [len(question.turns) for question in bots[0].questions]
    assert (max(sizes) > 10, sizes[-1]) == (True, 1)


async def test_without_batches_each_slow_turn_shows_in_full(nursery, autojump_clock):
    def think(question):
        (turn,) = question.turns
        return 1 / 32 if int(turn.table.match_id) % 4 == 3 else 0

    records = await play([Bot(nursery, think), Bot(nursery)], 40, Clock(1000, 0))
    assert [max(record["think_us"]) for record in records] == [0, 0, 0, 31_250] * 10
    assert not any(record["batched"] for record in records)


async def test_a_pace_that_is_measured_gives_the_time_of_a_tournament(nursery, autojump_clock):
    pace = await _Trial(Bot(nursery, lambda _: 1 / 64).seat, Format()).measure(start=0)
    assert pace.move == 1 / 64
    slow, quick = Entrant("slow", id=1), Entrant("quick", id=2)
    estimate = Estimate(Format())
    estimate.paces = {slow: pace, quick: Pace()}
    # A bot makes at least 16 moves in a match.
    assert estimate.seconds({(slow, quick): 0}, 1000, 1) > 1000 * 16 / 64


async def test_a_bot_that_cannot_start_is_blamed_by_its_side(nursery, autojump_clock):
    async def fail():
        raise BotError(seats[0].entrant.name, "did not start")

    seats, blame = [Bot(nursery).seat for _ in range(4)], Blame()
    seats[3].prepare = fail
    with pytest.raises(ExceptionGroup):
        await play_series(seats, range(1), MatchSettings(players=4), print, print, blame)
    assert (blame.failed.side, blame.failed.error.trouble) == (1, "did not start")
