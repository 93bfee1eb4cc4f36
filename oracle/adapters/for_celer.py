"""celer's drop-in estimators, and celer_path."""

from typing import Any

import celer

from oracle import conventions
from oracle.adapters.case import Case, adapter, decline
from oracle.adapters.estimators import answer_of, refits, started
from oracle.core.design import is_sparse
from oracle.solvers.contract import Answer, Solver

TIGHT = {"tol": 1e-12, "max_iter": 200}


def estimator(case: Case) -> Any:
    problem = case.problem
    decline(problem.alpha == 0 or problem.lam == 0, "it needs an L1 penalty")
    settings = conventions.settings("celer", problem) | case.scaled() | {"fit_intercept": problem.intercept}
    if problem.family == "gaussian":
        decline(not problem.penalty_factor.all(), "its penalty factors must be positive")
        return celer.ElasticNet(weights=case.penalty_factor, positive=case.positive, **settings)
    options = case.weights, case.penalty_factor, case.lower, case.start
    plain = settings.pop("l1_ratio") == 1 and all(option is None for option in options)
    decline(not plain, "its logistic and multi-task estimators fit only a plain lasso")
    if problem.family == "mgaussian":
        decline(is_sparse(case.X), "MultiTaskLasso takes no sparse X")
        return celer.MultiTaskLasso(**settings)
    decline(problem.intercept, "its LogisticRegression fits no intercept")
    case.require_labels()
    return celer.LogisticRegression(**settings)


def weighting(case: Case) -> dict[str, Any]:
    return {} if case.weights is None else {"sample_weight": case.weights}


def fitted(case: Case) -> Any:
    return started(estimator(case), case).fit(case.X, case.y, **weighting(case))


def fit(case: Case) -> Answer:
    return answer_of(fitted(case), case)


def predict(case: Case) -> Any:
    model = fitted(case)
    return model.predict_proba(case.X)[:, 1] if case.problem.family == "binomial" else model.predict(case.X)


def has_path(case: Case) -> bool:
    return case.problem.family == "gaussian" and not case.problem.intercept and case.weights is None


def path(case: Case) -> list[Answer]:
    if not has_path(case):
        return refits(estimator, "C" if case.problem.family == "binomial" else "alpha", case, **weighting(case))
    return [Answer(coef, converged=True) for coef in estimator(case).path(case.X, case.y, case.lambdas)[1].T]


def grid(case: Case) -> Any:
    decline(not has_path(case), "celer_path makes a grid only for least squares with no intercept or weights")
    return estimator(case).set_params(max_iter=1, tol=1e-4).path(case.X, case.y, alphas=None)[0]


def solver(defaults: bool) -> Solver:
    return adapter(
        {"fit": fit, "grid": grid, "path": path, "predict": predict},
        ("alpha", "weights", "intercept", "penalty_factor", "lower", "start"),
        {} if defaults else TIGHT,
        families=("gaussian", "binomial", "mgaussian"),
        sparse=True,
        float32=True,
    )
