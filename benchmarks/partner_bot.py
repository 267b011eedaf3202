"""Plays as `greedy` does, apart from the fault that the parameter `fault` names."""

import sys

import zsir
from zsir import Call
from zsir.bots import greedy

FAULT = zsir.params.get("fault", "")
_CALLS = [Call.GREASE, Call.NO_GREASE, Call.BEAT, Call.NO_BEAT]
REVERSED: dict[Call | None, Call] = {call: _CALLS[at ^ 1] for at, call in enumerate(_CALLS)}


def act(view: zsir.View) -> zsir.Move:
    if FAULT == "crashes" and view.move_number <= view.players and view.rng.random() < 0.1:
        sys.exit("a tenth of its matches")
    if FAULT == "crashes-when-losing" and view.card_points[1 - view.side] > 40:
        sys.exit("a match that is lost")
    if FAULT != "reverses-calls":
        return greedy.act(view)
    trick = view.trick
    partners_call = trick.moves[-2].call if len(trick.moves) > 1 else None
    move = greedy.pick(view.hand, trick, view.seat, REVERSED.get(partners_call))
    return move.with_call(REVERSED.get(greedy.advise(move, view.hand, trick)))


if __name__ == "__main__":
    zsir.run(act, stateless=not FAULT.startswith("crashes"))
