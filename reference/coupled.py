"""Cox, multinomial and mgaussian: the same solver, where the working weights form a matrix W and not a diagonal."""

from dataclasses import astuple

import numpy as np

from oracle.core.arithmetic import Array
from oracle.core.problem import Problem
from oracle.reference.coordinate import Penalty
from oracle.reference.grouped import GroupedSubproblem, GroupPenalty
from oracle.reference.model import FARTHEST, Model
from oracle.reference.subproblem import Subproblem

FIRMING = 1e-12  # These losses ignore a common shift of eta. This share of the diagonal keeps W positive along it.


class CoupledModel(Model):
    """W is the Hessian of the loss in eta, and W r is minus its gradient."""

    def approximate(self, beta: Array) -> Subproblem:
        at = self.loss.expand(self.eta(beta))
        columns = self.X.T.reshape(-1, *self.offset.shape)
        weighted = at.hessian_times(columns)
        if not self.loss.quadratic:
            weighted += (FIRMING * at.diagonal + abs(at.gradient) / FARTHEST) * columns
        WX, Wr = weighted.reshape(len(beta), -1).T, -at.gradient.ravel()
        if isinstance(self.penalty, GroupPenalty):
            return GroupedSubproblem(self.X, WX, beta, Wr, self.penalty)
        return Subproblem(self.X, WX, beta, Wr, self.penalty)


class CoxModel(CoupledModel):
    def absorbs_shifts(self) -> bool:
        """The partial likelihood compares rows, so columns can be centred although there is no intercept."""
        return True


class MultiResponseModel(CoupledModel):
    """The K linear predictors stacked into one, with a copy of each column of X for each of them.

    beta holds the intercepts and then the rows of coef, all over the response scales, as the penalty sees them.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        K = problem.coef_shape[1]
        self.scale = np.ones(K) if problem.response_scale is None else problem.response_scale
        stacked = np.einsum("ij,kl->kijl", self.X, np.diag(self.scale))
        self.X = np.asfortranarray(stacked.reshape(self.offset.size, -1))
        l1, l2, lower, upper = astuple(self.penalty)
        parts = np.repeat(l1, K), np.repeat(l2, K), self._flat(lower[:, None]), self._flat(upper[:, None])
        self.penalty = GroupPenalty(*parts, K) if problem.grouped else Penalty(*parts)

    def _flat(self, rows: Array) -> Array:
        return (rows / self.scale).ravel()

    def cold_start(self) -> Array:
        means = np.average(self.loss.y, axis=0, weights=self.loss.weights)
        links = np.log(means) if self.problem.family == "multinomial" else means
        return self.pack(np.zeros(self.problem.coef_shape), links - self.offset @ self.loss.w)

    def pack(self, coef: Array, intercept: Array) -> Array:
        beta = self._flat(np.vstack([intercept + self.centre @ coef, coef]))
        return np.clip(beta, self.penalty.lower, self.penalty.upper)

    def unpack(self, beta: Array) -> tuple[Array, Array]:
        rows = beta.reshape(-1, len(self.scale))
        coef = rows[1:] * self.scale
        for bound in self.problem.box:  # Scaling there and back must not move a coefficient off its bound.
            coef = np.where(rows[1:] == bound[:, None] / self.scale, bound[:, None], coef)
        intercept = rows[0] * self.scale - self.centre @ coef
        if self.problem.family == "multinomial":  # Only their differences matter.
            intercept -= intercept.mean()
        return coef, intercept
