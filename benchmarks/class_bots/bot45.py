"""Three advisers rank the moves, and a Borda count decides."""

from collections import Counter

import zsir


def miser(view, move):
    return {"7": -2, "A": -1, "T": -1}.get(move[0], 0)


def fighter(view, move):
    if move == "pass" or not view.trick.moves:
        return 0
    return int(view.trick.is_captured_by(move))


def collector(view, move):
    n = [card[0] for card in view.hand].count(move[0])
    return -n if view.trick.moves else n


def elect(view):
    votes = Counter()
    for adviser, say in ((miser, 2), (fighter, 2 + view.trick.points // 4), (collector, 1)):
        marks = {move: adviser(view, move) for move in view.legal}
        for move, mark in marks.items():
            votes[move] += say * sum(mark > other for other in marks.values())
    return votes.most_common(1)[0][0]


if __name__ == "__main__":
    zsir.run(elect)
