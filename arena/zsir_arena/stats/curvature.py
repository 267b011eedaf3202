"""Holds the curvature of the ratings' likelihood as a sparse matrix, and works with its inverse.

A ladder has thousands of versions, and one whole matrix of that size takes 70 MB. So equations are
solved by conjugate gradients, and only one triangle of the inverse's factor is ever held.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zsir_arena.stats.arrays import Floats, Ints

_BLOCK = 200  # rows


class Curvature(NamedTuple):
    """This symmetric matrix has minus `weight` at each (`later`, `earlier`) and its mirror image.

    `later` is sorted, and each of its entries is greater than the one in `earlier`.
    """

    later: Ints
    earlier: Ints
    weight: Floats
    diagonal: Floats

    def times(self, vector: Floats) -> Floats:
        size, product = len(vector), self.diagonal * vector
        product -= np.bincount(self.later, self.weight * vector[self.earlier], size)
        product -= np.bincount(self.earlier, self.weight * vector[self.later], size)
        return product

    def solve(self, target: Floats, tolerance: float) -> Floats:
        solution, residual = np.zeros(len(target)), target.copy()
        direction = residual / self.diagonal
        error = first_error = residual @ direction
        while error > tolerance**2 * first_error:
            image = self.times(direction)
            length = error / (direction @ image)
            solution += length * direction
            residual -= length * image
            scaled, before = residual / self.diagonal, error
            error = residual @ scaled
            direction = scaled + error / before * direction
        return solution

    def rows(self, start: int, end: int) -> Floats:
        """Return these rows of the lower triangle, as a dense block."""
        block = np.zeros((end - start, end))
        own = slice(*np.searchsorted(self.later, [start, end]))
        block[self.later[own] - start, self.earlier[own]] = -self.weight[own]
        np.fill_diagonal(block[:, start:], self.diagonal[start:end])
        return block


class Covariance:
    """Holds the inverse of a curvature as W'W, where W is the inverse of its Cholesky factor."""

    def __init__(self, curvature: Curvature) -> None:
        self._size = size = len(curvature.diagonal)
        self._blocks: list[Floats] = []
        for start in range(0, size, _BLOCK):
            rows = curvature.rows(start, min(size, start + _BLOCK))
            left, below = np.zeros((len(rows), start)), np.zeros((len(rows), start))
            for first, end, block in self._each():
                left[:, first:end] = rows[:, :end] @ block.T
                below[:, :end] += left[:, first:end] @ block
            corner = np.tril(np.linalg.inv(np.linalg.cholesky(rows[:, start:] - left @ left.T)))
            self._blocks.append(np.hstack([-corner @ below, corner]))

    def allow_for(self, noise: Curvature) -> None:
        """Become C N C, the covariance of the same fit when its slope has the covariance N."""
        lower = noise.rows(0, self._size)
        factor = np.linalg.cholesky(lower + np.tril(lower, -1).T)
        self._blocks = [factor.T @ self.among(np.arange(self._size))]

    def _each(self) -> Iterator[tuple[int, int, Floats]]:
        """Yield the first row, the end and the contents of each block of rows."""
        return ((block.shape[1] - len(block), block.shape[1], block) for block in self._blocks)

    def diagonal(self) -> Floats:
        variance = np.zeros(self._size)
        for _, end, block in self._each():
            variance[:end] += (block**2).sum(axis=0)
        return variance

    def times(self, vector: Floats) -> Floats:
        product = np.zeros(self._size)
        for _, end, block in self._each():
            product[:end] += (block @ vector[:end]) @ block
        return product

    def among(self, chosen: Ints) -> Floats:
        """Return the covariance matrix of the `chosen` players, whose numbers must be sorted."""
        part = np.zeros((len(chosen), len(chosen)))
        for _, end, block in self._each():
            reach = np.searchsorted(chosen, end)
            columns = block[:, chosen[:reach]]
            part[:reach, :reach] += columns.T @ columns
        return part

    def samples(self, chosen: Ints, count: int, rng: np.random.Generator) -> Floats:
        """Draw `count` rows of random errors for the `chosen` players, who must be sorted."""
        errors = np.zeros((count, len(chosen)))
        for _, end, block in self._each():
            reach = np.searchsorted(chosen, end)
            columns = block[:, chosen[:reach]]
            errors[:, :reach] += rng.standard_normal((count, len(block))) @ columns
        return errors
