"""Faults of method, whose answers are optimal for no problem. They are confirmed by repeating the faulty steps."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from oracle import fast
from oracle.core.arithmetic import Array
from oracle.core.design import dense
from oracle.core.errors import InputError
from oracle.core.families.base import SingleLoss
from oracle.core.moments import moments
from oracle.diagnosis.guess import Departure, Guess
from oracle.diagnosis.point import Point

MARGINAL = Departure(
    "marginal-thresholding",
    "Each column was thresholded on its own association with y, as if the columns were orthogonal",
    "use the partial residual, which takes out the other coefficients",
)
ONE_SWEEP = Departure(
    "one-sweep",
    "Coordinate descent stopped after one sweep from zero",
    "sweep until the KKT conditions hold",
)
CLIPPED = Departure(
    "bounds-clipped",
    "The problem was solved without its bounds, and the answer then clipped to them",
    "clip each coordinate update instead",
)
CLOSER = 1e-6  # The repeat must come this much nearer the answer than one more update would leave it.
AGREES = 1e-9  # And its squared error must be this small a share of the answer's squared size.


@dataclass(frozen=True, eq=False)
class Start:
    """A weighted least-squares subproblem at coef = 0, on the columns less `centre`."""

    weights: Array
    residual: Array  # Times the weights.
    centre: Array
    association: Array
    curvature: Array


def starts(point: Point) -> list[Start]:
    """Where solvers begin: with or without centring, and with the intercept fitted first, left at 0, or final."""
    data, sample = point.data, point.data.sample
    if not isinstance(sample.loss, SingleLoss):
        return []
    empty = Point(data, np.zeros(data.p), np.zeros(()))
    around = [empty, point] if sample.loss.quadratic or not data.intercept else [empty, empty.refitted, point]
    found = []
    for at in around:
        weights = at.expansion.diagonal
        residual = weights * sample.design.dot(at.coef) - at.expansion.gradient
        if not (np.isfinite(residual).all() and (weights > 0).all()):
            continue
        spread = sample.moments if sample.loss.quadratic else moments(sample.design, weights)
        centred = residual - weights * residual.sum() / weights.sum()
        choices = [(residual, 0.0), (centred, 0.0), (centred, 1.0)] if data.intercept else [(residual, 0.0)]
        for r, centring in choices:
            curvature = weights.sum() * (spread.variance + (1 - centring) * spread.mean**2)
            found.append(Start(weights, r, centring * spread.mean, sample.design.tdot(r), curvature))
    return found


def repeats(guess: Guess, beginnings: list[Start], allowed: float) -> Iterator[Guess]:
    """The faulty methods that give this answer's coefficients, to within `allowed` as measured by the loss."""
    coef = guess.point.coef
    if not (coef.any() and guess.gains.max() > allowed and guess.shortfall < np.inf):
        return
    allowed = min(allowed, CLOSER * guess.gains.max())
    (l1, l2), (lower, upper), first = guess.strengths, guess.box, np.flatnonzero(coef)[0]

    def misses(start: Start, association: Array) -> Array:
        denominator = start.curvature + l2
        update = np.sign(association) * np.maximum(np.abs(association) - l1, 0.0) / denominator
        miss = denominator * (np.clip(update, lower, upper) - coef) ** 2 / 2
        return np.where(denominator > 0, miss, np.where(coef == 0, 0.0, np.inf))

    def sweep_miss(start: Start, limit: float) -> float:
        # Nothing moves between one non-zero coefficient and the next, so each such stretch takes one product.
        design, residual, miss = guess.data.sample.design, start.residual, 0.0
        active = np.flatnonzero(coef)
        for j, end in zip(active, [*active[1:], len(coef)], strict=True):
            column = dense(design.columns(np.array([j])))[:, 0]
            residual = residual - start.weights * (column - start.centre[j]) * coef[j]
            miss += misses(start, design.tdot(residual))[j + 1 : end + 1].sum()
            if not miss <= limit:
                break
        return miss

    for start in beginnings:
        marginal = misses(start, start.association)
        limit = min(allowed, AGREES * float(start.curvature @ coef**2))  # Far out in a GLM's tails, all is flat.
        if not (opening := marginal[: first + 1].sum()) <= limit:
            continue
        for departure, miss in ((MARGINAL, marginal.sum()), (ONE_SWEEP, opening + sweep_miss(start, limit))):
            if miss <= limit:
                yield guess.but(solves=False).noting(departure)


def clipped(stated: Guess, allowed: float) -> Iterator[Guess]:
    """The fault of clipping the unbounded optimum, if that gives this answer's coefficients."""
    problem, coef = stated.data, stated.point.coef
    at_bound = (problem.lower == coef.T) | (problem.upper == coef.T)
    if not (at_bound.any() and stated.gains.max() > allowed):
        return
    try:
        unbounded = fast.descend(problem.replace(lower=None, upper=None)).coef
    except InputError:  # Only the bounds gave it a minimiser.
        return
    error = stated.point.measured(coef - problem.clip(unbounded))
    if np.sum(stated.model[1] * error**2) / 2 <= min(allowed, CLOSER * stated.gains.max()):
        yield stated.but(solves=False).noting(CLIPPED)
