"""glum's GeneralizedLinearRegressor."""

import warnings
from typing import Any

import glum
import numpy as np
import sklearn.model_selection  # noqa: F401  # glum 3.1 uses it without importing it.

from oracle.adapters.case import Case, adapter, decline
from oracle.adapters.estimators import answer_of, one_fold
from oracle.solvers.contract import Answer, Solver

TIGHT = {"gradient_tol": 1e-10, "max_iter": 200}
FAMILIES = {"gaussian": "normal", "binomial": "binomial", "poisson": "poisson", "gamma": "gamma"}


def fitted(case: Case, kind: Any = glum.GeneralizedLinearRegressor, **changes: Any) -> Any:
    problem = case.problem
    decline(problem.standardize and not problem.intercept, "scale_predictors needs an intercept")
    settings = {"l1_ratio": problem.alpha} | case.scaled(case.residual_unit)
    if case.penalty_factor is not None:
        settings |= {"P1": case.penalty_factor, "P2": case.penalty_factor}
    if case.start is not None:
        settings["start_params"] = np.append(0.0, case.start) if problem.intercept else case.start
    model = kind(
        family=FAMILIES.get(problem.family) or glum.TweedieDistribution(problem.power),
        link={"gaussian": "identity", "binomial": "logit"}.get(problem.family, "log"),
        fit_intercept=problem.intercept,
        scale_predictors=problem.standardize,
        lower_bounds=case.lower,
        upper_bounds=case.upper,
        **(settings | changes),
    )
    try:
        return model.fit(case.X, case.y, sample_weight=case.weights, offset=case.offset)
    except ValueError as error:
        decline("No variation in" in str(error), "it refuses a constant response")
        raise


def fit(case: Case) -> Answer:
    return answer_of(fitted(case, alpha=case.problem.lam), case)


def predict(case: Case) -> Any:
    return fitted(case, alpha=case.problem.lam).predict(case.X, offset=case.offset)


def path(case: Case) -> list[Answer]:
    model = fitted(case, alpha_search=True, alpha=list(case.lambdas))  # It cannot take an array here.
    return [Answer(*fit, converged=True) for fit in zip(model.coef_path_, model.intercept_path_, strict=True)]


def grid(case: Case) -> Any:
    decline(case.problem.alpha == 0, "ridge has no lambda_max, so its grid starts by a rule of thumb")
    with warnings.catch_warnings(action="ignore"):  # Its fits are not wanted.
        return fitted(case, glum.GeneralizedLinearRegressorCV, cv=one_fold(case), n_alphas=5, max_iter=1).alphas_


def solver(defaults: bool) -> Solver:
    return adapter(
        {"fit": fit, "grid": grid, "path": path, "predict": predict},
        (
            "alpha",
            "weights",
            "offset",
            "intercept",
            "standardize",
            "penalty_factor",
            "lower",
            "upper",
            "power",
            "start",
        ),
        {} if defaults else TIGHT,
        families=(*FAMILIES, "tweedie"),
        sparse=True,
        float32=True,
    )
