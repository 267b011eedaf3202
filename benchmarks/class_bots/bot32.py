"""Linear policy. The weights came from a night of hill climbing."""

import zsir

W = [1.31, 2.74, -2.12, -1.58, 0.93, 1.17, -0.21, 0.08]


def features(view, move):
    if move == zsir.PASS:
        return [0] * len(W)
    leading = not view.trick.moves
    takes = not leading and view.trick.is_captured_by(move)
    fat = move.points / 10
    same = sum(c.rank == move.rank for c in view.hand) - 1
    return [
        takes,
        takes * view.trick.points / 10,
        move[0] == "7",
        fat * (not takes),
        same * leading,
        same * fat * leading,
        same * (not leading),
        sum(c.rank == move.rank for c in view.unseen),
    ]


def policy(view):
    def q(move):
        return sum(w * x for w, x in zip(W, features(view, move), strict=True))

    return max(view.legal, key=q)


if __name__ == "__main__":
    zsir.run(policy, stateless=True)
