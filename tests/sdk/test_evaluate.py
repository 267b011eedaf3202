import pytest

import zsir as sdk
from zsir.bots import greedy, random


@pytest.mark.parametrize(("players", "target"), [(2, 1), (4, 5)])
def test_it_plays_the_same_matches_as_the_arena(zsir, players, target):
    moves = []

    def watched(act):
        return lambda view: moves.append(act(view)) or moves[-1]

    bots = [watched(greedy.act), watched(random.act)]
    result = sdk.evaluate(bots, matches=15, seed=7, players=players, target=target)
    format = f"--players={players}", f"--target={target}"
    run = zsir("match", "greedy", "random", *format, "--matches=15", "--seed=7", "--json")
    recorded = " ".join(deal["moves"] for record in run.records for deal in record["deals"])
    assert [move.notation for move in moves] == recorded.split()
    assert (list(result.wins), result.elo) == (run.json["wins"], run.json["elo"])


def test_a_class_gets_its_hooks():
    ends = []

    class Bot:
        act = staticmethod(random.act)

        def match_over(self, result):
            ends.append((self, result.won))

    result = sdk.evaluate([Bot, random.act], matches=5)
    assert len({id(instance) for instance, _ in ends}) == 5
    assert sum(won for _, won in ends) == result.wins[0]


def test_an_illegal_move_is_raised_with_its_position():
    with pytest.raises(sdk.IllegalMove, match="In match 0: <View of seat 1"):
        sdk.evaluate([random.act, lambda view: sdk.PASS])
