"""How R's glmnet, and glmstar which shares its core, depart from the textbook problem."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oracle.conventions import rules
from oracle.core import inputs
from oracle.core.arithmetic import Array, Mask
from oracle.core.errors import InputError
from oracle.core.moments import EPS
from oracle.core.problem import PER_COLUMN, Problem

OBJECT_FAMILIES = ("gamma", "tweedie", "probit")  # glmnet fits these only through an R family object.
NEGLIGIBLE_VARIANCE = 10 * EPS  # Family objects drop a column that varies less, whatever its units.


def dropped_columns(problem: Problem, family_object: bool = False) -> Mask:
    """The columns that glmnet finds constant and leaves out, with or without an intercept."""
    if family_object or problem.family in OBJECT_FAMILIES:
        return problem.sample.moments.variance < NEGLIGIBLE_VARIANCE
    every_row = problem if problem.weights.all() else problem.replace(weights=None)
    return np.equal(every_row.sample.moments.variance, 0)


def spread(problem: Problem, family_object: bool = False) -> float:
    """What glmnet divides the ridge term by. It is 1 except in the built-in Gaussian family."""
    if family_object or problem.family != "gaussian":
        return 1.0
    return float(rules.response_spread(problem.y, problem.weights, problem.offset, centred=problem.intercept))


def default_ratio(problem: Problem) -> float:
    """Where a path ends, as a share of its first lambda."""
    return 1e-2 if problem.n < problem.p else 1e-4


def read_factors(penalty_factor: ArrayLike | None, p: int) -> tuple[Array, Mask]:
    """Finite factors, and the columns that an infinite one excludes. A negative factor counts as 0."""
    given = None if penalty_factor is None else inputs.floats("penalty_factor", penalty_factor)
    factor = inputs.filled("penalty_factor", given, 1.0, (p,), PER_COLUMN)
    return np.where(factor == np.inf, 1.0, np.maximum(factor, 0.0)), factor == np.inf


def solved(stated: Problem, excluded: Mask | None = None, family_object: bool = False) -> Problem:
    """The problem that glmnet solves when it is handed the settings of `stated` as they are."""
    rule = "glmnet's limits must enclose 0"
    inputs.require(stated.lower <= 0, "lower", stated.lower, rule)
    inputs.require(stated.upper >= 0, "upper", stated.upper, rule)
    excluded = np.zeros(stated.p, bool) if excluded is None else excluded
    dropped = dropped_columns(stated, family_object)
    factor = _counted_factors(stated, excluded, family_object)
    if not factor.any():
        raise InputError("penalty_factor is 0 for every column, but glmnet needs a positive one")
    if not (y_spread := spread(stated, family_object)):
        raise InputError("y - offset is constant, so glmnet cannot standardize it")
    lam, alpha = rules.scale_ridge(stated.lam, stated.alpha, 1 / y_spread)
    changes: dict[str, Any] = {"lam": lam, "alpha": alpha}
    if factor.mean() != 1 or (factor != stated.penalty_factor).any():
        changes["penalty_factor"] = factor / factor.mean()
    if (out := excluded | dropped).any():
        changes |= {"lower": np.where(out, 0.0, stated.lower), "upper": np.where(out, 0.0, stated.upper)}
    return stated.replace(**changes)


def penalty(problem: Problem, family_object: bool = False) -> tuple[float, float, Array]:
    """The lambda, alpha and penalty.factor that make glmnet solve `problem`, unless there is an `obstacle`."""
    factor = _counted_factors(problem, np.zeros(problem.p, bool), family_object)
    if not factor.any():
        return 0.0, problem.alpha, np.ones(problem.p)
    return *rules.glmnet_penalty(problem.lam, problem.alpha, factor, spread(problem, family_object) or 1.0), factor


def obstacle(problem: Problem, family_object: bool = False) -> str | None:
    """Why no call of glmnet poses this problem, or None if one does."""
    if (problem.lower > 0).any() or (problem.upper < 0).any():
        return "glmnet's limits must enclose 0"
    if spread(problem, family_object) == 0:
        return "glmnet refuses a constant Gaussian response"
    moments, (lower, upper) = problem.sample.moments, problem.box
    redundant = (moments.variance == 0) & ((moments.mean == 0) | problem.intercept | (problem.family == "cox"))
    if (dropped_columns(problem, family_object) & ~redundant & (lower < upper)).any():
        return "glmnet leaves out a column that it finds constant, even where the fit needs it"
    return None


def _counted_factors(problem: Problem, excluded: Mask, family_object: bool) -> Array:
    """The factors whose mean glmnet divides by. A column that it excludes counts as 1, whatever it was given."""
    if family_object or problem.family in OBJECT_FAMILIES:
        excluded = excluded | dropped_columns(problem, family_object)
    return np.where(excluded, 1.0, problem.penalty_factor)
