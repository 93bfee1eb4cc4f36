"""The columns that a fit may use, and the search of X for more."""

import math
from functools import cached_property

import numpy as np

from oracle.core.arithmetic import Array, Indices
from oracle.core.problem import Problem
from oracle.core.solution import Solution
from oracle.fast.columns import Columns, Store
from oracle.fast.penalties import GroupLasso, Lasso

EPS = 2.0**-52
FIRST_BATCH = 32  # Columns. Each later batch is as large as the support.
NEARLY = 0.9  # A column whose pull is this share of its penalty is brought in along with those that exceed it.


class WorkingSet:
    """The intercept and the held columns of X, centred, with their penalty at lam = 1.

    Coefficients x are flat, with K for each column, and in units of `response_scale`. The intercept comes first.
    """

    def __init__(self, problem: Problem, w: Array, everything: bool, level: Array | float) -> None:
        self.level = level  # What has been subtracted from y, and must be added to the intercept.
        self.problem, self.w, self.design = problem, w, problem.sample.design
        self.first = int(problem.intercept)  # The position of the first column of X.
        self.K = math.prod(problem.coef_shape[1:])
        centre = problem.intercept or problem.family == "cox"  # The partial likelihood ignores a shift.
        self.store = Store(self.design, w, intercept=problem.intercept, centre=centre)
        self.l1 = self.l2 = problem.penalty_factor
        if problem.standardize:
            self.l1, self.l2 = self.l1 * (scale := problem.scale), self.l2 * scale**2
        self.l1, self.l2 = problem.alpha * self.l1, (1 - problem.alpha) * self.l2
        self.box: tuple[Array, Array] | None = None
        if problem.standardize or problem.given["lower"] is not None or problem.given["upper"] is not None:
            box = problem.box
            self.box = box if np.isfinite(box).any() else None
        self.rounding = EPS * (4 + math.sqrt(len(w)) / 16)  # Of a sum over the rows, relative to its terms.
        # A squared error needs only one Gram matrix, so a larger one is worth the rounds that it saves.
        self.batch = min(max(FIRST_BATCH, len(w) // 2), 256) if problem.sample.family.quadratic else FIRST_BATCH
        self.held: Indices = np.empty(0, np.intp)
        self.means, self.norms = np.empty(0), np.ones(self.first * self.K)
        self.add(np.arange(problem.p) if everything else self._essential())

    @property
    def complete(self) -> bool:
        return len(self.held) == self.problem.p

    def add(self, which: Indices) -> None:
        if len(which):
            means, norms = self.store.add(which)
            self.held, self.means = np.concatenate([self.held, which]), np.concatenate([self.means, means])
            self.norms = np.concatenate([self.norms, norms.repeat(self.K)])
        self.columns = Columns(self.store.matrix, self.K, self.problem.sample.offset.shape)
        l2 = self._spread(self.l2) if self.problem.alpha < 1 else None
        if self.problem.grouped and self.K > 1:
            self.penalty: Lasso = GroupLasso(self._spread(self.l1), l2, self._bounds(), self.K)
        else:
            self.penalty = Lasso(self._spread(self.l1), l2, self._bounds())

    def penalty_at(self, lam: float, x: Array) -> Lasso:
        """The penalty at lam. If that is inf, each penalised coefficient is pinned where it is."""
        if lam < np.inf:
            penalty = self.penalty.scaled(lam) if lam else Lasso(np.zeros(len(x)), None, self.penalty.bounds)
        else:
            penalty = Lasso(np.zeros(len(x)), None, self.penalty.bounds).pinning(self.penalised(), x)
        if self.problem.family == "multinomial":  # A shift of all classes changes nothing, so hold one class still.
            penalty = penalty.pinning(self.loose(lam) * self.K + self.commonest, x)
        return penalty

    def penalised(self) -> Indices:
        return self._spread(self.problem.penalty_factor).nonzero()[0]

    @cached_property
    def commonest(self) -> int:
        return int((self.w @ self.problem.sample.y).argmax())

    def pulls(self, residual: Array) -> Array:
        """For each column that is not held, an upper bound on the lam below which it leaves zero. One pass over X."""
        if self.first:
            residual = residual - residual.sum(axis=-1, keepdims=True) * self.w
        gradient = self.design.tdot(residual)
        # The product is not centred, so allow for its rounding. Held columns get an accurate one.
        slack = self.rounding * math.sqrt(self.problem.sample.squares * np.vdot(residual, residual))
        if self.box:
            size = np.maximum((slack + gradient) * (self.box[0] < 0), (slack - gradient) * (self.box[1] > 0)).clip(0)
        else:
            size = np.abs(gradient) + slack
        if size.ndim > 1:
            size = np.linalg.norm(size, axis=0) if self.problem.grouped else size.max(axis=0)
        size[self.held] = 0.0
        pulls: Array = np.divide(size, self.l1, out=size, where=size > 0)
        return pulls

    def entrants(self, pulls: Array, lam: float, support: int, most: int = 0) -> Indices:
        """The columns to add next: none if no pull exceeds lam, and otherwise those that pull hardest.

        Their pulls are set to 0, as for any held column. `most` overrides the usual size of a batch.
        """
        if not pulls.max() > lam:
            return self.held[:0]
        which = (pulls > NEARLY * lam).nonzero()[0]
        quota = most or max(self.batch, support, len(self.held) // 2)
        if not most and len(pulls) - len(self.held) <= min(quota, 1.5 * len(which)):  # The rest will save passes.
            pulls[:], pulls[self.held] = np.inf, 0.0
            which = pulls.nonzero()[0]
        # With no lasso term every column ends up in the fit, unless nothing is penalised and fewer span the rows.
        selects = self.problem.alpha > 0 if lam else len(pulls) > len(self.w)
        if len(which) > quota and (most or selects):
            which = np.sort(which[pulls[which].argpartition(-quota)[-quota:]])
        pulls[which] = 0.0
        return which

    def loose(self, lam: float) -> Indices:
        """The positions of the columns, with the intercept's, that have neither penalty nor bounds."""
        loose = (self.problem.penalty_factor[self.held] == 0) | (lam == 0)
        if self.box:
            loose &= np.isinf(self.box[0][self.held]) & np.isinf(self.box[1][self.held])
        return np.concatenate([np.ones(self.first, bool), loose]).nonzero()[0]

    def flatten(self, coef: Array, intercept: Array) -> Array:
        """An answer in the units of X as x. Columns that are not held are dropped."""
        rows = coef[self.held].reshape(-1, self.K)
        if self.first:
            rows = np.vstack([intercept - self.level + self.means @ rows, rows])
        scale = self.problem.response_scale
        return (rows if scale is None else rows / scale).ravel()

    def solution(self, x: Array, lam: float, objective: float, converged: bool) -> Solution:
        """The inverse of `flatten`."""
        problem = self.problem
        rows = x.reshape(-1, *problem.coef_shape[1:])
        if problem.response_scale is not None:
            rows = self._unscaled(rows, problem.response_scale)
        coef = np.zeros(problem.coef_shape)
        coef[self.held] = rows[self.first :] + 0.0  # No -0.
        if self.first:
            intercept = self.level + (rows[0] - self.means.dot(rows[1:]))
        else:
            intercept = np.zeros(problem.coef_shape[1:])
        if problem.family == "multinomial":
            intercept -= intercept.mean()
            loose = self.held[self.loose(lam)[self.first :] - self.first]
            coef[loose] -= coef[loose].mean(axis=1, keepdims=True)
        return Solution(coef, intercept if intercept.ndim else float(intercept), objective, converged)

    def _essential(self) -> Indices:
        """The columns that the null fit needs: the unpenalised, and those whose bounds exclude 0."""
        needed = self.problem.penalty_factor == 0
        if self.box:
            needed |= (self.box[0] > 0) | (self.box[1] < 0)
        return np.flatnonzero(needed)

    def _spread(self, by_column: Array, for_intercept: float = 0.0) -> Array:
        values = np.empty(self.first + len(self.held))
        values[: self.first], values[self.first :] = for_intercept, by_column[self.held]
        return values if self.K == 1 else values.repeat(self.K)

    def _bounds(self) -> tuple[Array, Array] | None:
        if not self.box:
            return None
        lower, upper = self._spread(self.box[0], -np.inf), self._spread(self.box[1], np.inf)
        if self.problem.response_scale is None:
            return lower, upper
        scale = np.resize(self.problem.response_scale, len(lower))
        return lower / scale, upper / scale

    def _unscaled(self, rows: Array, scale: Array) -> Array:
        """rows * scale, with what was on a bound still exactly on it."""
        result = rows * scale
        for side, infinity in zip(self.box or (), (-np.inf, np.inf), strict=False):
            bound = self._spread(side, infinity).reshape(rows.shape)
            result = np.where(np.sign(infinity) * (rows - bound / scale) >= 0, bound, result)
        return result
