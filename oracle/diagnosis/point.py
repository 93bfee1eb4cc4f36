"""An answer seen through one version of the loss. Guesses that differ only in their penalty share its gradient."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oracle import fast
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.core.families.base import Expansion
from oracle.core.problem import Problem


@dataclass(frozen=True, eq=False)
class Slope:
    """The loss near a point, with one row for each response, in the units in which the penalty measures them."""

    coef: Array  # (K, p)
    intercept: Array  # (K, 1)
    gradient: Array  # (K, p)
    intercept_gradient: Array  # (K, 1)
    curvature: float  # Of the intercept. A column's is about this times its mean square.


@dataclass(frozen=True, eq=False)
class Point:
    """Only the loss of `data` counts here. The penalty, bounds and intercept rule are a Guess's."""

    data: Problem
    coef: Array
    intercept: Array

    @property
    def unit(self) -> Array | float:
        """What the penalty divides each response's coefficients by."""
        return 1.0 if self.data.response_scale is None else self.data.response_scale[:, None]

    def measured(self, coef: Array) -> Array:
        """Coefficients in the layout and units of a Slope."""
        return np.atleast_2d(coef.T) / self.unit

    @cached_property
    def expansion(self) -> Expansion:
        sample = self.data.sample
        return sample.loss.expand(sample.offset + self.intercept[..., None] + sample.design.dot(self.coef.T))

    @cached_property
    def slope(self) -> Slope:
        unit = self.unit
        residual = np.atleast_2d(self.expansion.gradient) * unit
        curvature = np.atleast_2d(self.expansion.diagonal) * unit**2
        return Slope(
            self.measured(self.coef),
            self.intercept.reshape(-1, 1) / unit,
            self.data.sample.design.tdot(residual),
            residual.sum(axis=1, keepdims=True),
            float(curvature.sum(axis=1).mean()),
        )

    @cached_property
    def refitted(self) -> "Point":
        """The same coefficients with the intercept that suits them best, if there is one."""
        intercept = best_intercept(self.data, self.coef)
        return self if intercept is None else Point(self.data, self.coef, intercept)


def best_intercept(problem: Problem, coef: Array) -> Array | None:
    """The optimum of a fit that holds the coefficients in its offset. None if they are not finite, or it has none."""
    with np.errstate(all="ignore"):
        offset = problem.linear_predictor(coef)
    no_columns = {"X": np.zeros((problem.n, 1)), "penalty_factor": None, "lower": None, "upper": None}
    try:
        held = problem.replace(offset=offset, lam=1.0, standardize=False, **no_columns)
        return np.asarray(fast.descend(held).intercept)
    except InputError:
        return None
