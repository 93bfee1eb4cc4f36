"""skglm. It seldom warns, but leaves its last optimality violation in `stop_crit_`, which we read as its claim."""

from typing import Any

import numpy as np
import skglm
from skglm import datafits, penalties, solvers
from skglm.cv import GeneralizedLinearEstimatorCV

from oracle.adapters.case import Case, adapter, column_unit, decline
from oracle.adapters.estimators import answer_of, started
from oracle.solvers.contract import Answer, Solver

TIGHT = {"tol": 1e-10, "max_iter": 30}  # Each iteration may take 50,000 epochs, or 1,000 Newton steps.
DATAFITS = {
    "gaussian": datafits.Quadratic,
    "binomial": datafits.Logistic,
    "poisson": datafits.Poisson,
    "gamma": datafits.Gamma,
}


def controls(case: Case) -> dict[str, Any]:
    return case.scaled(case.residual_unit * column_unit(case.problem))  # Its tolerance is absolute.


def composed(case: Case) -> Any:
    problem = case.problem
    if problem.family == "binomial":
        case.require_labels()
    datafit = DATAFITS[problem.family]() if case.weights is None else datafits.WeightedQuadratic(case.weights)
    if case.penalty_factor is None:
        penalty = penalties.L1_plus_L2(problem.lam, problem.alpha, case.positive)
    else:
        decline(problem.alpha < 1, "only its lasso takes penalty factors")
        penalty = penalties.WeightedL1(problem.lam, case.penalty_factor, case.positive)
    method = solvers.AndersonCD if problem.family == "gaussian" else solvers.ProxNewton
    method = method(fit_intercept=problem.intercept, warm_start=case.start is not None, **controls(case))
    return skglm.GeneralizedLinearEstimator(datafit, penalty, method)


def estimator(case: Case) -> Any:
    problem = case.problem
    decline(case.weights is not None and problem.family != "gaussian", "only its Gaussian loss takes weights")
    if problem.family in DATAFITS:
        return started(composed(case), case, rows=problem.family == "binomial")
    plain = case.penalty_factor is None and case.lower is None and case.start is None
    decline(not plain, "its Cox and multi-task estimators take no factors, bounds or starting point")
    if problem.family == "cox":
        decline(problem.y.shape[1] == 3, "CoxEstimator takes no start times")
        decline(problem.lam == 0, "CoxEstimator needs a penalty")
        return skglm.CoxEstimator(problem.lam, problem.alpha, problem.ties, **controls(case))
    decline(problem.alpha < 1, "MultiTaskLasso has no ridge term")
    return skglm.MultiTaskLasso(problem.lam, fit_intercept=problem.intercept, **controls(case))


def fit(case: Case) -> Answer:
    model = estimator(case).fit(case.X, case.y)
    violation = model.stopping_crit if case.problem.family == "mgaussian" else model.stop_crit_
    return answer_of(model, case, converged=bool(violation <= getattr(model, "solver", model).tol))


def predict(case: Case) -> Any:
    decline(case.problem.family in ("binomial", "cox"), "it predicts labels or scores for this family, not means")
    return estimator(case).fit(case.X, case.y).predict(case.X)


def path(case: Case) -> list[Answer]:
    decline(case.problem.family != "gaussian", "only its coordinate descent has a path")
    model, p = estimator(case), case.problem.p
    _, fits, violations = model.solver.path(case.X, case.y, model.datafit, model.penalty, case.lambdas)
    return [
        Answer(both[:p], both[p:].sum(), bool(violation <= model.solver.tol))
        for both, violation in zip(fits.T, violations, strict=True)
    ]


def grid(case: Case) -> Any:
    decline(case.problem.family != "gaussian" or case.weights is not None, "its search suits only the plain loss")
    decline(case.problem.n < 2, "its search needs two rows")
    model = estimator(case)
    model.solver.max_iter = 1  # Its fits are not wanted.
    parts = model.datafit, model.penalty, model.solver
    search = GeneralizedLinearEstimatorCV(*parts, l1_ratio=case.problem.alpha, cv=2, n_alphas=5, random_state=0)
    return np.asarray(search.fit(case.X, case.y).alphas_)


def solver(defaults: bool) -> Solver:
    return adapter(
        {"fit": fit, "grid": grid, "path": path, "predict": predict},
        ("alpha", "weights", "intercept", "penalty_factor", "lower", "ties", "start"),
        {} if defaults else TIGHT,
        families=(*DATAFITS, "mgaussian", "cox"),
        sparse=True,
        float32=True,
    )
