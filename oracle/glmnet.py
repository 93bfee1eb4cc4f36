"""The problem and the lambdas that a call of R's glmnet stands for. docs/glmnet.md states the conventions."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oracle import fast
from oracle.conventions import glmnet as convention
from oracle.conventions.rules import response_spread
from oracle.core import inputs
from oracle.core.arithmetic import Array, Mask
from oracle.core.errors import InputError
from oracle.core.problem import PER_ROW, Problem

__all__ = ["lambda_max", "lambda_sequence", "problem"]

BUILT_IN = ("gaussian", "binomial", "poisson", "multinomial", "mgaussian", "cox")
FAMILY_OBJECTS = {  # As R spells them, less spaces, quotes and "link=".
    "gaussian()": "gaussian",
    "gaussian(identity)": "gaussian",
    "binomial()": "binomial",
    "binomial(logit)": "binomial",
    "binomial(probit)": "probit",
    "poisson()": "poisson",
    "poisson(log)": "poisson",
    "Gamma(log)": "gamma",
} | {name: name for name in convention.OBJECT_FAMILIES}
SMALLEST_ALPHA = 1e-3  # The path of a ridge fit starts where that of this mixture would.
SMALLEST_RATIO = 1e-6  # The built-in families raise lambda.min.ratio to this.


def problem(
    X: Any,
    y: Any,
    lam: float,
    *,
    family: str = "gaussian",
    alpha: float = 1.0,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    standardize: bool = True,
    intercept: bool = True,
    penalty_factor: ArrayLike | None = None,
    lower_limits: ArrayLike | None = None,
    upper_limits: ArrayLike | None = None,
    exclude: ArrayLike | None = None,
    type_multinomial: str = "ungrouped",
    standardize_response: bool = False,
    cox_ties: str = "breslow",
    strata: ArrayLike | None = None,
    power: float | None = None,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
) -> Problem:
    """The Problem that `glmnet(X, y, lambda = lam, ...)` solves.

    The arguments are glmnet's, with its defaults and _ for a dot. `exclude` counts from 0. A family object is written
    as text, such as "gaussian()", or as "gamma", "probit" or "tweedie" (with `power`). `nlambda` and
    `lambda_min_ratio` have no effect here, as in R, so that one set of arguments serves all three functions.
    """
    name, is_object = _family(family)
    if type_multinomial not in ("ungrouped", "grouped"):
        raise InputError(f"type_multinomial is {type_multinomial!r:.60}, but must be 'ungrouped' or 'grouped'")
    y, weights = _response(y, weights, name, is_object)
    stated = Problem(
        X,
        y,
        lam,
        alpha,
        name,
        weights=weights,
        offset=offset,
        intercept=intercept,
        standardize=standardize,
        lower=lower_limits,
        upper=upper_limits,
        power=power,
        grouped=type_multinomial == "grouped" if name == "multinomial" else None,
        strata=strata,
        ties=cox_ties if name == "cox" else None,
    )
    factor, excluded = convention.read_factors(penalty_factor, stated.p)
    if penalty_factor is not None:
        stated = stated.replace(penalty_factor=factor)
    if inputs.flag("standardize_response", standardize_response) and name == "mgaussian":
        spreads = response_spread(stated.y, stated.weights, stated.offset)
        inputs.require(spreads > 0, "the spread of y", spreads, "standardize_response needs every response to vary")
        stated = stated.replace(response_scale=spreads)
    return convention.solved(stated, excluded | _listed(exclude, stated.p), is_object)


def lambda_max(X: Any, y: Any, **args: Any) -> float:
    """`glmnet(X, y, ...)$lambda[1]`. Unlike the true threshold, it ignores limits on penalised columns."""
    return _first_lambda(X, y, args)[0]


def lambda_sequence(X: Any, y: Any, **args: Any) -> Array:
    """All `nlambda` values of glmnet's grid. When R stops its path early, `fit$lambda` is a prefix of this."""
    count = inputs.scalar("nlambda", args.get("nlambda", 100), low=1, high=1e6)
    if not count.is_integer():
        raise InputError(f"nlambda is {count}, but must be a whole number")
    first, lasso = _first_lambda(X, y, args)
    ratio = args.get("lambda_min_ratio")
    if ratio is None:
        ratio = convention.default_ratio(lasso)
    if (ratio := inputs.scalar("lambda_min_ratio", ratio, high=1.0)) == 1:
        raise InputError("lambda_min_ratio is 1, but must be less than 1")
    if args.get("family", "gaussian") in BUILT_IN:
        ratio = max(ratio, SMALLEST_RATIO)
    return np.asarray(first * ratio ** np.linspace(0, 1, int(count)))


def _first_lambda(X: Any, y: Any, args: dict[str, Any]) -> tuple[float, Problem]:
    """lambda[1], and the lasso problem whose threshold it comes from."""
    alpha = inputs.scalar("alpha", args.get("alpha", 1.0), high=1.0)
    args = args | {"alpha": 1.0}
    lasso = problem(X, y, 1.0, **args)
    if args.get("lower_limits") is not None or args.get("upper_limits") is not None:
        args |= {"lower_limits": None, "upper_limits": None}
        unlimited = problem(X, y, 1.0, **args)
        penalised = lasso.penalty_factor > 0
        lasso = lasso.replace(
            lower=np.where(penalised, unlimited.lower, lasso.lower),
            upper=np.where(penalised, unlimited.upper, lasso.upper),
        )
    if not (lasso.lower < lasso.upper)[lasso.penalty_factor > 0].any():
        raise InputError("no column is left to start a path: each is constant, excluded or unpenalised")
    return fast.lambda_max(lasso) / max(alpha, SMALLEST_ALPHA), lasso


def _family(family: str) -> tuple[str, bool]:
    """Problem's name for the family, and whether R would fit it through a family object."""
    if family in BUILT_IN:
        return family, False
    spelling = re.sub(r"""link\s*=|[\s"']""", "", str(family))
    if spelling not in FAMILY_OBJECTS:
        raise InputError(f"family is {family!r:.60}, but must be one of {', '.join([*BUILT_IN, *FAMILY_OBJECTS])}")
    return FAMILY_OBJECTS[spelling], True


def _response(y: Any, weights: Any, family: str, is_object: bool) -> tuple[Any, Any]:
    """y and the weights as Problem takes them, from the labels and tables of counts that R takes."""
    if family not in ("binomial", "probit", "multinomial", "mgaussian"):
        return y, weights
    if isinstance(y, list | tuple) and any(isinstance(row, list | tuple) for row in y):
        y = inputs.floats("y", y)  # This names a row of the wrong length.
    if family == "mgaussian":
        return (inputs.floats("y", y)[:, None] if np.ndim(y) == 1 else y), weights
    if np.ndim(y) == 2 and np.shape(y)[1] > 1:
        shares, weights = _proportions(y, weights)
        if family == "multinomial":
            return shares, weights
        if shares.shape[1] != 2:
            raise InputError(f"y has {shares.shape[1]} columns of counts, but a {family} response has 2")
        return shares[:, 0 if is_object else 1], weights
    if (factor := _categorical(y)) is not None:
        inputs.require(factor.codes >= 0, "y", np.asarray(y), "a label must not be missing")
        y = factor.codes
    elif is_object and np.asarray(y).dtype.kind in "biuf":
        return y, weights
    if family == "multinomial":
        return y, weights
    classes, codes = inputs.labels("y", y, np.size(y))
    if len(classes) != 2:
        raise InputError(f"y has {len(classes)} distinct labels, but needs 2; proportions need family='binomial()'")
    return codes, weights


def _categorical(y: Any) -> Any:
    """The pandas Categorical behind y, if there is one. Like an R factor, it has its own order of levels."""
    values = getattr(y, "array", y)
    return values if hasattr(values, "codes") else None


def _proportions(y: Any, weights: Any) -> tuple[Array, Array]:
    """Each row of counts over its total, and the weights times those totals."""
    counts = inputs.floats("y", y)
    inputs.require_finite("y", counts)
    inputs.require(counts >= 0, "y", counts, "counts must not be negative")
    totals = counts.sum(axis=1)
    given = None if weights is None else inputs.floats("weights", weights)
    row_weights = inputs.filled("weights", given, 1.0, totals.shape, PER_ROW)
    counts = np.where(totals[:, None] > 0, counts, 1.0)  # An empty row gets no weight, so any shares will do.
    return counts / counts.sum(axis=1, keepdims=True), totals * row_weights


def _listed(exclude: Any, p: int) -> Mask:
    """The columns that `exclude` names."""
    positions = inputs.real_array("exclude", [] if exclude is None else exclude).ravel()
    valid = np.isin(positions, np.arange(p)) & (positions.dtype != bool)
    inputs.require(valid, "exclude", positions, f"it must be the position of a column, from 0 to {p - 1}")
    return np.isin(np.arange(p), positions)
