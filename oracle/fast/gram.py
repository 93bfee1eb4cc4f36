"""The Hessian as a dense matrix, and Newton systems solved by Cholesky factors."""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from oracle.core.arithmetic import Array, Indices, Mask, Matrix
from oracle.core.families.base import Expansion
from oracle.fast.columns import Columns, is_even, outer, products, scaled, squares
from oracle.fast.factor import Factor
from oracle.fast.hessian import Hessian
from oracle.fast.penalties import Bend
from oracle.fast.singular import solve_delicately

WORTH_KEEPING = 80  # A smaller factor is quicker to compute afresh than to update.
CONDITION_LIMIT = 1e10  # Beyond this, the rounding of the matrix itself starts to spoil a step.


class Gram(Hessian):
    def __init__(self, held: Columns, at: Expansion, variables: Indices) -> None:
        super().__init__(held, at, variables)
        if len(held.shape) > 1:
            self.matrix, self.diagonal = _by_response(held, at, variables)
        else:
            Z = _chosen(held.matrix, variables)
            self.matrix = products(Z, at.diagonal) if at.coupling is None else self._rows(Z, Z)
            self.diagonal = self.matrix.diagonal() if at.coupling is None else squares(Z, at.diagonal)

    @cached_property
    def _factor(self) -> Factor:
        return Factor()

    def cost(self) -> float:
        count, n, held = len(self.variables), self.held.shape[-1], self.held
        # In multiplications of a matrix product, with what Python, sparse products and risk sets cost in those.
        risk_sets = self.at.coupling is not None and held.width == 1
        build = count * n * (count + (1500 if risk_sets else 30)) if held.dense else 2e7
        iteration = 2e6 + 16 * held.matrix.size * held.width + 400 * n
        return float((6e5 + build + count**3 / 2) / iteration)

    def extend(self, held: Columns, variables: Indices) -> None:
        """Add variables, at the same expansion. For a single response only."""
        old, new = len(self.variables), _chosen(held.matrix, variables)
        self.held, self.variables = held, np.concatenate([self.variables, variables])
        vars(self).pop("_own", None)
        rows = self._rows(new, held.matrix)[:, self.variables]
        matrix = np.empty((len(self.variables),) * 2)
        matrix[:old, :old], matrix[old:], matrix[:old, old:] = self.matrix, rows, rows[:, :old].T
        self.matrix = matrix
        self.diagonal = np.concatenate([self.diagonal, squares(new, self.at.diagonal)])

    def times(self, d: Array) -> Array:
        return super().times(d) if self.delicate else self.matrix.dot(d)

    def solve(self, free: Mask, rhs: Array, bend: Bend | None, noise: Array, guess: Array | None) -> Array:
        d, order = np.zeros(len(rhs)), free.nonzero()[0]
        if not len(order):
            return d
        if self._solve_plainly(d, free, order, rhs, bend) and is_trustworthy(d, rhs, self.diagonal):
            return d
        self.delicate = True
        d[order] = solve_delicately(self, self._block(order, bend), order, rhs, bend, noise)
        return d

    def _solve_plainly(self, d: Array, free: Mask, order: Indices, rhs: Array, bend: Bend | None) -> bool:
        """Fill in d, and say whether the factorisation succeeded."""
        multinomial = self.held.width > 1 and self.at.coupling is not None
        shifts = self._shifts(order) if multinomial and bend is None else None
        if len(order) >= WORTH_KEEPING and shifts is None and (bend is None or bend.radial is None):
            if covered := self._factor.cover(self.matrix, free, None if bend is None else bend.diagonal):
                d[self._factor.order] = self._factor.solve(free, rhs)
            return covered
        block = self._block(order, bend)
        if shifts is not None:  # A little curvature along them gives a long step, which some kink will stop.
            curvature = 1e-8 * self.diagonal[order[shifts]].mean(axis=1)
            block[shifts[:, :, None], shifts[:, None]] += curvature[:, None, None]
        _, d[order], failed = lapack.dposv(block.T, rhs[order], lower=1, overwrite_a=1)
        return not failed

    def _shifts(self, order: Indices) -> Indices | None:
        """The positions of the columns whose classes are all free. Shifting all of them leaves the loss as it is."""
        column, width = self.variables[order] // self.held.width, self.held.width
        starts = (column[: 1 - width] == column[width - 1 :]).nonzero()[0]
        return starts[:, None] + np.arange(width) if len(starts) else None

    def _rows(self, left: Matrix, right: Matrix) -> Array:
        """left H right'."""
        if self.held.dense and self.at.coupling is None and is_even(self.at.diagonal):
            return np.asarray(self.at.diagonal[0] * (left @ right.T))
        if self.held.dense:
            return np.asarray(self.at.hessian_times(left) @ right.T)
        if self.at.coupling is None:
            return np.asarray((right @ scaled(left, self.at.diagonal).T).toarray().T, order="C")
        batch = 2**20 // left.shape[1] + 1
        parts = (self.at.hessian_times(left[at : at + batch].toarray()) for at in range(0, left.shape[0], batch))
        return np.vstack([part @ right.T for part in parts])

    def _block(self, order: Indices, bend: Bend | None) -> Array:
        block = self.matrix.take(order, 0).take(order, 1)
        if bend is not None:
            bend.add_to(block, order)
        return block


def is_trustworthy(d: Array, rhs: Array, diagonal: Array) -> bool:
    """Whether the curvature along the solution d is far above the rounding error of the matrix."""
    return bool((diagonal * d).dot(d) <= CONDITION_LIMIT * rhs.dot(d))


def _chosen(Z: Matrix, rows: Indices) -> Matrix:
    """Z[rows] for increasing rows, without a copy if they are the last few."""
    start = Z.shape[0] - len(rows)
    return (Z[start:] if start else Z) if len(rows) and rows[0] == start else Z[rows]


def _by_response(held: Columns, at: Expansion, variables: Indices) -> tuple[Array, Array]:
    """The matrix and its uncoupled diagonal when there are several responses."""
    column, response = np.divmod(variables, held.width)
    if at.coupling is None:  # Every response has the same block.
        rows, position = np.unique(column, return_inverse=True)
        matrix = products(held.matrix[rows], at.diagonal[0]).take(position, 0).take(position, 1)
        matrix *= response[:, None] == response
        return matrix, matrix.diagonal()
    # The multinomial's coupling within a row is d d' / sum(d), where d is that row's diagonal.
    members = [np.flatnonzero(response == k) for k in range(held.width)]
    blocks = [held.matrix[column[chosen]] for chosen in members]
    roots = [scaled(Z, d) for Z, d in zip(blocks, at.diagonal / np.sqrt(at.diagonal.sum(axis=0)), strict=True)]
    if held.dense:
        matrix = -outer(np.concatenate(roots))
    else:
        from scipy import sparse

        matrix = -outer(sparse.vstack(roots, format="csr"))
    diagonal, stop = np.empty(len(variables)), 0
    for chosen, Z, d in zip(members, blocks, at.diagonal, strict=True):
        block, start, stop = products(Z, d), stop, stop + len(chosen)
        matrix[start:stop, start:stop] += block
        diagonal[chosen] = block.diagonal()
    position = np.concatenate(members).argsort()
    return matrix.take(position, 0).take(position, 1), diagonal
