"""Deals and records made by the rules alone."""

from random import Random

from hypothesis import strategies as st

from zsir import DECK, Call, Card, Deal, Match, Move
from zsir.cards import cards

decks = st.permutations(DECK)
players = st.sampled_from([2, 4])
rngs = st.integers(0, 2**32).map(Random)


def stacked(*hands):
    """A deal in which each seat, leading from 0, holds these cards and filler up to four."""
    held = [cards(hand) for hand in hands]
    rest = [card for card in DECK if not any(card in hand for hand in held)]
    rest.sort(key=lambda card: card.rank not in "OK")
    held = [hand + [rest.pop(0) for _ in range(4 - len(hand))] for hand in held]
    return Deal([card for row in zip(*held, strict=True) for card in row] + rest, len(hands))


def play(deal, moves):
    for word in moves.split():
        deal.play(Move(word))
    return deal


def random_move(deal, rng):
    move = rng.choice(deal.legal)
    return move.with_call(rng.choice([None, *Call])) if deal.players == 4 else move


def played_cards(deal):
    moves = [move for trick in (*deal.tricks, deal.trick) for move in trick.moves]
    return [move for move in moves if isinstance(move, Card)]


def foreign_record(seed=0, seats=("a", "b"), target=1, choose=random_move, deck=None):
    """A record with only the keys that another program must write."""
    rng, match, deals = Random(seed), Match(len(seats), target), []
    while match.winner is None:
        dealt, moves = list(map(Card, deck)) if deck else rng.sample(DECK, 32), []
        deal = match.start_deal(dealt)
        leader = deal.leader
        while not deal.over:
            moves.append(choose(deal, rng))
            deal.play(moves[-1])
        deals.append(
            {
                "leader": leader,
                "deck": " ".join(dealt),
                "moves": " ".join(move.notation for move in moves),
                "card_points": deal.card_points,
                "game_points": list(deal.game_points),
            }
        )
    return {
        "format": 1,
        "id": str(seed),
        "players": len(seats),
        "target": target,
        "seats": list(seats),
        "deals": deals,
        "winner": match.winner,
        "ending": "played",
    }
