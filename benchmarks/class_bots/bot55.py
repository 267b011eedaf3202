# Zsirozas homework - utility based agent
import zsir

TRUMP = "7"
SCALE = 100


def agent(state):
    outside = [c[0] for c in state.unseen]
    own = [c[0] for c in state.hand]
    choice, top = None, None
    for option in state.legal:
        u = utility(state, option, outside, own)
        if top is None or u > top:
            choice, top = option, u
    return choice


def utility(state, option, outside, own):
    """Expected utility of one option."""
    if option == "pass":
        return -SCALE * state.trick.points
    kind = option[0]
    stake = option.points + state.trick.points
    penalty = card_price(kind, state.stock_size <= 5, outside, own) * 45
    table = state.trick.moves
    if len(table) == 0:
        return (2 * win_odds(kind, outside, own) - SCALE) * (3 + stake) - penalty
    if kind == TRUMP or kind == table[0][0]:
        return win_odds(table[0][0], outside, own) * (2 + stake) - penalty
    return -penalty - SCALE * stake


def win_odds(kind, outside, own):
    """Odds that the trick ends up ours."""
    against = len([k for k in outside if k in (TRUMP, kind)])
    helpers = len([k for k in own if k in (TRUMP, kind)]) - 1
    odds = 95 + helpers * 32 - against * 260 // max(4, len(outside))
    return min(SCALE, max(odds, 5))


def card_price(kind, ending, outside, own):
    """Price of using up a card."""
    n = own.count(kind)
    if kind in ("T", "A"):
        return n * 3 + 5
    if kind != TRUMP:
        return 2 * n - 2 + outside.count(kind)
    return 9 if ending else 14


if __name__ == "__main__":
    zsir.run(agent, stateless=True)
