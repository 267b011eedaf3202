"""Works out what one decision cost, from two independent estimates of each move's value."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zsir import Move, View
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.records.values import Values
from zsir_arena.review.situations import situation_of

Estimates = Sequence[dict[str, Values]]
"""Two independent estimates. Each holds the values of the legal moves, by the move's number."""

# The least cost of a mistake, by the match's target. A longer match hangs less on one move.
_MISTAKE = {1: 0.05, 5: 0.02, 10: 0.015}


class Decision(NamedTuple):
    view: View
    played: Move
    better: Move
    """The judge's choice, which may be the move played."""
    cost: float
    """The chance of winning that was given up. Noise can make it negative."""
    values: Values

    @property
    def situation(self) -> str:
        return situation_of(self.view, self.played)

    @property
    def agreed(self) -> bool:
        return self.better == self.played

    @property
    def is_mistake(self) -> bool:
        return not self.agreed and self.cost >= _MISTAKE[self.view.target]


def has_a_choice(view: View) -> bool:
    """Say whether the legal moves differ. Cards of one rank count as one move."""
    return len({move.rank for move in view.legal}) > 1


def decisions_of(match: RecordedMatch, estimates: Estimates) -> Iterator[Decision]:
    for view, move in match.turns():
        number = str(view.move_number)
        if number in estimates[0]:
            yield weigh(view, Move(move), *(estimate[number] for estimate in estimates))


def mean_values(first: Values, second: Values) -> Values:
    return {move: round((first[move] + second[move]) / 2, 4) for move in first}


def weigh(view: View, played: Move, first: Values, second: Values) -> Decision:
    """Each estimate chooses the best move, and the other values it.

    One that did both would find the luckiest move, and so see a cost in perfect play.
    """
    # The move played comes first, so it wins a tie, and stands for its rank.
    moves = [played, *(move for move in view.legal if move.rank is not played.rank)]
    gains = [
        valuing[max(moves, key=choosing.__getitem__)] - valuing[played]
        for choosing, valuing in ((first, second), (second, first))
    ]
    means = mean_values(first, second)
    values = {str(move): means[move] for move in view.legal}
    better = max(moves, key=values.__getitem__)
    return Decision(view, played, better, round(sum(gains) / 2, 4), values)
