"""The randomness of one turn.

Seeding Python's generator costs more than all the rest of a simple bot's turn, and many bots draw
only once, to break a tie. So a first `choice` comes straight from the key, and anything else seeds
the generator and turns this into a plain `Random`.
"""

from random import Random
from typing import Any

_BITS = 2**64 - 1


class TurnRandom(Random):
    def __init__(self, key: int) -> None:
        self.key = key
        self.chosen = False

    def choice(self, seq: Any) -> Any:
        if type(self) is not TurnRandom or self.chosen or not len(seq):
            return _seeded(self).choice(seq)
        self.chosen = True
        # SplitMix64's mixing, after which every bit depends on all of the key's.
        bits = self.key + 0x9E3779B97F4A7C15 & _BITS
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _BITS
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _BITS
        return seq[bits * len(seq) >> 64]

    # All other methods are built on these.

    def random(self) -> float:
        return _seeded(self).random()

    def getrandbits(self, k: int, /) -> int:
        return _seeded(self).getrandbits(k)

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return _seeded(self).gauss(mu, sigma)

    def getstate(self) -> tuple[Any, ...]:
        return _seeded(self).getstate()

    def setstate(self, state: tuple[Any, ...]) -> None:
        _seeded(self).setstate(state)

    def seed(self, a: Any = None, version: int = 2) -> None:
        _seeded(self).seed(a, version)

    def __reduce__(self) -> Any:
        return _seeded(self).__reduce__()


def _seeded(rng: Random) -> Random:
    if type(rng) is TurnRandom:  # not if this is through a method that was looked up earlier
        key = rng.key
        rng.__class__ = Random  # type: ignore[assignment]
        rng.seed(key)
    return rng
