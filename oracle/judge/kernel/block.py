"""The problem restricted to the intercept and some columns, with every quantity enclosed.

A point x has shape (1 + k,) or (K, 1 + k). Entry 0 is the intercept: an unpenalised coefficient on a column of ones,
bounded to 0 when there is none. Coefficients of the other columns of X are 0.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from oracle.core.arithmetic import Array, Indices, Mask, Numbers
from oracle.core.families.base import Expansion, Loss
from oracle.core.problem import Problem
from oracle.core.stacking import stacked_box
from oracle.judge.kernel.balls import BALLS, EPS, TINY, Ball
from oracle.judge.kernel.enclosing import Columns, Enclosing

BATCH = 2**18  # Entries of the linear predictors that are in memory at once while a Hessian is built.


@dataclass(frozen=True)
class Block:
    problem: Problem
    ar: Enclosing
    which: Indices  # Sorted.
    Z: Columns

    @classmethod
    def of(cls, problem: Problem, ar: Enclosing, which: Indices) -> "Block":
        may_shift = problem.intercept or problem.family == "cox"  # An intercept absorbs it, and Cox does not see it.
        return cls(problem, ar, which, ar.columns(problem.sample, which, may_shift=may_shift))

    def narrowed(self, entries: Mask) -> tuple["Block", Indices]:
        """The block of just the columns that these entries lie in, and where its entries stand in this one."""
        positions = np.flatnonzero(np.atleast_2d(entries)[:, 1:].any(axis=0))
        narrow = Block(self.problem, self.ar, self.which[positions], self.Z.take(positions))
        return narrow, np.concatenate([[0], positions + 1])

    @cached_property
    def in_floats(self) -> "Block":
        """The same columns, not shifted, in double-precision balls."""
        return Block(self.problem, BALLS, self.which, BALLS.columns(self.problem.sample, self.which, may_shift=False))

    @property
    def loss(self) -> Loss:
        return self.problem.sample.loss_in(self.ar)

    @cached_property
    def box(self) -> tuple[Array, Array]:
        (lower, upper), kept = stacked_box(self.problem), np.concatenate([[0], self.which + 1])
        return lower[kept], upper[kept]

    @cached_property
    def factor(self) -> Array:
        return np.concatenate([[0.0], self.problem.penalty_factor[self.which]])

    @cached_property
    def penalised(self) -> Mask:
        return (self.factor > 0) & (self.problem.lam > 0)

    @cached_property
    def strengths(self) -> tuple[Numbers, Numbers]:
        """l1 and l2, the weights of |b_j| and of b_j^2 / 2."""
        problem, ar = self.problem, self.ar
        lam, alpha, factor = ar.lift(problem.lam), ar.lift(problem.alpha), ar.lift(self.factor)
        l1, l2 = factor * (lam * alpha), factor * (lam * (1 - alpha))
        if not problem.standardize:
            return l1, l2
        variance = ar.join([ar.lift(np.ones(1)), ar.variances(problem.sample, self.which)])
        return l1 * ar.sqrt(variance), l2 * variance

    def scaled(self, x: Numbers, power: int) -> Numbers:
        """x times (power 1) or over (power -1) each response's scale. The penalty sees coefficients over it."""
        t = self.problem.response_scale
        return x if t is None else x * t[:, None] if power > 0 else x / t[:, None]

    def size(self, x: Numbers) -> Numbers:
        """|x|, or each column's Euclidean norm under the grouped penalty."""
        return self.ar.sqrt(self.ar.sum(x * x, axis=0)) if self.problem.grouped else abs(x)

    def point(self, values: Array) -> Numbers:
        """The point with these floats as intercept and coefficients, in the variables of the shifted columns."""
        if not (self.problem.intercept and len(shifted := np.flatnonzero(self.Z.shift))):
            return self.ar.lift(values)
        mid, rad = values.copy(), np.zeros(values.shape)
        for row, error in zip(np.atleast_2d(mid), np.atleast_2d(rad), strict=True):
            exact = Fraction(row[0]) + sum(Fraction(self.Z.shift[j]) * Fraction(row[j + 1]) for j in shifted)
            row[0] = float(exact) if abs(exact) < 1e308 else np.nan
            error[0] = abs(row[0]) * EPS + TINY
        return Ball(mid, rad)

    def predict(self, x: Numbers) -> Numbers:
        """Z x. With no columns it is the same for every row, and is left to broadcast."""
        return x[..., :1] + self.Z.dot(x[..., 1:]) if len(self.which) else x

    def linear_predictor(self, x: Numbers) -> Numbers:
        if len(self.which) and self.problem.given["offset"] is None:
            return self.predict(x)
        return self.predict(x) + self.problem.sample.offset

    def gradient(self, theta: Numbers) -> Numbers:
        """The transpose of `predict`."""
        total = self.ar.sum(theta[..., None, :], axis=-1)
        return self.ar.join([total, self.Z.tdot(theta)]) if len(self.which) else total

    def hessian(self, expansion: Expansion, entries: Mask) -> Numbers:
        """The Hessian of the loss in these entries of x."""
        count, rows = int(entries.sum()), []
        step = BATCH // self.problem.sample.offset.size + 1
        for start in range(0, count, step):
            basis = np.zeros((min(step, count - start), *entries.shape))
            basis[:, entries] = np.eye(len(basis), count, start)
            rows.append(self.gradient(expansion.hessian_times(self.predict(self.ar.lift(basis))))[:, entries])
        return self.ar.join(rows, axis=0)

    def spread(self, values: Numbers, entries: Mask) -> Numbers:
        """The point that has these values at these entries, and 0 elsewhere."""
        index = np.cumsum(entries).reshape(entries.shape) * entries
        return self.ar.join([self.ar.lift(np.zeros(1)), values])[index]

    def penalty(self, x: Numbers) -> Numbers:
        l1, l2 = self.strengths
        size = self.size(self.scaled(x, -1))
        return self.ar.sum(size * (l1 + l2 * size * 0.5))

    def slope(self, x: Numbers) -> Numbers:
        """The penalty's gradient at an exact point, taken as 0 at a kink."""
        ar, (l1, l2) = self.ar, self.strengths
        b = self.scaled(x, -1)
        nonzero: Any = ar.mid(x) != 0
        if self.problem.grouped:
            direction = b / ar.where(nonzero.any(axis=0), self.size(b), 1.0)
            return self.scaled(l1 * direction + l2 * b, -1)
        return self.scaled(l1 * np.sign(ar.mid(x)) + l2 * b, -1)

    def curvature(self, x: Numbers, entries: Mask) -> Numbers:
        """The Hessian of the objective in these entries of x, which must be clear of the penalty's kinks."""
        ar, (l1, l2), column = self.ar, self.strengths, np.nonzero(entries)[-1]
        narrow, kept = self.narrowed(entries)
        hessian = narrow.hessian(self.loss.expand(self.linear_predictor(x)), entries[..., kept])
        per_unit, bend = self.scaled(ar.lift(np.ones(entries.shape)), -1)[entries], l2[column]
        if self.problem.grouped:  # A norm bends across its own direction, and not along it.
            b = self.scaled(x, -1)
            norm = ar.where(ar.mid(x).any(axis=0), self.size(b), 1.0)[column]
            across, along = l1[column] / norm, b[entries] / norm * per_unit
            hessian, bend = hessian - (across * along)[:, None] * along * (column == column[:, None]), bend + across
        return hessian + bend * per_unit * per_unit * np.eye(len(column))

    def deviance(self, expansion: Expansion) -> Numbers:
        """The mean loss above the saturated model's, which is never negative."""
        cache, key = self.problem.sample.cache, ("saturated", self.ar)
        if key not in cache:
            cache[key] = self.loss.saturated()
        return expansion.value - cache[key]

    def objective(self, x: Numbers) -> Numbers:
        """P(x) above the saturated model's loss."""
        return self.deviance(self.loss.expand(self.linear_predictor(x))) + self.penalty(x)
