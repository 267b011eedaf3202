"""Plays a record through the rules, and says where it first parts from them."""

from collections.abc import Iterator
from typing import NamedTuple

from zsir import Card, Deal, Ending, IllegalMove, Match, Move
from zsir.cards import DECK, PASS, Call, cards
from zsir_arena.records.format import DealRecord, Record
from zsir_arena.records.reader import BadRecord

_CARDS = {card.notation: card for card in DECK}
_PLAIN_MOVES: dict[str, Move] = {**_CARDS, PASS.notation: PASS}
_CALLING_MOVES = (move.with_call(call) for move in _PLAIN_MOVES.values() for call in Call)
_MOVES_OF_FOUR = _PLAIN_MOVES | {move.notation: move for move in _CALLING_MOVES}


class Step(NamedTuple):
    """A step is one move that has just been replayed."""

    number: int
    """Moves are numbered through the whole match, from 1."""
    seat: int
    move: Move
    hand: list[Card]
    """This is the seat's hand before the move."""
    deal: Deal
    """This is the deal after the move.

    All steps of a deal share one object, which changes as the replay goes on.
    """


def replay(record: Record) -> Iterator[Step]:
    """Yield each move in turn. Raise `BadRecord` on reaching the first thing that is wrong."""
    number = 0
    for deal_number, deal, words in _deals(record):
        for word in words:
            number += 1
            try:
                yield _step(deal, word, number, record["seats"][deal.to_move])
            except ValueError as error:
                raise BadRecord(f"move {number} (deal {deal_number}): {error}") from None


def movers(record: Record) -> list[int]:
    """Check all that `replay` does, several times as fast, and give the seat of each move."""
    seats, moves = [], _MOVES_OF_FOUR if record["players"] == 4 else _PLAIN_MOVES
    try:
        for _, deal, words in _deals(record):
            for word in words:
                seats.append(deal.to_move)
                deal.play(moves[word])
    except (KeyError, IllegalMove):  # it is spelled in another way, or needs an explanation
        return [step.seat for step in replay(record)]
    return seats


def verify(record: Record) -> int:
    """Replay a record and return its number of moves. Raise `BadRecord` if it is wrong."""
    return len(movers(record))


def _deals(record: Record) -> Iterator[tuple[int, Deal, list[str]]]:
    """Yield each deal with its number and its moves, and check it once the caller has made them."""
    if not record["deals"]:
        raise BadRecord("the match has no deals")
    try:
        match = Match(record["players"], record["target"], record["deals"][0]["leader"])
    except ValueError as error:
        raise BadRecord(str(error)) from None
    number = 0
    for deal_number, recorded in enumerate(record["deals"], 1):
        try:
            if recorded["leader"] != match.next_leader:
                raise ValueError(f"seat {match.next_leader} leads it, not {recorded['leader']}")
            deal = match.start_deal(_deck(recorded["deck"]))
        except ValueError as error:
            raise BadRecord(f"deal {deal_number}: {error}") from None
        words = recorded["moves"].split()
        yield deal_number, deal, words
        number += len(words)
        forfeited = record["ending"] != Ending.PLAYED and deal_number == len(record["deals"])
        if wrong := _wrong_deal_end(deal, recorded, forfeited):
            raise BadRecord(f"after move {number} (deal {deal_number}): {wrong}")
    if wrong := _wrong_match_end(match, record):
        raise BadRecord(f"after move {number}: {wrong}")


def _deck(text: str) -> list[Card]:
    try:
        return [_CARDS[word] for word in text.split()]
    except KeyError:
        return cards(text)


def _step(deal: Deal, word: str, number: int, name: str) -> Step:
    seat, move = deal.to_move, Move(word)
    if move.call and deal.players == 2:
        raise ValueError(f"{word} has a call, but calls need four players")
    hand = deal.hands[seat][:]
    try:
        deal.play(move)
    except IllegalMove as illegal:
        raise ValueError(f"{name} (seat {seat}) {illegal}") from None
    return Step(number, seat, move, hand, deal)


def _wrong_deal_end(deal: Deal, recorded: DealRecord, forfeited: bool) -> str | None:
    if forfeited and deal.over:
        return "the deal is played out, but a forfeited match ends with an unfinished one"
    if not forfeited and not deal.over:
        return "the moves stop before the deal is over"
    for key, points, played in (
        ("card_points", recorded["card_points"], deal.card_points),
        ("game_points", recorded["game_points"], list(deal.game_points)),
    ):
        if points != played:
            return f'"{key}" is {points}, but the moves give {played}'
    return None


def _wrong_match_end(match: Match, record: Record) -> str | None:
    ending, winner, fault = record["ending"], record["winner"], record.get("fault")
    if ending == Ending.PLAYED:
        if fault:
            return 'the match was played out, but it has a "fault"'
        if match.winner is None:
            return f"the game points are {list(match.game_points)}, short of {match.target}"
        loser = 1 - match.winner
    else:
        # Only the seat to move can be late or illegal. Any seat can crash or leave.
        on_turn = ending in (Ending.TIMEOUT, Ending.ILLEGAL)
        to_move = match.deals[-1].to_move
        if fault and fault["seat"] not in ([to_move] if on_turn else range(match.players)):
            return f"the fault is given to seat {fault['seat']}, but seat {to_move} was to move"
        if fault:
            loser = fault["seat"] % 2
        elif on_turn:
            loser = to_move % 2
        else:
            return None  # nothing says which side failed
    return f'"winner" is {winner}, but that side lost' if winner == loser else None
