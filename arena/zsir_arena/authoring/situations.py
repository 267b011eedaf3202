"""The situations that `zsir check` leads a bot through.

Each is a real match on a stacked deck, so that a bot with a memory sees nothing that could not
happen, and comes to the situation whatever it chooses on the way.
"""

from collections.abc import Callable
from itertools import chain, count
from typing import NamedTuple

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from zsir import DECK, PASS, Call, Match, Move, View
from zsir.cards import cards
from zsir.dealer import Dealer
from zsir.dealing import Seed
from zsir.v1 import referee_pb2 as pb

SEED = Seed("check")


class Situation(NamedTuple):
    name: str
    fix: str
    reached: Callable[[View], object]
    """This says whether a turn is the one to test. If none is, the match is played out."""
    hands: tuple[str, ...] = ("", "")
    """The hands go by seat, from the leader. Those left empty are dealt at random."""
    seat: int = 0
    target: int = 1
    others: Callable[[View], Move] = lambda view: capturing_least(view)
    shuffle: int = 0
    """This chooses one of the seed's decks."""

    def in_format(self, players: int, target: int) -> "Situation":
        """Give the same situation at a table of this format, which has no fewer seats."""
        further = _OUT_OF_THE_WAY if any(self.hands) else ("", "")
        hands = (*self.hands, *further)[:players]
        # One deal shows what is tested here, and a long match would hold the table for minutes.
        reached = _in_the_second_deal if self.reached is _never else self.reached
        return self._replace(hands=hands, target=target, reached=reached)

    def dealer(self, number: int) -> Dealer:
        players, wanted = len(self.hands), [cards(hand) for hand in self.hands]
        deck = SEED.deck(self.shuffle, 0)
        rest = [card for card in deck if not any(card in hand for hand in wanted)]
        hands = [hand or [rest.pop() for _ in range(4)] for hand in wanted]
        stacked = [*chain(*zip(*hands, strict=True)), *rest]
        assert len(stacked) == len(DECK)
        decks = chain([stacked], (SEED.deck(self.shuffle, deal) for deal in count(1)))
        seeds = [SEED.for_seat(number, seat) | 1 << 31 for seat in range(players)]
        return Dealer(Match(players, self.target), str(number), decks, seeds)


def capturing_least(view: View) -> Move:
    """Capture as seldom as possible, to keep the bot out of situations tested elsewhere."""
    return min(view.legal, key=lambda move: (move != PASS, view.trick.is_captured_by(move)))


def _capturing(view: View) -> Move:
    return max(view.legal, key=view.trick.is_captured_by)


def _calling(view: View) -> Move:
    return capturing_least(view).with_call(list(Call)[view.move_number % len(Call)])


def _any_move(view: View) -> Move:
    return view.rng.choice(view.legal)


def _at_once(view: View) -> bool:
    return True


def _never(view: View) -> bool:
    return False


def _in_the_second_deal(view: View) -> bool:
    return view.deal_number > 0


_SEVENS = "7a 7l 7h 7b"
_OUT_OF_THE_WAY = ("Ta Tl Th Tb", "Aa Al Ah Ab")  # hands that capture none of those stacked below

PLAIN = [
    Situation(
        "lead",
        "When you lead, the trick has no plays yet. Answer with the question's number and one of "
        "the turn's legal moves. A random seed needs all 32 bits.",
        _at_once,
    ),
    Situation(
        "follow",
        "Any card in the hand may follow. Take your seat from each turn.",
        _at_once,
        seat=1,
    ),
    Situation(
        "pass as the only move",
        'Choose from the legal moves, not from the hand. Here they are only "pass".',
        lambda view: view.legal == [PASS],
        hands=("8a 9a Ua Oa", _SEVENS),
        others=_capturing,
    ),
    Situation(
        "continuing",
        'The leader goes on only with a seven or the rank that was led, or else says "pass". The '
        "legal moves list just those.",
        lambda view: PASS in view.legal and len(view.legal) > 1,
        hands=("9a 9l Ka Kl", _SEVENS),
        others=_capturing,
    ),
    Situation(
        "empty stock",
        "Once the stock is gone, hands shrink to one card. A zero may be left out of a message.",
        lambda view: not view.stock_size and len(view.hand) == 1 and len(view.tricks) > 4,
    ),
    Situation(
        "four players",
        "Seats run from 0 to 3, and your side is your seat modulo 2. Scores go by side.",
        _never,
        hands=("",) * 4,
        seat=3,
    ),
    Situation(
        "calls",
        "Any play may carry one of the four calls. You need not heed them.",
        _never,
        hands=("",) * 4,
        seat=2,
        others=_calling,
    ),
    Situation(
        "a match of many deals",
        "Send nothing after a DealEnd, and expect all 32 cards to come again.",
        _never,
        target=5,
    ),
]


def of_format(players: int, target: int) -> list[Situation]:
    """Give those of the plain situations that can come up in this format."""
    possible = [one for one in PLAIN if len(one.hands) <= players and one.target <= target]
    return [situation.in_format(players, target) for situation in possible]


FIRST_MATCH = Situation("", "", _never)
SECOND_MATCH = Situation(
    "a second match",
    "Say Ready after every MatchEnd and keep reading. Your seat may change between matches.",
    _never,
    seat=1,
)
UNKNOWN_FIELDS = Situation(
    "unknown fields",
    "Skip any field or kind of message that you do not know. Later versions will add some.",
    _at_once,
)
_BATCH_TABLES = [(2, 1), (4, 1), (2, 1), (2, 5)]  # players and target, with the longest last
BATCH_ROUNDS = [
    [
        Situation("", "", _never, ("",) * players, number % players, target, _any_move, number)
        for number, (players, target) in enumerate(_BATCH_TABLES, first)
    ]
    for first in (10, 21, 32)
]


_NAME, _NUMBER = "from_a_later_version", 1999


def _later_pool() -> descriptor_pool.DescriptorPool:
    file = descriptor_pb2.FileDescriptorProto()
    pb.DESCRIPTOR.CopyToProto(file)
    for message in file.message_type:
        if message.name in ("PlayResponse", "Turn", "Table"):
            # It holds familiar keys, to catch a bot that searches the text instead of parsing it.
            field = message.field.add(name=_NAME, number=_NUMBER, type_name=".zsir.v1.Turn")
            field.type, field.label = field.TYPE_MESSAGE, field.LABEL_OPTIONAL
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


_POOL = _later_pool()
LaterResponse = message_factory.GetMessageClass(_POOL.FindMessageTypeByName("zsir.v1.PlayResponse"))
_LaterTurn = message_factory.GetMessageClass(_POOL.FindMessageTypeByName("zsir.v1.Turn"))


def unknown_message() -> bytes:
    return LaterResponse(**{_NAME: {}}).SerializeToString()


def with_unknown_fields(turn: bytes) -> bytes:
    later = _LaterTurn(**{_NAME: {"legal": ["none"]}, "table": {_NAME: {"seat": 9}}})
    later.MergeFromString(turn)
    return later.SerializeToString()
