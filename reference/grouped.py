"""The grouped penalty, which keeps or drops a column's K coefficients together. They lie side by side in beta."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oracle.core.arithmetic import Array, Indices
from oracle.reference.coordinate import Penalty
from oracle.reference.subproblem import Subproblem


def group_update(A: float, c: Array, l1: float, l2: float, lower: Array, upper: Array) -> Array:
    """Minimise (A + l2) |b|^2 / 2 - c . b + l1 |b| over lower <= b <= upper, where |b| is the Euclidean norm.

    >>> wide = np.full(2, np.inf)
    >>> group_update(1.0, np.array([3.0, 4.0]), 2.5, 0.0, -wide, wide)
    array([1.5, 2. ])

    Clipping that answer to the bounds would be wrong: a clipped entry shortens b, which shrinks the others further.

    >>> group_update(1.0, np.array([3.0, 4.0]), 2.5, 0.0, -wide, np.array([0.0, np.inf]))
    array([0. , 1.5])
    """
    from scipy.optimize import brentq

    D, nearest = A + l2, np.clip(0.0, lower, upper)
    pull = np.where(np.where(c > 0, upper > 0, lower < 0), c, 0.0)  # The part of c that the bounds let b follow.
    if D <= 0 or not pull.any() or (not nearest.any() and np.linalg.norm(pull) <= l1):
        return np.asarray(nearest)
    unbounded: Array = pull * (1 - l1 / np.linalg.norm(pull)) / D
    if l1 == 0 or np.all((lower <= unbounded) & (unbounded <= upper)):
        return np.clip(unbounded, lower, upper)

    # If the minimiser has norm t, then the lasso term acts on it as a ridge of weight l1 / t.
    def ridge(t: float) -> Array:
        return np.clip(c / (D + l1 / t), lower, upper)

    longest = 2 * float(np.linalg.norm(np.clip(c / D, lower, upper)))
    shortest = longest * 1e-30
    if np.linalg.norm(ridge(shortest)) <= shortest:
        return np.asarray(nearest)
    return ridge(brentq(lambda t: np.linalg.norm(ridge(t)) / t - 1, shortest, longest, xtol=shortest, maxiter=500))


@dataclass(frozen=True)
class GroupPenalty(Penalty):
    """sum_j l1_j |beta_j| + l2_j |beta_j|^2 / 2, where beta_j is a group of K entries that share their l1 and l2."""

    K: int

    def totals(self, values: Array) -> Array:
        """For each entry, the sum over its group."""
        return np.repeat(values.reshape(-1, self.K).sum(axis=1), self.K)

    def norms(self, beta: Array) -> Array:
        return np.sqrt(self.totals(beta**2))

    def directions(self, beta: Array) -> Array:
        """The gradient of the groups' norms, and 0 in a group that is zero."""
        return _ratio(beta, self.norms(beta))

    def bending(self, beta: Array, free: Indices) -> Array:
        """The Hessian of the lasso term in the entries `free`: l1 (I - u u') / |b| for a group b of direction u."""
        u, group = self.directions(beta)[free], free // self.K
        across = np.eye(len(free)) - np.outer(u, u) * np.equal.outer(group, group)
        return np.asarray(across * _ratio(self.l1, self.norms(beta))[free])

    def change(self, old: Array, new: Array) -> float:
        squares = (new - old) * (new + old)
        return float(self.l1 @ _ratio(squares, self.norms(new) + self.norms(old)) + self.l2 @ squares / 2)

    def violations(self, beta: Array, g: Array) -> Array:
        smooth = Penalty(0 * self.l1, self.l2, self.lower, self.upper)
        left = smooth.violations(beta, g - self.l1 * self.directions(beta))
        # At zero the lasso term can cancel any pull whose norm is up to l1.
        cancelled = np.where(self.norms(beta) == 0, _ratio(self.l1, self.norms(left)), 0.0)
        return np.asarray(left * np.maximum(1 - cancelled, 0))


@dataclass(frozen=True)
class GroupedSubproblem(Subproblem):
    penalty: GroupPenalty

    @cached_property
    def groups(self) -> list[tuple[slice, float]]:
        """Each group's place in beta, and the most curvature that Q has in any direction within it."""
        K = self.penalty.K
        places = [slice(first, first + K) for first in range(0, len(self.origin), K)]
        return [(j, float(np.linalg.eigvalsh(self.X[:, j].T @ self.WX[:, j])[-1])) for j in places]

    def sweep(self, beta: Array) -> Iterator[int]:
        """For each group, minimise the round bowl that touches Q at beta and lies above it. That lowers Q too."""
        penalty = self.penalty
        Wr = self.weighted_residual(beta)
        for j, A in self.groups:
            c = self.X[:, j].T @ Wr + A * beta[j]
            new = group_update(A, c, penalty.l1[j][0], penalty.l2[j][0], penalty.lower[j], penalty.upper[j])
            Wr -= self.WX[:, j] @ (new - beta[j])
            beta[j] = new
            yield j.start


def _ratio(numerator: Array, denominator: Array) -> Array:
    """The quotient, and 0 where the denominator is 0."""
    return numerator / np.where(denominator > 0, denominator, np.inf)
