"""The weighted least-squares subproblem, and cyclic coordinate descent on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oracle.core.arithmetic import Array
from oracle.reference.coordinate import Penalty, coordinate_update

SWEEPS = 3  # Q need not be minimised: any fall in it gives a direction in which the true objective falls.


@dataclass(frozen=True)
class Subproblem:
    """Q(beta) = sum_i w_i r_i^2 / 2 + penalty(beta), with the residual r = z - o - X beta.

    The working weights w include the 1 / n, and the intercept is an unpenalised column of ones. The updates need w and
    z only through the weighted columns and the weighted residual, so those are what is kept.
    """

    X: Array
    WX: Array  # w_i x_ij
    origin: Array  # The beta about which Q approximates the objective.
    Wr: Array  # w_i r_i at the origin.
    penalty: Penalty

    @cached_property
    def A(self) -> Array:
        """The curvatures A_j = sum_i w_i x_ij^2."""
        return np.asarray(np.sum(self.WX * self.X, axis=0))

    def weighted_residual(self, beta: Array) -> Array:
        return self.Wr - self.WX @ (beta - self.origin)

    def change(self, old: Array, new: Array) -> float:
        """Q(new) - Q(old)."""
        mean_Wr = (self.weighted_residual(old) + self.weighted_residual(new)) / 2
        return self.penalty.change(old, new) - float(mean_Wr @ (self.X @ (new - old)))

    def sweep(self, beta: Array) -> Iterator[int]:
        """Minimise Q over each coordinate of beta in turn, in place, and yield its index."""
        A, penalty = self.A, self.penalty
        Wr = self.weighted_residual(beta)
        for j in range(len(beta)):
            c = self.X[:, j] @ Wr + A[j] * beta[j]  # The association with the partial residual r + x_j beta_j.
            new = coordinate_update(A[j], c, penalty.l1[j], penalty.l2[j], penalty.lower[j], penalty.upper[j])
            if new != beta[j]:
                Wr -= self.WX[:, j] * (new - beta[j])
                beta[j] = new
            yield j

    def sweeps(self, beta: Array, count: int = SWEEPS) -> Iterator[int]:
        """One sweep does not reach the minimum, because each update changes the partial residuals of the others."""
        for _ in range(count):
            yield from self.sweep(beta)
