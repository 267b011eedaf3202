"""A bot whose calls may not mean what they say. The parameter `calls` is one of `LIES`.

Otherwise it plays as `greedy`, or with `base=sampler` as `sampler` does. It undoes its partner's
lies before it listens, so only the opponents are misled.
"""

import hashlib

import zsir
from zsir import Call, Move, Trick
from zsir.bots import greedy, sampler

LIES = {
    "swapped": "says the opposite of each call",
    "rotated": "says the next call in the list",
    "coded": "swaps half of its calls, by a rule that only its partner knows",
    "random": "says anything, and does not listen to its partner",
    "omitted": "says nothing",
}
CALLS = [Call.GREASE, Call.NO_GREASE, Call.BEAT, Call.NO_BEAT]
OPPOSITES = [Call.NO_GREASE, Call.GREASE, Call.NO_BEAT, Call.BEAT]


def disguised(move: Move, before: tuple[Move, ...], direction: int) -> Move:
    """Disguise the call of a move that follows these in its trick. Direction -1 undoes that."""
    if move.call is None:
        return move
    place = CALLS.index(move.call)
    match zsir.params["calls"]:
        case "swapped":
            place = CALLS.index(OPPOSITES[place])
        case "rotated":
            place += direction
        case "coded":
            cards = " ".join(str(card.with_call(None)) for card in (*before, move))
            if hashlib.sha256(cards.encode()).digest()[0] % 2:
                place = CALLS.index(OPPOSITES[place])
        case "random" | "omitted":
            return move.with_call(None)
    return move.with_call(CALLS[place % len(CALLS)])


class Understood(zsir.View):
    """This is a view in which the calls of our own side are as they were meant."""

    def __init__(self, view: zsir.View) -> None:
        vars(self).update(vars(view))

    @property
    def trick(self) -> Trick:
        trick = super().trick
        moves = [
            disguised(move, trick.moves[:at], -1) if (trick.leader + at) % 2 == self.side else move
            for at, move in enumerate(trick.moves)
        ]
        return trick._replace(moves=tuple(moves))


def act(view: zsir.View) -> Move:
    base = sampler.act if zsir.params.get("base") == "sampler" else greedy.act
    understood = Understood(view)
    move = base(understood)
    if move.call and zsir.params["calls"] == "random":
        return move.with_call(understood.rng.choice(CALLS))
    return disguised(move, view.trick.moves, 1)


if __name__ == "__main__":
    zsir.run(act, stateless=True)
