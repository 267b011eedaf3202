"""Tit for tat: answer fat with fat and small with small."""

import zsir


def size(card):
    return "89UOK7TA".find(card[0])


def mirror(view):
    played = [m for t in (*view.tricks, view.trick) for m in t.moves if m != "pass"]
    options = [m for m in view.legal if m != "pass"]
    if not options:
        return view.legal[0]
    if not played:
        return min(options, key=size)
    target = size(played[-1])
    return min(options, key=lambda card: abs(size(card) - target))


if __name__ == "__main__":
    zsir.run(mirror)
