"""Guesses the hidden cards many times, and plays each guess out greedily after each move."""

import zsir
from zsir import Call, Deal, Move
from zsir.bots import greedy

SAMPLES = 32
TRIES = 8


def act(view: zsir.View) -> Move:
    hand, trick = view.hand, view.trick
    # Suits never matter, so one card of each rank will do.
    moves = list({move.rank: move for move in view.legal}.values())
    if view.players == 4:
        moves = [move.with_call(greedy.advise(move, hand, trick)) for move in moves]
    if len(moves) == 1 and not view.values_wanted:
        return moves[0]
    totals, wins = dict.fromkeys(moves, 0.0), dict.fromkeys(moves, 0)
    for _ in range(SAMPLES):
        deal = guess(view)
        for move in moves:
            end = play_out(deal.copy(), move)
            won = end.winner == view.side
            wins[move] += won
            # Winning is what counts, but card points tell moves apart in fewer samples.
            totals[move] += won + end.card_points[view.side] / 40
    best = max(moves, key=totals.__getitem__)
    return best.with_values({move: won / SAMPLES for move, won in wins.items()})


def guess(view: zsir.View) -> Deal:
    """A sample that fits the calls in this trick, if one turns up. They may be lies, after all."""
    for _ in range(TRIES):
        if fits_calls(deal := view.sample()):
            break
    return deal


def fits_calls(deal: Deal) -> bool:
    """Whoever asks for grease can capture again, and whoever warns against it cannot."""
    trick = deal.trick
    for place, move in list(enumerate(trick.moves, trick.leader))[-3:]:
        if move.call in (Call.GREASE, Call.NO_GREASE):
            can_capture = any(map(trick.is_captured_by, deal.hands[place % deal.players]))
            if can_capture != (move.call is Call.GREASE):
                return False
    return True


def play_out(deal: Deal, move: Move) -> Deal:
    """To its end, after `move`."""
    deal.play(move)
    while not deal.over:
        seat = deal.to_move
        deal.play(greedy.choose(deal.hands[seat], deal.trick, seat, deal.players))
    return deal


if __name__ == "__main__":
    zsir.run(act, stateless=True)
