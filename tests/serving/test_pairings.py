from unittest.mock import Mock

import pytest
import trio

from kit.jobs import FailsAsItIsCancelled
from zsir_arena.errors import BotError
from zsir_arena.serving.guests import Absent
from zsir_arena.serving.pairings import Pairings
from zsir_arena.work.crew import WorkerLost


# Real processes cannot be made to fail in the very instant that the ladder stops.
@pytest.mark.parametrize("error", [Absent(), WorkerLost(), BotError("bot", "did not start")])
async def test_a_mishap_as_the_ladder_stops_is_no_failure(error):
    with trio.CancelScope() as serving:
        crew = Mock(
            run=lambda *_: FailsAsItIsCancelled(error).run(None, lambda _: serving.cancel())
        )
        config = Mock(settled_within=1, most_matches=1, format=(2, 1, None))
        pairings = Pairings(config, Mock(), crew, Mock(), dict, Mock(), Mock())
        pair = Mock(), Mock()
        pairings.playing += pair
        await pairings._play(pair, [None, None])
    assert serving.cancelled_caught
    assert pairings.playing == []
