"""A person's table without a browser, against bots in this process."""

import pytest
import trio

from zsir import Call, Ending, View
from zsir.unparsed import parse_turn
from zsir_arena.common.clock import Clock
from zsir_arena.common.identity import Entrant
from zsir_arena.referee.match import MatchSettings
from zsir_arena.referee.solo_match import EmptySeat
from zsir_arena.web.scenes import scenes_of
from zsir_arena.web.table import PersonsTable

AN_HOUR = 3600


class SlowBot(EmptySeat):
    entrant = Entrant("slow")

    async def ask(self, turns, seconds, values_wanted=False):
        with trio.fail_after(seconds):
            await trio.sleep(AN_HOUR)
        view = View(parse_turn(turns[0]))
        return [(view.legal[0], Call.GREASE, "", "", {})], AN_HOUR


def open_table(nursery, players, target):
    records = []

    async def seat_bots():
        return [SlowBot() for _ in range(players - 1)]

    def keep(result):
        records.append(result.record)
        return {"replay": "somewhere"}

    table = PersonsTable(seat_bots, MatchSettings(players, target, Clock()), keep, None, None)
    nursery.start_soon(table.run)
    return table, records


async def play_to_the_end(table):
    while not table.state()["over"]:
        if legal := table.state()["legal"]:
            await trio.sleep(AN_HOUR)
            assert table.move(table.stamp, legal[0], Call.BEAT)
        await table.wait_for_change()


def as_the_person_saw_it(record):
    scenes = scenes_of(record)
    for scene in scenes:
        del scene["luck"]
        scene.pop("think", None)
        scene["hands"][1:] = [[None] * len(hand) for hand in scene["hands"][1:]]
    return scenes


@pytest.mark.parametrize(("players", "target"), [(2, 1), (2, 5), (4, 5)])
async def test_no_clock_runs_out_and_the_scenes_are_the_replays(
    nursery, autojump_clock, players, target
):
    table, records = open_table(nursery, players, target)
    for number in 0, 1:
        await play_to_the_end(table)
        record = records[number]
        assert (record["id"], record["ending"]) == (str(number), Ending.PLAYED)
        assert table.state()["scenes"] == as_the_person_saw_it(record)
        table.again(table.stamp)


async def test_only_a_bot_that_is_thinking_forfeits_when_the_match_is_ended(
    nursery, autojump_clock
):
    table, records = open_table(nursery, 2, 1)
    await table.wait_for_change()
    table.end(table.stamp)
    assert table.move(table.stamp, table.state()["legal"][0], None)
    await trio.sleep(60)
    assert records == []
    table.end(table.stamp)
    await table.wait_for_change()
    (record,) = records
    assert (record["ending"], record["fault"]["seat"]) == (Ending.TIMEOUT, 1)
    assert table.state()["scenes"] == as_the_person_saw_it(record)
