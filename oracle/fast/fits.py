"""The solver's entry points."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from oracle.core import inputs
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError, NotConverged
from oracle.core.existence import require_minimiser
from oracle.core.problem import Problem
from oracle.core.solution import Solution
from oracle.fast import starts
from oracle.fast.batch import solve_together
from oracle.fast.newton import Newton, is_flat
from oracle.fast.threads import with_few_threads

Start = tuple[ArrayLike, ArrayLike]
USUAL_ITERATIONS, MOST_ITERATIONS = 30, 400  # On one working set.


def solve(problem: Problem, start: Start | None = None) -> Solution:
    """The optimum, to full precision and with exact zeros. `start` is a pair (coef, intercept), however poor.

    Raises NoMinimiser if there is no optimum, and NotConverged if double precision cannot reach it.
    """
    return _converged(descend(problem, start), problem.lam)


@with_few_threads
@np.errstate(all="ignore")
def descend(problem: Problem, start: Start | None = None) -> Solution:
    """As `solve`, but where that raises NotConverged this returns its best point, marked as not converged."""
    if start is None:
        return _cold_fit(problem, problem.lam)
    if not isinstance(start, tuple | list) or len(start) != 2:
        raise InputError("start must be a pair (coef, intercept)")
    newton = starts.cold(problem)
    if not starts.warm(newton, problem, *problem.answer(*start)):
        return _cold_fit(problem, problem.lam)
    if (warm := _fit(newton, problem.lam)).converged:
        return warm
    cold = _cold_fit(problem, problem.lam)
    return cold if cold.converged or cold.objective < warm.objective else warm


@with_few_threads
@np.errstate(all="ignore")
def path(problem: Problem, lambdas: ArrayLike) -> list[Solution]:
    """The optimum at each of `lambdas`, in the order given. The problem's own lam is ignored."""
    values = inputs.floats("lambdas", lambdas)
    if values.ndim != 1:
        raise InputError(f"lambdas has shape {values.shape}, but must be a sequence of numbers")
    inputs.require_finite("lambdas", values)
    inputs.require(values >= 0, "lambdas", values, "lambdas must not be negative")
    newton = _from_null(problem, len(values))
    fits = solve_together(newton, values)
    history: list[tuple[float, Array]] = []
    for lam in sorted(set(values.tolist()) - fits.keys(), reverse=True):
        # One factorisation solves a quadratic lasso exactly, however far off its start is.
        if len(history) > 1 and not (newton.loss.quadratic and newton.model.exact and not problem.grouped):
            starts.extrapolate(newton, history, lam)
        fits[lam] = _fit(newton, lam)
        if not fits[lam].converged:
            fits[lam] = _converged(_cold_fit(problem, lam), lam)
            newton, history = _from_null(problem), []
            continue
        history = [*history[-2:], (lam, newton.x)]
    return [fits[lam] for lam in values.tolist()]


@with_few_threads
@np.errstate(all="ignore")
def null_fit(problem: Problem) -> Solution:
    """The limit of the optimum as lam grows: penalised coefficients lie as near to 0 as their bounds allow."""
    newton = _null(problem)
    return newton.working.solution(newton.x, np.inf, newton.objective(problem.lam), converged=True)


@with_few_threads
@np.errstate(all="ignore")
def lambda_max(problem: Problem) -> float:
    """The smallest lam at which the null fit is optimal: 0 if it always is, and inf if it never is, as under ridge."""
    newton = _null(problem)
    working, threshold = newton.working, _threshold(newton)
    if not working.complete:  # These are upper bounds. Holding a column gives its pull accurately.
        pulls = working.pulls(newton.at.gradient)
        while len(entrants := working.entrants(pulls, threshold, 0, most=max(8, len(working.held)))):
            newton.hold(entrants)
            threshold = _threshold(newton)
    return threshold


def _threshold(newton: Newton) -> float:
    """lambda_max for the held columns, given the null fit."""
    (gradient, noise), penalty, x = newton.gradient(), newton.working.penalty, newton.x
    # Each coefficient stays put while lam times the resistance of its penalty outweighs the force of the loss.
    force = replace(penalty, l1=0 * x, l2=None).slope(x, np.where(np.abs(gradient) > noise, gradient, 0.0))
    norms = penalty.norms(x)
    resistance = penalty.l1 * np.where(norms, np.abs(x) / norms, 1.0)
    if penalty.l2 is not None:
        resistance += penalty.l2 * np.abs(x)
    force = np.where(norms, np.abs(force), penalty.norms(force))
    return float(np.fmax.reduce((force / resistance)[newton.working.penalised()], initial=0.0))


def _null(problem: Problem) -> Newton:
    newton = starts.cold(problem)
    if not _run(newton, np.inf):
        raise NotConverged("the fit of the intercept and the unpenalised columns did not converge")
    return newton


def _from_null(problem: Problem, fits: int = 1) -> Newton:
    """Fit whatever is unpenalised first, so that at lambda_max nothing else ever leaves zero."""
    newton = starts.cold(problem, fits)
    if problem.given["penalty_factor"] is not None or problem.given["offset"] is not None or newton.working.box:
        _run(newton, np.inf)
    return newton


def _cold_fit(problem: Problem, lam: float) -> Solution:
    newton = _from_null(problem)
    starts.approach(newton, lam, USUAL_ITERATIONS)
    return _fit(newton, lam)


def _fit(newton: Newton, lam: float) -> Solution:
    converged = _run(newton, lam)
    newton.tidy(newton.working.penalty.scaled(lam))
    return newton.working.solution(newton.x, lam, newton.objective(lam), converged)


def _run(newton: Newton, lam: float) -> bool:
    """Iterate, and ask whether there is a minimiser at all only if the iterations give cause for doubt."""
    converged = newton.run(lam, USUAL_ITERATIONS)
    positive = lam > 0  # Whether a minimiser exists is the same for every positive lam.
    if not newton.loss.quadratic and positive not in newton.has_minimiser and (not converged or _has_flat_rows(newton)):
        require_minimiser(newton.working.problem.replace(lam=float(positive)))
        newton.has_minimiser.add(positive)
    return converged or newton.run(lam, MOST_ITERATIONS)


def _has_flat_rows(newton: Newton) -> bool:
    if newton.at.coupling is None:
        return bool(is_flat(newton.at.diagonal, newton.curvature))
    return bool(is_flat((newton.loss.w * np.exp(newton.eta - newton.eta.max())).ravel(), 1.0))


def _converged(fit: Solution, lam: float) -> Solution:
    if not fit.converged:
        raise NotConverged(f"the optimum at lam = {lam:g} could not be reached in double precision: rescale the data")
    return fit
