"""Softmax over card temperatures. It cools down as the deal goes on."""

import math

import zsir


def energy(move, trick):
    if move == "pass":
        return trick.points / 10
    if trick.moves and trick.is_captured_by(move):
        return -1 - trick.points / 8 + (move[0] == "7")
    return 1.5 if move[0] in "7TA" else 0


def anneal(view):
    heat = 0.3 + view.stock_size / 20
    odds = [math.exp(-energy(move, view.trick) / heat) for move in view.legal]
    return view.rng.choices(view.legal, odds)[0]


if __name__ == "__main__":
    zsir.run(anneal)
