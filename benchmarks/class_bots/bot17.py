"""Simple habits while there is a stock, then minimax: no cards are hidden at the end."""

import zsir


def solve(deal, side):
    if deal.over:
        return deal.winner == side
    results = (solve(after(deal, move), side) for move in deal.legal)
    return any(results) if deal.to_move == side else all(results)


def after(deal, move):
    child = deal.copy()
    child.play(move)
    return child


def turn(view):
    if view.stock_size == 0 and len(view.hand) <= 3:
        deal = view.sample()
        for move in view.legal:
            if solve(after(deal, move), view.side):
                return move
    led = view.trick.moves[0][0] if view.trick.moves else "-"
    wish = led + ("7" if view.trick.points else "") + "pU9O8KAT7"
    return min(view.legal, key=lambda move: wish.index(move[0]))


if __name__ == "__main__":
    zsir.run(turn)
