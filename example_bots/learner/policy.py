"""A network with one hidden layer. It scores every move with the same weights."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zsir import rl

Array = NDArray[np.float32]
FILE = Path(__file__).with_name("policy.npz")

# For each move, the places in an observation that speak of its rank. A pass gets the seven's.
_AT = {name: np.arange(rl.SIZE)[part] for name, part in rl.PARTS.items()}
_BY_RANK = [_AT[name].reshape(8, -1) for name in ("hand", "unseen", "led")]
OF_RANK = np.hstack([*_BY_RANK, _AT["in_trick"].reshape(4, 8).T])[[*range(8), 0]]
# A seven, a plain card, a ten or an ace, or a pass: what one rank learns, its kind knows.
KINDS = np.eye(4, dtype=np.float32)[[0, 1, 1, 2, 1, 1, 1, 2, 3]]
# The rest of the table, with the ranks of one kind added up, which leaves less to learn. It is
# scaled down, or its many inputs would outweigh those of the move's own rank.
_CELLS = np.eye(rl.SIZE, dtype=np.float32)
_BY_KIND = np.tensordot(KINDS[:8, :3].T, _CELLS[OF_RANK[:8]], 1).reshape(-1, rl.SIZE)
OF_TABLE = 0.3 * np.vstack([_BY_KIND, _CELLS[rl.PARTS["leader"].start :]]).T


class Policy(NamedTuple):
    of_table: Array
    of_rank: Array
    of_kind: Array
    last: Array

    def hidden(self, observations: Array) -> Array:
        """By observation and move."""
        sums = np.tensordot(observations[:, OF_RANK], self.of_rank, 1)
        sums += (observations @ OF_TABLE @ self.of_table)[:, None]
        sums += KINDS @ self.of_kind
        return np.maximum(sums, 0, out=sums)

    def chances(self, hidden: Array, masks: NDArray[np.int8]) -> Array:
        """For each observation, the chance of making each move."""
        scores = np.einsum("omh,mh->om", hidden, KINDS @ self.last)
        scores = np.where(masks, scores, -np.inf)
        odds: Array = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def save(self) -> None:
        np.savez(FILE, *self)

    @classmethod
    def load(cls) -> "Policy":
        return cls(*np.load(FILE).values())
