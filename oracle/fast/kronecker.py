"""Newton systems of a grouped squared error, in matrices with one row for each column and not for each coefficient."""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from oracle.core.arithmetic import Array, Indices, Mask
from oracle.core.families.base import Expansion
from oracle.fast.columns import Columns, products
from oracle.fast.gram import Gram, is_trustworthy
from oracle.fast.hessian import Hessian
from oracle.fast.penalties import Bend


class Kronecker(Hessian):
    """Every response has the same Gram matrix G, and each group's penalty adds a multiple of I less one rank.

    So Woodbury's identity applies. The systems that it does not fit, or solves badly, go to the full matrix.
    """

    def __init__(self, held: Columns, at: Expansion, variables: Indices) -> None:
        super().__init__(held, at, variables)
        self.shared = products(held.matrix[variables[:: held.width] // held.width], at.diagonal[0])
        self.diagonal = self.shared.diagonal().repeat(held.width)

    @cached_property
    def _full(self) -> Gram:
        return Gram(self.held, self.at, self.variables)

    def times(self, d: Array) -> Array:
        return super().times(d) if self.delicate else np.ravel(self.shared @ d.reshape(-1, self.held.width))

    def solve(self, free: Mask, rhs: Array, bend: Bend | None, noise: Array, guess: Array | None) -> Array:
        groups = free[:: self.held.width]
        whole = groups.any() and np.array_equal(groups.repeat(self.held.width), free)
        if whole and bend is not None and bend.radial is not None:
            d = self._woodbury(groups.nonzero()[0], rhs.reshape(bend.radial.shape), bend.diagonal, bend.radial)
            miss = self.times(d) + bend.times(d) - rhs
            if np.abs(miss).dot(np.abs(d)) < 1e-4 * rhs.dot(d) and is_trustworthy(d, rhs, self.diagonal):
                return d
        self._full.delicate = self.delicate
        d = self._full.solve(free, rhs, bend, noise, guess)
        self.delicate = self._full.delicate
        return d

    def _woodbury(self, groups: Indices, rhs: Array, diagonal: Array, radial: Array) -> Array:
        matrix, radial = self.shared.take(groups, 0).take(groups, 1), radial[groups]
        matrix.ravel()[:: len(groups) + 1] += diagonal[groups * self.held.width]
        root = lapack.dtrtri(lapack.dpotrf(matrix.T, lower=1, overwrite_a=1)[0], lower=1, overwrite_c=1)[0]
        inverse = root.T @ root
        plain = inverse @ rhs[groups]
        capacitance = np.eye(len(groups)) - inverse * (radial @ radial.T)
        shares = lapack.dposv(capacitance.T, np.vecdot(radial, plain), lower=1, overwrite_a=1)[1]
        d = np.zeros(rhs.shape)
        d[groups] = plain + inverse @ (shares[:, None] * radial)
        return d.ravel()
