"""A Problem with one response per row, as plain arrays: its objective P, and the subproblem Q that approximates it."""

from functools import cached_property
from typing import cast

import numpy as np

from oracle.core.arithmetic import Array
from oracle.core.families.base import Loss, SingleLoss
from oracle.core.problem import Problem
from oracle.reference.coordinate import Penalty
from oracle.reference.subproblem import Subproblem

FARTHEST = 1e10  # The most that z may differ from eta, where a loss flattens out and its curvature underflows.


def working_response(loss: Loss, eta: Array) -> tuple[Array, Array]:
    """The z and w for which sum_i w_i (z_i - eta_i)^2 / 2 has the same slope and curvature as the loss at eta."""
    at = loss.expand(eta)
    w = at.diagonal if loss.quadratic else np.maximum(at.diagonal, abs(at.gradient) / FARTHEST)
    return eta - at.gradient / np.where(w > 0, w, 1.0), w


class Model:
    """beta[0] is the intercept, which bounds hold at 0 if the problem has none. The coefficients follow it."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.loss, self.offset = problem, problem.sample.loss, problem.sample.offset
        design = problem.sample.design
        X = design.columns(np.arange(problem.p))
        # Centring only moves the intercept, and stops the columns from competing with it.
        self.centre = problem.sample.moments.mean if self.absorbs_shifts() else np.zeros(problem.p)
        centred = (X.toarray() if design.sparse else X) - self.centre
        self.X: Array = np.asfortranarray(np.insert(centred, 0, 1.0, axis=1))
        lower, upper = problem.box
        limit = np.inf if problem.intercept else 0.0
        self.penalty = Penalty(np.r_[0, problem.l1], np.r_[0, problem.l2], np.r_[-limit, lower], np.r_[limit, upper])

    def absorbs_shifts(self) -> bool:
        """Whether adding a constant to a column leaves the best coefficients as they are."""
        return self.problem.intercept

    def eta(self, beta: Array) -> Array:
        return self.offset + (self.X @ beta).reshape(self.offset.shape)

    def objective(self, beta: Array) -> float:
        """P(beta)."""
        return float(self.loss.expand(self.eta(beta)).value) + self.penalty.change(0 * beta, beta)

    def approximate(self, beta: Array) -> Subproblem:
        """Q about beta."""
        eta = self.eta(beta)
        z, w = working_response(self.loss, eta)
        return Subproblem(self.X, w[:, None] * self.X, beta, w * (z - eta), self.penalty)

    def cold_start(self) -> Array:
        """Coefficients as near to zero as their bounds allow, and an intercept that about fits the mean response."""
        beta = np.zeros(self.X.shape[1])
        if self.problem.intercept:
            loss = cast(SingleLoss, self.loss)
            beta[0] = loss.link(loss.w @ loss.y) - loss.w @ self.offset
        return np.clip(beta, self.penalty.lower, self.penalty.upper)

    def size(self, P: float) -> float:
        """The loss that there is to explain, which tolerances are shares of, given the objective reached so far.

        The cold start's loss can overstate it, so P caps it. The floor keeps tolerances above the rounding of y.
        """
        unit, saturated = self.loss.unit(), float(self.loss.saturated())
        return max(min(P + unit, self._cold_loss) - saturated, 1e-4 * unit)

    @cached_property
    def _cold_loss(self) -> float:
        return float(self.loss.expand(self.eta(self.cold_start())).value)

    def pack(self, coef: Array, intercept: Array) -> Array:
        """The beta for a caller's coefficients and intercept, moved inside the bounds."""
        beta = np.r_[intercept + self.centre @ coef, coef]
        return np.asarray(np.clip(beta, self.penalty.lower, self.penalty.upper))

    def unpack(self, beta: Array) -> tuple[Array, float | Array]:
        coef = beta[1:].copy()
        return coef, float(beta[0] - self.centre @ coef) if self.problem.intercept else 0.0
