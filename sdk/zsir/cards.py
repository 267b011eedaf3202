"""Cards, moves and calls.

A move is a string in the notation of records and of the wire ("Th", "pass") that also knows its
rank and points. So it prints, sorts and compares as that string does: `move == "Th"`.
"""

from enum import StrEnum
from typing import Self, cast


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
    """A card or `PASS`, perhaps with a call and a note, which `==` ignores.

    `Move("Th/beat")` reads one as records write it.
    """

    __slots__ = ("call", "notation", "note", "points", "rank", "suit")  # much quicker to read

    rank: Rank | None
    suit: Suit | None
    points: int
    """Its card points: 10 for an ace or a ten, else 0."""
    call: Call | None
    note: str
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
        move = cast(Self, _BY_NOTATION[(f"{self}/{Call(call)}" if call else self).lower()])
        return move.with_note(self.note) if self.note else move

    def with_note(self, note: str) -> Self:
        """This move with a note for the bot's author, which `zsir show` prints beside it."""
        return cast(Self, _make(self.rank, self.suit, self.call, str(note)))

    def __repr__(self) -> str:
        return self.notation

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a move cannot be changed: use with_call or with_note")

    def __reduce__(self) -> tuple[object, ...]:
        if self.note:
            return Move.with_note, (Move(self.notation), self.note)
        return Move, (self.notation,)


class Card(Move):
    """One of the 32 cards: `Card("Th")`."""

    __slots__ = ()

    rank: Rank
    suit: Suit


def _make(rank: Rank | None, suit: Suit | None, call: Call | None, note: str = "") -> Move:
    move = str.__new__(Card, rank + suit) if rank and suit else str.__new__(Move, "pass")
    fields = {
        "rank": rank,
        "suit": suit,
        "points": 10 if rank in ("T", "A") else 0,
        "call": call,
        "note": note,
        "notation": f"{move}/{call}" if call else str(move),
    }
    for name, value in fields.items():
        object.__setattr__(move, name, value)
    return move


_FACES = [(None, None), *((rank, suit) for rank in Rank for suit in Suit)]
_MOVES = [_make(rank, suit, call) for rank, suit in _FACES for call in (None, *Call)]
_BY_NOTATION = {move.notation.lower(): move for move in _MOVES}

PASS = Move("pass")
DECK = tuple(Card(rank + suit) for rank in Rank for suit in Suit)


def cards(text: str) -> list[Card]:
    """Read cards written with spaces between them: `cards("9h 7a Tb")`."""
    return [Card(word) for word in text.split()]
