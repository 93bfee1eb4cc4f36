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

WORTH_KEEPING = 80  # A smaller factor is quicker to compute afresh than to update.
CONDITION_LIMIT = 1e10  # Beyond this, the rounding of the matrix itself starts to spoil a step.
FLAT = 1e-21  # Columns that cancel to this relative curvature count as dependent.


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
        count, n = len(self.variables), self.held.shape[-1]
        entries = self.held.matrix.size * self.held.width
        build = count * n * (count + 30 + 1500 * (self.at.coupling is not None and self.held.width == 1))
        return float(((build if self.held.dense else 2e7) + count**3 / 2) / (2e6 + 16 * entries + 400 * n))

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
        shifts = self._shifts(order) if bend is None and self.held.width > 1 and self.at.coupling else None
        if len(order) < WORTH_KEEPING or shifts is not None or (bend is not None and bend.radial is not None):
            block = self._block(order, bend)
            if shifts is not None:  # A little curvature along them gives a long step, which some kink will stop.
                block[shifts[:, :, None], shifts[:, None]] += (
                    1e-8 * self.diagonal[order[shifts]].mean(axis=1)[:, None, None]
                )
            _, step, failed = lapack.dposv(block.T, rhs[order], 1, 1, 1)
        elif not (failed := not self._factor.cover(self.matrix, free, None if bend is None else bend.diagonal)):
            order, step = self._factor.solve(free, rhs)
        if not failed:
            d[order] = step
            if (self.diagonal * d).dot(d) <= CONDITION_LIMIT * rhs.dot(d):
                return d
        self.delicate, order = True, free.nonzero()[0]
        d[order] = self._solve_delicately(order, rhs[order], bend, noise[order])
        return d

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

    def _solve_delicately(self, order: Indices, rhs: Array, bend: Bend | None, noise: Array) -> Array:
        """Solve a system that is singular, or too nearly so for its matrix to hold.

        A damped factor gives directions that are roughly conjugate. Their curvatures, taken from the columns
        themselves, are accurate to about the square of the rounding error, and a second factor finishes the job. A
        flat direction then gives a huge step if the objective falls along it, and none if its slope is only noise.
        """
        diagonal = self.diagonal[order] if bend is None else self.diagonal[order] + bend.diagonal[order]
        scale = np.sqrt(np.where(diagonal > 1e-200, diagonal, 1e-200))
        rough = _conjugate_rows(self._block(order, bend) / scale / scale[:, None], 1e-14) / scale
        directions = np.zeros((len(order), len(self.variables)))
        directions[:, order] = rough
        conjugate = _conjugate_rows(self._curvatures(directions, bend), 1e-12) @ rough
        slopes = conjugate @ rhs
        noise = np.abs(conjugate) @ (noise + 2e-15 * scale * np.abs(rhs / scale).max())
        flat = np.linalg.norm(conjugate * scale, axis=1) > FLAT**-0.5
        return np.asarray(np.where(flat & (np.abs(slopes) < 1e3 * noise), 0.0, slopes) @ conjugate)

    def _curvatures(self, directions: Array, bend: Bend | None) -> Array:
        """D (Hessian + bend) D', from the changes in eta that the rows of D cause."""
        columns, places = self._own
        count = len(directions)
        spread = np.zeros((count, columns.matrix.shape[0], columns.width))
        spread.reshape(count, -1)[:, places] = directions
        changes = (spread.transpose(0, 2, 1).reshape(count * columns.width, -1) @ columns.matrix).reshape(
            count, *columns.shape
        )
        curvatures: Array = self.at.hessian_times(changes).reshape(count, -1) @ changes.reshape(count, -1).T
        return curvatures if bend is None else curvatures + bend.times(directions) @ directions.T


def _conjugate_rows(matrix: Array, damping: float) -> Array:
    """B with B (matrix + damping) B' = I, after as much more damping as it takes.

    Pivoting leaves the flat directions till last, where their rounding errors cannot leak into the others.
    """
    if not np.isfinite(matrix).all():
        return np.full(matrix.shape, np.nan)
    while True:
        factor, pivots, _, failed = lapack.dpstrf(matrix + damping * np.eye(len(matrix)), tol=damping / 2, lower=1)
        if not failed:
            return np.asarray(lapack.dtrtri(np.tril(factor), lower=1)[0][:, pivots.argsort()])
        damping *= 10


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
