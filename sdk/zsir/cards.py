"""Cards, moves and calls.

A move is a string in the notation of records and of the wire ("Th", "pass") that also knows its
rank and points. So it prints, sorts and compares as that string does: `move == "Th"`.
"""

from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache
from types import MappingProxyType
from typing import Self, TypeVar, cast

_Name = TypeVar("_Name", bound=str)


class Rank(StrEnum):
    SEVEN = "7"
    EIGHT = "8"
    NINE = "9"
    TEN = "T"
    UNDER = "U"
    OVER = "O"
    KING = "K"
    ACE = "A"


class Suit(StrEnum):
    ACORNS = "a"
    LEAVES = "l"
    HEARTS = "h"
    BELLS = "b"


class Call(StrEnum):
    """Advice to a partner, which all four seats hear."""

    GREASE = "grease"
    NO_GREASE = "no-grease"
    BEAT = "beat"
    NO_BEAT = "no-beat"


class Move(str):
    """A card or `PASS`, perhaps with a call, a note and values, which `==` ignores.

    `Move("Th/beat")` reads one as records write it.
    """

    # Slots are much quicker to read.
    __slots__ = ("call", "notation", "note", "points", "rank", "suit", "values")

    rank: Rank | None
    suit: Suit | None
    points: int
    """Its card points: 10 for an ace or a ten, else 0."""
    call: Call | None
    note: str
    values: "Mapping[str, float]"
    notation: str
    """As records write it, with the call."""

    def __new__(cls, notation: str) -> Self:
        move = _BY_NOTATION.get(notation.lower())
        if not isinstance(move, cls):
            raise ValueError(
                f"{notation[:30]!r} is not a {cls.__name__.lower()}: a card is a rank "
                "(7 8 9 T U O K A) and then a suit (a l h b), such as Th"
            )
        return move

    def with_call(self, call: Call | None) -> Self:
        """This move with advice to the partner. With two players the referee ignores it."""
        if call is self.call:
            return self
        return self._copy(Call(call) if call else None, self.note, self.values)

    def with_note(self, note: str) -> Self:
        """This move with a note for the bot's author, which `zsir show` prints beside it."""
        return self._copy(self.call, str(note), self.values)

    def with_values(self, values: Mapping[_Name, float]) -> Self:
        """This move with your chance of winning, from 0 to 1, after each legal move.

        One card of each rank will do. They are private, like a note.
        """
        if not isinstance(values, Mapping):
            raise TypeError(f"values are a dict from each move to its chance, not {values!r}")
        chances = {str(Move(move)): float(chance) for move, chance in values.items()}
        return self._copy(self.call, self.note, chances)

    def _copy(self, call: Call | None, note: str, values: Mapping[str, float]) -> Self:
        if values:
            return cast(Self, _make(self.rank, self.suit, call, note, values))
        return cast(Self, _without_values(self.rank, self.suit, call, note))

    def __repr__(self) -> str:
        return self.notation

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a move cannot be changed: use with_call, with_note or with_values")

    def __reduce__(self) -> tuple[object, ...]:
        if self.note or self.values:
            return Move._copy, (Move(self), self.call, self.note, dict(self.values))
        return Move, (self.notation,)


class Card(Move):
    """One of the 32 cards: `Card("Th")`."""

    __slots__ = ()

    rank: Rank
    suit: Suit


def _make(
    rank: Rank | None,
    suit: Suit | None,
    call: Call | None,
    note: str = "",
    values: Mapping[str, float] = MappingProxyType({}),
) -> Move:
    move = str.__new__(Card, rank + suit) if rank and suit else str.__new__(Move, "pass")
    fields = {
        "rank": rank,
        "suit": suit,
        "points": 10 if rank in ("T", "A") else 0,
        "call": call,
        "note": note,
        "values": values,
        "notation": f"{move}/{call}" if call else str(move),
    }
    for name, value in fields.items():
        object.__setattr__(move, name, value)
    return move


@lru_cache(4096)  # making a move costs more than a simple bot's whole turn
def _without_values(rank: Rank | None, suit: Suit | None, call: Call | None, note: str) -> Move:
    move = _make(rank, suit, call, note)
    return move if note else _BY_NOTATION[move.notation.lower()]


_FACES = [(None, None), *((rank, suit) for rank in Rank for suit in Suit)]
_MOVES = [_make(rank, suit, call) for rank, suit in _FACES for call in (None, *Call)]
_BY_NOTATION = {move.notation.lower(): move for move in _MOVES}

PASS = Move("pass")
DECK = tuple(Card(rank + suit) for rank in Rank for suit in Suit)


def cards(text: str) -> list[Card]:
    """Read cards written with spaces between them: `cards("9h 7a Tb")`."""
    return [Card(word) for word in text.split()]
