"""Read glum's estimators."""

from typing import Any

import numpy as np

from oracle.adapters.models_reading import Data, Reader, Reading, chosen, kind_of, reading, tweedie_family
from oracle.conventions.rules import from_strengths
from oracle.core.arithmetic import Array
from oracle.core.design import dense
from oracle.core.errors import InputError

TWEEDIE = "glum.TweedieDistribution"
POWERS = {"glum.NormalDistribution": 0, "glum.PoissonDistribution": 1, "glum.GammaDistribution": 2}
LINKS = {"glum.IdentityLink": "identity", "glum.LogLink": "log", "glum.LogitLink": "logit"}


def regressor(model: Any, data: Data) -> Reading:
    strength = chosen(model, "alpha")
    if model.alpha_search and not hasattr(model, "alpha_"):
        strength = model._alphas[-1]  # Without cross-validation, coef_ is the end of the path.
    strength, mixing = float(strength or 0.0), float(chosen(model, "l1_ratio"))
    l1 = strength * mixing * _diagonal("P1", model.P1, len(model.coef_))
    l2 = strength * (1 - mixing) * _diagonal("P2", model.P2, len(model.coef_))
    problem = data.flattened().problem(
        **_penalty(l1, l2),
        **_family(model.family_instance, model.link_instance),
        intercept=model.fit_intercept,
        standardize=model.scale_predictors,
        lower=model.lower_bounds,
        upper=model.upper_bounds,
    )
    return reading(problem, model)


def _diagonal(name: str, matrix: Any, p: int) -> Array:
    if matrix is None or isinstance(matrix, str):
        return np.ones(p)
    values: Array = dense(matrix).astype(float)
    if values.shape == (p, p) and np.array_equal(values, np.diag(np.diag(values))):
        return np.diag(values)
    if values.shape != (p,):
        raise InputError(f"{name} is not one number for each coefficient, and no Problem can express that")
    return values


def _penalty(l1: Array, l2: Array) -> dict[str, Any]:
    lam, alpha = from_strengths(l1.mean(), l2.mean())
    factor = (l1 + l2) / (lam or 1.0)
    if not np.allclose([l1, l2], np.outer([alpha, 1 - alpha], lam * factor), rtol=1e-12, atol=1e-15 * lam):
        raise InputError("P1 and P2 are not proportional, and a Problem has one penalty factor for both terms")
    return {"lam": lam, "alpha": alpha, "penalty_factor": factor}


def _family(distribution: Any, link: Any) -> dict[str, Any]:
    kind, link_name = kind_of(distribution), LINKS.get(kind_of(link), kind_of(link))
    if (kind, link_name) == ("glum.BinomialDistribution", "logit"):
        return {"family": "binomial"}
    if kind not in (*POWERS, TWEEDIE):
        raise InputError(f"no family of Problem is a {kind} with the {link_name} link")
    return tweedie_family(distribution.power if kind == TWEEDIE else POWERS[kind], link_name)


READERS: dict[str, Reader] = {f"glum.GeneralizedLinearRegressor{suffix}": regressor for suffix in ("", "CV")}
