"""Positions written by hand, to test a bot with no referee."""

from zsir.cards import DECK, Card, Move, cards
from zsir.dealer import DEFAULT_CLOCK_MS, Dealer
from zsir.rules import IllegalMove, Match
from zsir.unparsed import parse_turn
from zsir.view import View


def position(
    hand: str,
    moves: str = "",
    *,
    players: int = 2,
    target: int = 1,
    game_points: tuple[int, int] = (0, 0),
    seed: int = 0,
) -> View:
    """The view of the seat to move, which now holds `hand`, after `moves` from the deal's start.

    Seat 0 made the first move. `seed` sets `view.rng`.

    >>> position("Th 7a 8b Kl", moves="Ta").trick.points
    10
    """
    held, played = cards(hand), [Move(word) for word in moves.split()]
    named = held + [move for move in played if isinstance(move, Card)]
    if twice := next((card for card in named if named.count(card) > 1), None):
        raise ValueError(f"{twice} appears twice in this position")

    dealer = Dealer(Match(players, target), "position", [DECK], [seed] * players)
    deal = dealer.start_deal()
    for number, move in enumerate(played, 1):
        # Who takes a trick follows from the moves alone, so each mover can be handed his card.
        if isinstance(move, Card) and not deal.over:
            deal.hands[deal.to_move][0] = move
        try:
            dealer.play(move)
        except IllegalMove:
            raise ValueError(f"{move} cannot be move {number} of this position") from None

    if deal.over:
        raise ValueError("these moves finish the deal, so nobody is to move")
    size = len(deal.hands[deal.to_move])
    if len(held) != size:
        raise ValueError(f"after these moves a hand has {size} cards, not {len(held)}")
    deal.hands[deal.to_move] = held
    turn = parse_turn(dealer.turn(DEFAULT_CLOCK_MS))
    turn.table.game_points[:] = game_points
    return View(turn)
