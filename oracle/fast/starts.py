"""Where the iterations begin: the null fit's neighbourhood, a caller's start, or the next point of a path."""

import math

import numpy as np
from numpy import count_nonzero

from oracle.core.arithmetic import Array
from oracle.core.families.base import Loss, SingleLoss
from oracle.core.problem import Problem
from oracle.fast import squares
from oracle.fast.columns import Columns
from oracle.fast.newton import Newton
from oracle.fast.working_set import WorkingSet

HOLD_ALL = 3e6  # Multiplications in the Gram matrix of all of X, below which searching X is not worth while.
NEGLIGIBLE = 1e-7  # A start's coefficient with this share of the largest penalty is taken for an inexact zero.
FEW = 200  # Columns that may be fetched for a start before it has shown its worth.
STAGE, MOST_STAGES = 0.2, 8  # The ratio of one lam to the last, when coming down in stages.


def cold(problem: Problem, fits: int = 1) -> Newton:
    """Coefficients as near to 0 as their bounds allow, and a good intercept. `fits` is how many lam will follow."""
    sample, quadratic = problem.sample, problem.sample.family.quadratic
    loss, level = squares.centred(problem) if quadratic else (sample.loss, 0.0)
    (n, p), design = sample.design.shape, sample.design
    small = n * p * p <= HOLD_ALL * fits * (5 if quadratic else 1) and p <= max(n, 32)
    tall = quadratic and fits > 4 and p <= 10 * fits and n >= 2 * (p + loss.y.size // n) and not design.sparse
    working = WorkingSet(problem, loss.w, (small or tall) and design.in_memory, level)
    if tall and working.complete:
        loss, Z = squares.compressed(loss, working.columns.matrix)
        working.columns = Columns(Z, working.K, loss.y.T.shape)
    offset = np.zeros(working.columns.shape) if quadratic else sample.offset
    x = working.penalty.clip(np.zeros(len(working.norms)))
    if problem.intercept and not quadratic:
        if working.box or problem.given["offset"] is not None:  # Allow for the rest of eta, without overflow in e^eta.
            rest = offset + working.columns.predict(x)
            x[: working.K] -= np.maximum(rest.dot(loss.w), rest.max(axis=-1) - 100)
        x[: working.K] += _intercept(loss)
    return Newton(working, loss, offset, x, lasting=fits > 1)


def warm(newton: Newton, problem: Problem, coef: Array, intercept: Array) -> bool:
    """Move to a caller's start if it is better, without fetching a column for each of its inexact zeros."""
    if not (np.isfinite(coef).all() and np.isfinite(intercept).all()):
        return False
    working = newton.working
    coef = problem.clip(coef)
    size = np.abs(coef).reshape(problem.p, -1).max(axis=1)
    share = problem.l1 * size
    wanted = (size > 0) & ((share == 0) | (share > NEGLIGIBLE * share.max()))
    coef[~wanted] = problem.clip(0.0 * coef)[~wanted]
    wanted[working.held] = False
    if count_nonzero(wanted) > FEW:
        ridge = problem.alpha < 1 and problem.lam > 0
        if not ridge and count_nonzero(wanted) > 1.2 * newton.eta.size:  # The optimum seldom needs as many.
            return False
        if not problem.objective(coef, intercept * problem.intercept) < newton.objective(problem.lam):
            return False
    newton.hold(wanted.nonzero()[0])
    return newton.jump(working.penalty.clip(working.flatten(coef, intercept)), working.penalty.scaled(problem.lam))


def approach(newton: Newton, lam: float, iterations: int) -> None:
    """Come down to a small lam in stages if X is wide. Otherwise the support fills the rank with the wrong columns."""
    working = newton.working
    n, p = working.design.shape
    if p <= n or working.complete or lam * working.problem.alpha == 0:
        return
    newton.pulls = working.pulls(newton.at.gradient)
    stage = float(newton.pulls.max()) * STAGE**2
    for _ in range(MOST_STAGES):
        if not (2 * lam < stage < np.inf and newton.run(stage, iterations)):
            return
        stage *= STAGE


def extrapolate(newton: Newton, history: list[tuple[float, Array]], lam: float) -> None:
    """Follow the polynomial in log lam through the last few solutions, stopping at kinks and bounds."""
    times, now = [np.log(past) for past, _ in history], np.log(lam)
    guess = np.zeros(len(newton.x))
    for time, (_, x) in zip(times, history, strict=True):
        weight = 1.0
        for other in times:
            weight *= 1.0 if other is time else (now - other) / (time - other)
        guess[: len(x)] += weight * x
    penalty = newton.working.penalty.scaled(lam)
    guess = np.where(penalty.smooth(newton.x), guess, newton.x)
    newton.jump(penalty.project(newton.x * penalty.l1, guess), penalty)


def _intercept(loss: Loss) -> Array | float:
    """The best intercept when it is all of eta, or 0 if that is infinite."""
    mean = loss.w.dot(loss.y)
    link = loss.link(mean) if isinstance(loss, SingleLoss) else np.log(mean)
    return link if math.isfinite(link.sum()) else 0.0
