"""A network with one hidden layer, from an observation to a score for each move."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
FILE = Path(__file__).with_name("policy.npz")


class Policy(NamedTuple):
    first: Array
    bias: Array
    last: Array

    def hidden(self, observations: Array) -> Array:
        return np.maximum(observations @ self.first + self.bias, 0)

    def chances(self, observations: Array, masks: NDArray[np.int8]) -> Array:
        """For each observation, the chance of making each move."""
        scores = np.where(masks, self.hidden(observations) @ self.last, -np.inf)
        odds: Array = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def save(self) -> None:
        np.savez(FILE, *self)

    @classmethod
    def load(cls) -> "Policy":
        return cls(*np.load(FILE).values())
