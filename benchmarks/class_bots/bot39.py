"""Play the card that leaves the best hand behind."""

from itertools import combinations

import zsir


def strength(ranks):
    total = sum({"7": 11, "A": 4, "T": 4}.get(r, 0) for r in ranks)
    for a, b in combinations(ranks, 2):
        if a == b:
            total += 5 if a in "AT" else 1
    return total


def pick(view):
    scored = []
    for move in view.legal:
        left = [c[0] for c in view.hand if c != move]
        pot = view.trick.points + (0 if move == "pass" else move.points)
        if not view.trick.moves:
            swing = pot * (0.8 * (left.count(move[0]) + left.count("7")) - 0.6)
        elif move != "pass" and view.trick.is_captured_by(move):
            swing = 0.7 * pot + 2
        else:
            swing = -pot
        scored.append((swing + strength(left), str(move), move))
    return max(scored)[2]


if __name__ == "__main__":
    zsir.run(pick)
