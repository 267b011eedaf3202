"""Flat Monte Carlo with random playouts."""

import zsir

ROLLOUTS = 3


def playout(deal, rng):
    while not deal.over:
        deal.play(rng.choice(deal.legal))
    return deal


def think(view):
    if len(view.legal) == 1:
        return view.legal[0]
    totals = dict.fromkeys(view.legal, 0)
    for _ in range(ROLLOUTS):
        world = view.sample()
        for move in totals:
            deal = world.copy()
            deal.play(move)
            totals[move] += playout(deal, view.rng).card_points[view.side]
    return max(totals, key=totals.get)


if __name__ == "__main__":
    zsir.run(think)
