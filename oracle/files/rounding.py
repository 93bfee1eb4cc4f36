"""Decide whether an answer fails only because it was rounded for printing."""

from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from oracle import fast, judge
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.core.problem import Problem
from oracle.core.solution import Solution
from oracle.files.numerals import Cells

SINGLE_DIGITS = 9  # Any float32 can be written in this many, so a longer one that is exact was widened from float32.
FULL_DIGITS = 12  # No one rounds to this many for printing.


@dataclass(frozen=True)
class Precision:
    """The most decimals, and the most significant digits, of any number in a file. Printers drop trailing zeros."""

    decimals: int
    digits: int
    single: bool
    whole_intercept: bool = False

    @classmethod
    def of(cls, numerals: Cells) -> "Precision | None":
        """None if all the numbers are zero, which shows nothing about how they were printed."""
        values = numerals.astype(float)
        telling = np.isfinite(values) & (values != 0)
        if not telling.any():
            return None
        numbers = [Decimal(text).as_tuple() for text in set(numerals[telling].tolist())]
        digits = max(len(number.digits) for number in numbers)
        with np.errstate(over="ignore"):
            single = digits > SINGLE_DIGITS and bool((values.astype(np.float32) == values)[telling].all())
        return cls(max(0, *(-int(number.exponent) for number in numbers)), digits, single)

    @classmethod
    def of_fits(cls, intercepts: Cells, coefs: Cells) -> "Precision | None":
        """Both are rounded alike, unless the intercepts are plainly written in full and the rest are not."""
        own, rest = cls.of(intercepts), cls.of(coefs)
        if own and rest and rest.digits < FULL_DIGITS <= own.digits:
            return replace(rest, whole_intercept=True)
        return cls.of(np.concatenate([intercepts, coefs]))

    def radii(self, values: Array) -> dict[str, Array]:
        """For each possible rounding of the values, whose first is the intercept, how far it can have moved each."""
        with np.errstate(divide="ignore"):
            leading_place = np.floor(np.log10(np.abs(values)))
        ways = {
            f"{self.decimals} decimal places": np.full(values.shape, 0.5 * 10.0**-self.decimals),
            f"{self.digits} significant digits": 0.5 * 10.0 ** (leading_place + 1 - self.digits),
        }
        if self.single:
            ways["single precision"] = np.abs(values) * 2.0**-24
        if self.whole_intercept:
            for radius in ways.values():
                radius[0] = 0.0
        return ways


def rounded_from_optimal(
    problem: Problem, terms: Array, radius: Array, optimum: Solution, tol: float, free_intercept: bool
) -> bool:
    """Whether some answer within `radius` of `terms`, which has the intercept first, is proved to pass."""
    low, high = terms - radius, terms + radius
    if free_intercept:
        low[0], high[0] = -np.inf, np.inf
    coef, intercept = optimum.coef, aligned_intercept(problem, optimum, terms[0])
    if judge.check(problem, np.clip(coef, low[1:], high[1:]), np.clip(intercept, low[0], high[0]), tol):
        return True
    # The optimum may not be unique, or the answer only near it, so look for the best point that rounds to this one.
    nearest = _best_within(problem, low, high) if terms.ndim == 1 else None
    return nearest is not None and bool(judge.check(problem, *nearest, tol))


def aligned_intercept(problem: Problem, optimum: Solution, given: Array) -> Array:
    """The optimal intercept. Multinomial ones may all be shifted together, so they are moved to the given mean."""
    intercept = np.asarray(optimum.intercept)
    if problem.family == "multinomial" and problem.intercept and np.isfinite(given).all():
        return np.asarray(intercept + np.mean(given - intercept))
    return intercept


def _best_within(problem: Problem, low: Array, high: Array) -> tuple[Array, Array] | None:
    lower, upper = problem.box
    try:
        boxed = problem.replace(lower=np.maximum(lower, low[1:]), upper=np.minimum(upper, high[1:]))
    except InputError:  # No allowed point rounds to this one.
        return None
    best = fast.descend(boxed)
    intercept = np.clip(best.intercept, low[0], high[0])
    if problem.intercept and intercept != best.intercept:  # By convexity, the best allowed intercept is at that end.
        best = fast.descend(boxed.replace(intercept=False, offset=problem.offset + intercept))
    return best.coef, intercept
