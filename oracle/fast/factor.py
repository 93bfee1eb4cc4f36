"""A Cholesky factor that follows a changing set of free variables."""

import numpy as np
from scipy.linalg import blas, lapack

from oracle.core.arithmetic import Array, Indices, Mask

SPARE = 0.15  # The share of a factor's variables that may be held at zero before it is quicker to drop them.


class Factor:
    """L L' is the block of a matrix, plus a ridge, on the variables in `order`.

    A variable that becomes free is appended. One that stops being free stays, and a multiplier holds it at zero.
    """

    def __init__(self) -> None:
        self.order: Indices = np.empty(0, np.intp)
        self.lower, self.ridge = np.empty((0, 0)), np.empty(0)

    def cover(self, matrix: Array, free: Mask, ridge: Array | None) -> bool:
        """Take in every free variable. False if their block is not positive definite."""
        count, used = len(self.order), free[self.order]
        if ridge is not None and np.count_nonzero(ridge[self.order] != self.ridge):
            return self._append(matrix, free, ridge, 0)
        if np.count_nonzero(used) == count:
            return self._append(matrix, free, ridge, count)
        if np.count_nonzero(used) > (1 - SPARE) * count and self._append(matrix, free, ridge, count):
            return True
        return self._append(matrix, free, ridge, int(used.argmin()))

    def solve(self, free: Mask, rhs: Array) -> Array:
        """The solution, in `order`, with all but the free ones held at zero."""
        used = free[self.order]
        half = blas.dtrsv(self.lower, rhs[self.order] * used, lower=1, overwrite_x=1)
        if len(held := (~used).nonzero()[0]):
            units = np.zeros((len(half), len(held)), order="F")
            units[held, np.arange(len(held))] = 1.0
            normals = blas.dtrsm(1.0, self.lower, units, lower=1, overwrite_b=1)
            half -= normals @ lapack.dposv(normals.T @ normals, half @ normals)[1]
        step: Array = used * blas.dtrsv(self.lower, half, lower=1, trans=1, overwrite_x=1)
        return step

    def _append(self, matrix: Array, free: Mask, ridge: Array | None, count: int) -> bool:
        """Keep the first `count` variables, and add the other free ones after them."""
        kept, missing = self.order[:count], free.copy()
        missing[kept] = False
        new = missing.nonzero()[0]
        if count == len(self.order) and not len(new):
            return True
        rows, top = matrix.take(new, 0), np.asfortranarray(self.lower[:count, :count])
        side, corner = rows.take(kept, 1), rows.take(new, 1)
        if ridge is not None:
            corner.ravel()[:: len(new) + 1] += ridge[new]
        sizes = corner.diagonal().copy()
        if side.size:
            side = blas.dtrsm(1.0, top, side.T, lower=1, overwrite_b=1).T
            corner -= side @ side.T
        corner, failed = lapack.dpotrf(corner.T, lower=1, overwrite_a=1, clean=0)
        if failed or np.count_nonzero(corner.diagonal() ** 2 < 1e-11 * sizes):
            return False
        self.order, self.lower = np.concatenate([kept, new]), corner
        self.ridge = np.zeros(len(self.order)) if ridge is None else ridge[self.order]
        if count:
            self.lower = np.empty((len(self.order),) * 2, order="F")
            self.lower[:count, :count], self.lower[count:, :count], self.lower[count:, count:] = top, side, corner
        return True
