"""A table of preferences for each situation. p stands for pass, = for the led rank."""

import zsir

TABLE = {
    ("lead", False): "OUK89AT7",
    ("lead", True): "T8A9KUO7",
    ("reply", False): "=K9O8U7TA",
    ("reply", True): "7=89UOKTA",
    ("again", False): "p",
    ("again", True): "=7p",
}


def lookup(view):
    moves = view.trick.moves
    if moves:
        key = ("reply" if len(moves) % 2 else "again", view.trick.points > 0)
    else:
        key = ("lead", view.stock_size < 10)
    order = TABLE[key].replace("=", moves[0][0]) if moves else TABLE[key]
    return next(m for letter in order for m in view.legal if m[0] == letter)


if __name__ == "__main__":
    zsir.run(lookup)
