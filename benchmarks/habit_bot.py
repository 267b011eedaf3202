"""A bot with one bad habit, which the parameter `habit` names.

Otherwise it plays as `greedy`, or with `base=champion` as the champion does on its judging guesses.
"""

from functools import partial

import zsir
from zsir import PASS, Move, Rank
from zsir.bots import greedy
from zsir_arena.review.situations import situation_of

# Each with the situation that a review should blame.
HABITS = {
    "leads-sevens": "leading a seven",
    "leads-lone-fat": "leading an ace or a ten with no card to go on with",
    "gives-up": "passing with 10 or more points at stake",
    "greases-rivals": "greasing a trick that the opponents hold",
    "wastes-sevens": "capturing by a seven, with no points at stake",
    "chases-nothing": "going on by a seven, with no points at stake",
    "sevens-first": "capturing by a seven, with 10 or more points at stake",
    "lets-points-go": "declining to capture with 10 or more points at stake",
}


def habitual(view: zsir.View, usual: Move) -> list[Move]:
    """The moves that its habit prefers to the usual one."""
    trick, legal = view.trick, view.legal
    sevens = [move for move in legal if move.rank is Rank.SEVEN]
    fat = [move for move in legal if move.points]
    discards = bool(trick.moves) and PASS not in legal and not trick.is_captured_by(usual)
    match zsir.params["habit"]:
        case "leads-sevens" if not trick.moves:
            return sevens
        case "leads-lone-fat" if not trick.moves and not usual.points:
            return fat
        case "gives-up" if PASS in legal and trick.points:
            return [PASS]
        case "greases-rivals" if discards and not view.holding:
            return fat
        case "wastes-sevens" if discards and not view.holding:
            return sevens
        case "chases-nothing" if PASS in legal and not trick.points:
            return sevens
        case "sevens-first" if PASS not in legal and trick.points and not view.holding:
            return sevens
        case "lets-points-go" if PASS not in legal and trick.points and not view.holding:
            return [card for card in legal if not card.points and not trick.is_captured_by(card)]
    return []


def act(view: zsir.View) -> Move:
    usual = usual_move(view)
    # The habit's whole cost is compared with one situation's, so it must not act in another.
    situation = HABITS.get(zsir.params["habit"])
    moves = [move for move in habitual(view, usual) if situation_of(view, move) == situation]
    move = moves[0] if moves else usual
    return move.with_call(greedy.advise(move, view.hand, view.trick))


if __name__ == "__main__":
    usual_move = greedy.act
    if zsir.params.get("base") == "champion":
        from zsir.bots import champion

        usual_move = partial(champion.act, guesses=champion.JUDGING_GUESSES)
    zsir.run(act, stateless=True)
