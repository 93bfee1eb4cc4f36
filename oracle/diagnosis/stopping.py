"""Whether an answer looks like an iterate on its way to the right optimum. No answer can prove that."""

import numpy as np

from oracle import fast
from oracle.diagnosis.guess import Guess
from oracle.diagnosis.point import Point

LOOSE = 1e-3  # The most excess that is put down to a loose tolerance without further signs.
JUST_UPDATED = 1e-10  # The share of the excess that a coordinate could still gain right after its own update.
SHORT = -0.7  # The cosine between the error and the optimum below which an answer simply falls short.


def stopped_early(stated: Guess, excess: float, scale: float) -> bool:
    """True near the optimum. Further off, the answer must be half-way there, and bear a mark of descent."""
    if excess <= LOOSE:
        return True
    problem, point, gap = stated.data, stated.point, excess * scale
    optimum = fast.descend(problem)
    nothing = problem.clip(np.zeros(problem.coef_shape))
    origin = Point(problem, nothing, 0 * point.intercept)
    start = problem.objective(nothing, origin.refitted.intercept if problem.intercept else 0.0)
    if not gap < (start - optimum.objective) / 2:
        return False
    best = point.measured(optimum.coef)
    error, curvature = point.slope.coef - best, stated.model[1] + stated.strengths[1]
    if_uncorrelated = np.sum(curvature * error**2) / 2
    cosine = np.sum(curvature * error * best) / np.sqrt(2 * if_uncorrelated * np.sum(curvature * best**2))
    moved = np.flatnonzero(point.slope.coef.any(axis=0))
    ends_a_sweep = len(moved) > 1 and stated.gains[moved[-1]] < JUST_UPDATED * gap
    lies_in_a_valley = gap < if_uncorrelated / 2
    return bool(ends_a_sweep or lies_in_a_valley or cosine < SHORT)
