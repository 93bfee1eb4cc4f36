"""scikit-learn's LogisticRegression with liblinear."""

from typing import Any

from oracle import conventions
from oracle.adapters import logistic
from oracle.adapters.case import Case, adapter, decline
from oracle.adapters.estimators import answer_of
from oracle.solvers.contract import Answer, Solver

TIGHT = {"tol": 1e-10, "max_iter": 1000}


def fitted(case: Case) -> Any:
    decline(0 < case.problem.alpha < 1, "liblinear takes no mixed penalty")
    decline(case.problem.lam == 0, "liblinear needs a penalty")
    decline(case.problem.intercept, "liblinear penalises the intercept")
    settings = conventions.settings("sklearn-liblinear", case.problem) | case.scaled()
    return logistic.estimator(case, "liblinear", settings).fit(case.X, case.y, sample_weight=case.weights)


def fit(case: Case) -> Answer:
    return answer_of(fitted(case), case)


def predict(case: Case) -> Any:
    return logistic.probabilities(fitted(case), case)


def solver(defaults: bool) -> Solver:
    return adapter(
        {"fit": fit, "predict": predict},
        ("alpha", "weights", "intercept"),
        {} if defaults else TIGHT,
        families=("binomial",),
        sparse=True,
        float32=True,
    )
