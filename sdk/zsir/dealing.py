"""Where the cards and the bots' random seeds come from.

Each is a keyed hash of the run's secret seed, so it is the same on every Python version and in any
order of play, and none of them gives away the seed or another.
"""

import os
import re
from functools import partial
from typing import Self

from zsir.cards import DECK, Card


class Seed:
    """The secret that decides a run's deals. Any text will do; letter case does not matter."""

    def __init__(self, text: str | int) -> None:
        from hashlib import blake2b  # slow to load, and a bot that only plays needs none

        self.text = str(text).strip().lower()
        key = blake2b(self.text.encode(errors="replace"), digest_size=32).digest()
        self._keyed = partial(blake2b, key=key)

    @classmethod
    def random(cls) -> Self:
        return cls(os.urandom(16).hex())

    @property
    def guessable(self) -> bool:
        """Whether it is anything less than 128 bits in hex, and so might be found from one hand."""
        return not re.fullmatch("[0-9a-f]{32,}", self.text)

    def deck(self, match: int, deal: int) -> list[Card]:
        # 256 bits against the 118 that a shuffle needs leave no measurable bias.
        bits = self._hash(f"deck {match} {deal}", 32)
        left, deck = list(DECK), []
        for count in range(len(DECK), 0, -1):
            bits, place = divmod(bits, count)
            deck.append(left.pop(place))
        return deck

    def for_seat(self, match: int, seat: int) -> int:
        """The 32-bit random seed that a seat is given for a match."""
        return self._hash(f"seat {match} {seat}", 4)

    def _hash(self, label: str, size: int) -> int:
        return int.from_bytes(self._keyed(label.encode(), digest_size=size).digest())
