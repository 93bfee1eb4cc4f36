"""scikit-learn's PoissonRegressor, GammaRegressor and TweedieRegressor, with a ridge penalty."""

from typing import Any

from sklearn.linear_model import GammaRegressor, PoissonRegressor, TweedieRegressor

from oracle.adapters.case import Case, adapter, decline
from oracle.adapters.estimators import answer_of, refits, started
from oracle.solvers.contract import Answer, Solver

TIGHT = {"solver": "newton-cholesky", "tol": 1e-10, "max_iter": 1000}


def estimator(case: Case) -> Any:
    problem = case.problem
    decline(problem.lam * problem.alpha > 0, "only the ridge penalty of its GLMs is run")
    settings = {"alpha": problem.lam, "fit_intercept": problem.intercept} | case.scaled(case.residual_unit)
    if problem.family == "tweedie":
        return TweedieRegressor(power=problem.power, link="log", **settings)
    return (PoissonRegressor if problem.family == "poisson" else GammaRegressor)(**settings)


def fitted(case: Case) -> Any:
    return started(estimator(case), case).fit(case.X, case.y, sample_weight=case.weights)


def fit(case: Case) -> Answer:
    return answer_of(fitted(case), case)


def predict(case: Case) -> Any:
    return fitted(case).predict(case.X)


def path(case: Case) -> list[Answer]:
    return refits(estimator, "alpha", case, sample_weight=case.weights)


def solver(defaults: bool) -> Solver:
    return adapter(
        {"fit": fit, "path": path, "predict": predict},
        ("alpha", "weights", "intercept", "power", "start"),
        {} if defaults else TIGHT,
        families=("poisson", "gamma", "tweedie"),
        sparse=True,
        float32=True,
    )
