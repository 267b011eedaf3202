"""Simultaneous perturbation: two opposite settings play, and the centre moves toward the winner.

All is in places from 0 to 1 along each range, and results are measured against their own usual
size. So no step size depends on the bot.
"""

from collections.abc import Sequence
from math import sqrt
from random import Random
from statistics import fmean

_FIRST_REACH, _LAST_REACH = 0.25, 0.12  # of the two settings from the centre
_RATE = 1.0
_LARGEST_RESULT = 2.5  # times the usual, so that a setting that crashes is no more than a bad one
_MEMORY = 20  # trials, for the usual size of a result
_AVERAGED = 0.5  # the last share of the path


class Spsa:
    def __init__(self, start: Sequence[float], steps: Sequence[float], trials: int) -> None:
        """`steps` are the least that each parameter can change by."""
        self.path = [list(start)]
        self._steps = steps
        self._trials = trials
        self._usual_square = 0.0
        self._results = 0
        self._last_jump = 0  # its place in the path

    @property
    def centre(self) -> list[float]:
        return self.path[-1]

    @property
    def last_jump(self) -> list[float]:
        """This is where the centre last jumped to, or else where it began."""
        return self.path[self._last_jump]

    def stay(self) -> None:
        """Note a trial that did not move the centre."""
        self.path.append(self.centre)

    def jump_to(self, places: list[float]) -> None:
        """Move the centre there. Where it was before no longer counts toward the best."""
        self._last_jump = len(self.path)
        self.path.append(places)

    def settings(self, trial: int, seed: str) -> tuple[list[float], list[float]]:
        reach = _FIRST_REACH + (_LAST_REACH - _FIRST_REACH) * trial / self._trials
        signs = self._signs(trial, seed)
        moves = [s * max(reach, 0.51 * step) for s, step in zip(signs, self._steps, strict=True)]
        both = list(zip(self.centre, moves, strict=True))
        return [at + move for at, move in both], [at - move for at, move in both]

    def learn(self, trial: int, seed: str, lead: float, pace: float = 1.0) -> None:
        """`lead` is by how much of a win the first of that trial's settings did better."""
        self._results += 1
        done, limit = self._results, _LARGEST_RESULT * sqrt(self._usual_square)
        if done > _MEMORY // 4 and limit:
            lead = min(limit, max(-limit, lead))
        self._usual_square += (lead**2 - self._usual_square) / min(done, _MEMORY)
        rate = _RATE / sqrt(self._trials) / (1 + 8 * done / self._trials) ** 0.6
        step = pace * rate * lead / sqrt(self._usual_square) if lead else 0.0
        moved = zip(self.centre, self._signs(trial, seed), strict=True)
        self.path.append([min(1.0, max(0.0, at + step * sign)) for at, sign in moved])

    @property
    def best(self) -> list[float]:
        """The centre wanders about the best place, so its mean is nearer than its end."""
        latest = self.path[max(self._last_jump, int(len(self.path) * (1 - _AVERAGED))) :]
        return [fmean(places) for places in zip(*latest, strict=True)]

    def _signs(self, trial: int, seed: str) -> list[int]:
        return Random(f"{seed} {trial}").choices((-1, 1), k=len(self._steps))
