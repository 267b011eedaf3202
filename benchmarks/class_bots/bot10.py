"""Rule list: the first rule that gives a card is used."""

import zsir

SHED = "9U8KOTA7"


def first(hand, ranks):
    for rank in ranks:
        for card in hand:
            if card[0] == rank:
                return card
    return None


def play(view):
    hand = list(view.hand)
    have = "".join(card[0] for card in hand)
    gone = "".join(m[0] for t in view.tricks for m in t.moves)
    if not view.trick.moves:
        ripe = [r for r in "TA" if 2 * have.count(r) + gone.count(r) + have.count("7") >= 5]
        known = [r for r in "OK8U9" if have.count(r) + gone.count(r) >= 3]
        return first(hand, ripe) or first(hand, known) or first(hand, SHED)
    hitters = view.trick.moves[0][0]
    if hitters == "7" and not view.trick.points:
        hitters = ""
    if view.trick.points or (have.count("7") > 1 and view.stock_size < 14):
        hitters += "7"
    hit = first(hand, hitters)
    if hit:
        return hit
    return zsir.PASS if zsir.PASS in view.legal else first(hand, SHED)


if __name__ == "__main__":
    zsir.run(play)
