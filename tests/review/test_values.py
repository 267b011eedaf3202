import pickle

import pytest

from kit.bots import write_bot, write_stdio_bot
from zsir import Call, Move
from zsir_arena import read_records

ONCE = "--matches=1", "--seed=1", "--json"


def test_values_survive_what_a_move_is_given():
    move = (
        Move("Th").with_values({"th": 1, Move("9a/beat"): 0.5}).with_note("n").with_call(Call.BEAT)
    )
    for same in move, pickle.loads(pickle.dumps(move)):
        assert (same.notation, same.note, same.values) == ("Th/beat", "n", {"Th": 1, "9a": 0.5})
    with pytest.raises(TypeError, match="a dict from each move"):
        move.with_values([0.5])


def test_values_are_recorded_and_shown(zsir, transport):
    act = """
    one_of_each = {move.rank: move for move in view.legal}.values()
    return view.legal[0].with_values(dict.fromkeys(one_of_each, 0.12345))
    """
    run = zsir("match", bot := write_bot("mine.py", act), "greedy", *ONCE)
    (match,) = read_records(run.json["records"])
    for view, move in match.turns():
        assert move.values == ({} if view.seat else dict.fromkeys(view.legal, 0.123))
    first = f"[{next(match.turns())[0].legal[0]} 12%, "
    assert first in zsir("show", run.json["records"]).out
    assert first in zsir("debug", bot, run.json["records"]).out


@pytest.mark.parametrize(
    ("values", "why"),
    [
        ("{move: 1.5}", "is not a chance from 0 to 1"),
        ("{move: 'NaN'}", "nan for "),
        ("{'x' * 9999: 0.5}", "is not a legal move"),
    ],
)
def test_wrong_values_forfeit_nothing_and_the_note_says_why(zsir, values, why):
    bot = write_stdio_bot("mine", f"return {{'move': move, 'values': {values}}}")
    (record,) = zsir("match", bot, "greedy", *ONCE).records
    assert (record["ending"], "values" in record) == ("played", False)
    assert why in record["notes"]["1"]
