"""scikit-learn's coordinate descent: ElasticNet and MultiTaskElasticNet."""

import warnings
from typing import Any

from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import has_fit_parameter

from oracle import conventions
from oracle.adapters.case import Case, adapter, decline
from oracle.adapters.estimators import answer_of, one_fold, refits, started
from oracle.core.design import is_sparse
from oracle.solvers.contract import Answer, Solver

TIGHT = {"tol": 1e-12, "max_iter": 100_000}


def estimator(case: Case) -> Any:
    settings = conventions.settings("sklearn", case.problem) | case.scaled()
    if case.problem.family == "gaussian":
        return linear_model.ElasticNet(fit_intercept=case.problem.intercept, positive=case.positive, **settings)
    decline(case.lower is not None, "MultiTaskElasticNet takes no bounds")
    model = linear_model.MultiTaskElasticNet(fit_intercept=case.problem.intercept, **settings)
    takes_sparse = hasattr(model, "__sklearn_tags__") and model.__sklearn_tags__().input_tags.sparse
    decline(is_sparse(case.X) and not takes_sparse, "this release of MultiTaskElasticNet takes no sparse X")
    return model


def weighting(model: Any, case: Case) -> dict[str, Any]:
    if case.weights is None:
        return {}
    decline(not has_fit_parameter(model, "sample_weight"), f"{type(model).__name__} takes no weights")
    return {"sample_weight": case.weights}


def fitted(case: Case) -> Any:
    model = started(estimator(case), case)
    return model.fit(case.X, case.y, **weighting(model, case))


def fit(case: Case) -> Answer:
    return answer_of(fitted(case), case)


def predict(case: Case) -> Any:
    return fitted(case).predict(case.X)


def path(case: Case) -> list[Answer]:
    model = estimator(case)
    if case.problem.intercept or case.weights is not None:  # enet_path takes neither.
        return refits(estimator, "alpha", case, **weighting(model, case))
    settings = {"l1_ratio": model.l1_ratio, "positive": case.positive} | case.scaled()
    coefs = linear_model.enet_path(case.X, case.y, alphas=case.lambdas, **settings)[1]
    return [Answer(coef, converged=True) for coef in coefs.T]


def grid(case: Case) -> Any:
    decline(case.problem.alpha == 0, "it makes no grid for l1_ratio=0")
    model = estimator(case)
    search = getattr(linear_model, f"{type(model).__name__}CV")(cv=one_fold(case), max_iter=1)
    search.set_params(l1_ratio=model.l1_ratio, fit_intercept=model.fit_intercept)
    if case.positive:
        search.set_params(positive=True)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Its fits are not wanted.
        return search.fit(case.X, case.y, **weighting(search, case)).alphas_


def solver(defaults: bool) -> Solver:
    return adapter(
        {"fit": fit, "grid": grid, "path": path, "predict": predict},
        ("alpha", "weights", "intercept", "lower", "start"),
        {} if defaults else TIGHT,
        families=("gaussian", "mgaussian"),
        sparse=True,
        float32=True,
    )
