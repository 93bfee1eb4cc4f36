"""S, the unit of excess: the null model's mean loss above the saturated model's."""

from typing import Any

import numpy as np

from oracle.core.errors import InputError
from oracle.core.problem import Problem
from oracle.judge.kernel.balls import BALLS
from oracle.judge.kernel.block import Block
from oracle.judge.kernel.certificate import certificate
from oracle.judge.kernel.enclosing import Enclosing
from oracle.judge.kernel.precise import PRECISE, high_precision
from oracle.judge.points import null_point

# Below this share of the loss's natural size, S is rounding noise (y constant to 12 digits) and that size replaces it.
PERFECT_FIT = 1e-24
SMALLEST_UNIT = 1e-250  # Below this, S or a share of it would underflow.


def scale_bounds(problem: Problem, ar: Enclosing) -> tuple[float, float]:
    """Floats below and above S. It is the optimum of a problem with no columns, so the same certificate bounds it."""
    sample, key = problem.sample, ("scale", ar)
    if key not in sample.cache:
        if (unit := sample.loss.unit()) < SMALLEST_UNIT:
            raise InputError("y is so near 0 that its loss underflows double precision: rescale it")
        block = Block.of(problem, ar, np.zeros(0, np.intp))
        proof = certificate(block, ar.lift(null_point(problem)), whole=False)
        low = 0.0 if proof.floor is None else ar.bounds(proof.floor)[0]
        high = ar.bounds(proof.ceiling)[1]
        if high <= PERFECT_FIT * unit:
            low = high = unit
        elif low <= PERFECT_FIT * unit:
            low, high = PERFECT_FIT * unit, max(high, unit)
        sample.cache[key] = float(low), float(high)
    bounds: Any = sample.cache[key]
    return bounds[0], bounds[1]


def null_scale(problem: Problem) -> float:
    """S to about six digits, after its floor."""
    with np.errstate(all="ignore"):
        low, high = scale_bounds(problem, BALLS)
        if high > low * (1 + 1e-6):
            with high_precision():
                low, high = scale_bounds(problem, PRECISE)
    return high
