"""Checks and words a bot's values, which are its chances of winning after each legal move."""

from collections.abc import Mapping, Sequence

from zsir import Move

Values = Mapping[str, float]
"""Values map each move to the chance of winning after it."""

_DECIMALS = 3


def checked_values(given: Values, legal: Sequence[Move]) -> dict[str, float]:
    """Return values as a record keeps them, or raise a `ValueError` that says what is wrong.

    They are rounded, and a legal card with no value gets that of another card of its rank.
    """
    of_rank = {}
    for name, value in given.items():
        if name not in legal:
            raise ValueError(f"{name[:20]!r} is not a legal move")
        if not 0 <= round(value, _DECIMALS) <= 1:
            raise ValueError(f"{value:.4g} for {name} is not a chance from 0 to 1")
        of_rank[Move(name).rank] = value
    valued = (move for move in legal if move.rank in of_rank)
    return {
        str(move): abs(round(given.get(move, of_rank[move.rank]), _DECIMALS)) for move in valued
    }


def values_in_words(values: Values) -> str:
    """List the moves with their chances as percentages, the best first."""
    best_first = sorted(values.items(), key=lambda item: -item[1])
    return ", ".join(f"{move} {value:.0%}" for move, value in best_first)
