"""Read skglm's estimators."""

from dataclasses import replace
from typing import Any

import numpy as np

from oracle.adapters.models_reading import Data, Reader, Reading, kind_of, reading, sign_bound
from oracle.adapters.models_sklearn import least_squares
from oracle.core.errors import InputError

DATAFITS = {
    "skglm.Quadratic": "gaussian",
    "skglm.WeightedQuadratic": "gaussian",
    "skglm.Logistic": "binomial",
    "skglm.Poisson": "poisson",
    "skglm.Gamma": "gamma",
}
PENALTIES = ("skglm.L1", "skglm.WeightedL1", "skglm.L1_plus_L2", "skglm.L2")


def logistic(model: Any, data: Data) -> Reading:
    problem = _two_classes(model, data).problem(model.alpha, model.l1_ratio, "binomial", intercept=model.fit_intercept)
    return reading(problem, model)


def cox(model: Any, data: Data) -> Reading:
    if np.ndim(data.y) == 1:  # Times alone mean that no row is censored.
        data = replace(data, y=np.column_stack([data.y, np.ones(len(data.y))]))
    return reading(data.problem(model.alpha, model.l1_ratio, "cox", ties=model.method), model)


def composed(model: Any, data: Data) -> Reading:
    datafit, penalty = model.datafit, model.penalty
    for role, part, known in ("datafit", datafit, DATAFITS), ("penalty", penalty, PENALTIES):
        if kind_of(part) not in known:
            raise InputError(f"{role} is a {kind_of(part)}, but a Problem can express only {', '.join(known)}")
    family = DATAFITS[kind_of(datafit)]
    data = _two_classes(model, data) if family == "binomial" else data.flattened()
    problem = replace(data, weights=getattr(datafit, "sample_weights", None)).problem(
        penalty.alpha,
        0.0 if kind_of(penalty) == "skglm.L2" else getattr(penalty, "l1_ratio", 1.0),
        family,
        intercept=model.solver.fit_intercept,
        penalty_factor=getattr(penalty, "weights", None),
        lower=sign_bound(penalty),
    )
    return reading(problem, model)


def searched(model: Any, data: Data) -> Reading:
    return reading(composed(model.best_estimator_, data).problem, model)


def _two_classes(model: Any, data: Data) -> Data:
    if len(model.classes_) > 2:
        raise InputError("the classes were fitted one against the rest, which is several problems and not one")
    return data.coded(model.classes_)


READERS: dict[str, Reader] = {
    **{f"skglm.{name}": least_squares for name in ("Lasso", "WeightedLasso", "ElasticNet", "MultiTaskLasso")},
    "skglm.SparseLogisticRegression": logistic,
    "skglm.CoxEstimator": cox,
    "skglm.GeneralizedLinearEstimator": composed,
    "skglm.GeneralizedLinearEstimatorCV": searched,
}
