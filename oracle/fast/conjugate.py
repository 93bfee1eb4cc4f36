"""Newton systems too large to factorise, solved by preconditioned conjugate gradients."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from oracle.core.arithmetic import Array, Mask
from oracle.fast.hessian import Hessian
from oracle.fast.penalties import Bend

MOST_ITERATIONS = 300
Preconditioner = Callable[[Array], Array]


class Iterative(Hessian):
    """For large sparse supports. The preconditioner is the diagonal of the centred columns."""

    exact = False
    loosest = 0.1
    iterations = 0

    def solve(self, free: Mask, rhs: Array, bend: Bend | None, noise: Array, guess: Array | None) -> Array:
        mask: Array = free.astype(float)

        def times(d: Array) -> Array:
            return mask * (self.times(d) if bend is None else self.times(d) + bend.times(d))

        precondition = self.preconditioner(free, bend)
        residual = mask * rhs
        enough = max(
            min(self.tolerance, self.loosest) ** 2 * residual.dot(precondition(residual)),
            noise.dot(precondition(noise)) / 400,
        )
        d = np.zeros(len(rhs))
        if guess is not None:
            d = mask * guess
            residual -= times(d)
        direction = precondition(residual)
        size = residual.dot(direction)
        for _ in range(MOST_ITERATIONS):
            if not size > enough:
                return d
            product = times(direction)
            self.iterations += 1
            curvature = direction.dot(product)
            if not curvature > 1e-14 * size:  # The system is singular, and the objective falls along this direction.
                d += 1e14 * direction
                break
            d += size / curvature * direction
            residual -= size / curvature * product
            scaled = precondition(residual)
            size, previous = residual.dot(scaled), size
            direction = scaled + size / previous * direction
        self.struggling = True
        return d

    @cached_property
    def _means(self) -> Array:
        """The regression of each other column on the first, which is the intercept's if there is one."""
        first = np.zeros(len(self.variables))
        first[0] = 1.0
        column = self.times(first)
        return column / column[0] - first if column[0] > 0 else 0 * first

    def preconditioner(self, free: Mask, bend: Bend | None) -> Preconditioner:
        means = self._means * free * free[0]
        diagonal = np.maximum(self.diagonal - self.diagonal[0] * means**2, 1e-6 * self.diagonal)
        if bend is not None:
            diagonal += bend.diagonal
        inverse = free / np.where(diagonal, diagonal, 1.0)

        def precondition(residual: Array) -> Array:
            d: Array = inverse * (residual - residual[0] * means)
            d[0] -= means.dot(d)
            return d

        return precondition


class Dual(Iterative):
    """For a ridge term on more dense columns than there are rows.

    The preconditioner inverts each response's block through an n x n matrix (Woodbury's identity). It is exact
    unless the loss couples rows or responses, or the penalty is grouped.
    """

    loosest = 1e-4

    def preconditioner(self, free: Mask, bend: Bend | None) -> Preconditioner:
        assert bend is not None
        # Too slight a ridge would cancel to nothing below. The iterations make up for raising it.
        ridge = np.maximum(bend.diagonal, np.where(bend.diagonal, 1e-11, 1e-6) * self.diagonal)
        width, blocks = self.held.width, []
        for response, curvature in enumerate(self.at.diagonal.reshape(width, -1)):
            members = np.flatnonzero(free & (self.variables % width == response) & (ridge > 0))
            scale = ridge[members] ** -0.5
            root = self.held.matrix[self.variables[members] // width]
            root *= np.sqrt(curvature)
            root *= scale[:, None]
            kernel = root.T @ root
            kernel.ravel()[:: len(kernel) + 1] += 1.0
            blocks.append((members, scale, root, lapack.dpotrf(kernel.T, lower=1, overwrite_a=1, clean=0)[0]))

        def precondition(residual: Array) -> Array:
            d = np.zeros(len(residual))
            for members, scale, root, factor in blocks:
                scaled = scale * residual[members]
                d[members] = scale * (scaled - root @ lapack.dpotrs(factor, scaled @ root, lower=1)[0])
            return d

        return precondition
