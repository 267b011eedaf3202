"""Guesses the hidden cards many times, and plays each guess out greedily after each move."""

import zsir
from zsir import Deal, Move
from zsir.bots import greedy

SAMPLES = 32


def act(view: zsir.View) -> Move:
    # Suits never matter, so one card of each rank will do.
    moves = list({move.rank: move for move in view.legal}.values())
    totals = dict.fromkeys(moves, 0.0)
    for _ in range(SAMPLES if len(moves) > 1 else 0):
        guess = view.sample()
        for move in moves:
            totals[move] += play_out(guess.copy(), move, view.side)
    return max(moves, key=totals.__getitem__)


def play_out(deal: Deal, move: Move, side: int) -> float:
    """How well `side` does in this deal after `move`."""
    deal.play(move)
    while not deal.over:
        seat = deal.to_move
        deal.play(greedy.choose(deal.hands[seat], deal.trick, seat, deal.players, None))
    # Winning is what counts, but card points tell moves apart in fewer samples.
    return (deal.winner == side) + deal.card_points[side] / 40


if __name__ == "__main__":
    zsir.run(act, stateless=True)
