"""adelie's grpnet. It reports failure in `state.error`, in its log, and by ending the path early."""

from dataclasses import replace
from typing import Any

import adelie
import numpy as np
from scipy import sparse

from oracle import conventions
from oracle.adapters.case import Case, adapter, decline, unfinished
from oracle.solvers.contract import Answer, Solver

TIGHT = {"tol": 1e-14, "irls_tol": 1e-14, "newton_tol": 1e-12}
TIGHT_BOX = {"tol": 1e-14, "pinball_tol": 1e-14, "max_iters": 1000}


def glm_of(case: Case, dtype: Any) -> Any:
    """It asks for contiguous floats of one type, and normalises the weights itself."""
    problem = case.problem
    y = case.y if problem.classes is None else np.eye(len(problem.classes))[problem.y.astype(int)]
    y = np.ascontiguousarray(y, dtype)
    weights = None if case.weights is None else np.ascontiguousarray(case.weights, dtype)
    if problem.family == "cox":
        *times, status = np.ascontiguousarray(y.T)
        start = times[0] if len(times) == 2 else np.full_like(status, times[0].min() - abs(times[0].min()) - 1)
        return adelie.glm.cox(start, times[-1], status, strata=problem.strata, weights=weights, tie_method=problem.ties)
    if problem.family == "probit":
        return adelie.glm.binomial(y, weights=weights, link="probit")
    return getattr(adelie.glm, "multigaussian" if problem.family == "mgaussian" else problem.family)(y, weights=weights)


def matrix_of(case: Case) -> Any:
    decline(case.X.dtype.kind != "f", "it takes only floating-point X")
    if sparse.issparse(case.X):
        return adelie.matrix.sparse((sparse.csr_matrix if case.X.format == "csr" else sparse.csc_matrix)(case.X))
    decline(not case.X.flags.forc, "it takes only contiguous X")
    return case.X


def boxes_of(case: Case) -> list[Any] | None:
    problem, dtype = case.problem, case.X.dtype.type
    if case.lower is None and case.upper is None:
        return None
    decline(bool((problem.lower > 0).any() or (problem.upper < 0).any()), "its boxes must enclose 0")
    ones = np.ones(problem.coef_shape[1:] or 1, dtype)
    configs = replace(case, controls=TIGHT_BOX).scaled() if case.controls else None
    bounded = np.isfinite(problem.lower) | np.isfinite(problem.upper)
    return [
        adelie.constraint.box(ones * lower, ones * upper, configs=configs, dtype=dtype) if bound else None
        for lower, upper, bound in zip(problem.lower, problem.upper, bounded, strict=True)
    ]


def solved(case: Case, lambdas: Any, **changes: Any) -> Any:
    problem, dtype = case.problem, case.X.dtype.type
    decline(len(problem.coef_shape) == 2 and not problem.grouped, "it penalises the responses of a column as a group")
    X, settings = matrix_of(case), conventions.settings("adelie", problem.replace(lam=1.0))
    return adelie.grpnet(
        X,
        glm_of(case, dtype),
        lmda_path=None if lambdas is None else np.multiply(lambdas, settings["lmda_path"]),
        alpha=settings["alpha"],
        penalty=np.array(settings["penalty"], dtype),
        constraints=boxes_of(case),
        offsets=None if case.offset is None else np.ascontiguousarray(case.offset, dtype),
        intercept=problem.intercept,
        early_exit=False,
        progress_bar=False,
        **(case.scaled() | changes),
    )


def answers(case: Case, lambdas: Any) -> list[Answer]:
    state = solved(case, lambdas)
    coefs = state.betas.toarray().reshape(-1, *case.problem.coef_shape)
    found = [Answer(*fit, not state.error, state.error) for fit in zip(coefs, state.intercepts, strict=True)]
    return unfinished(found, len(lambdas), case, state.error)


def fit(case: Case) -> Answer:
    return answers(case, [case.problem.lam])[0]


def path(case: Case) -> list[Answer]:
    return answers(case, case.lambdas)


def grid(case: Case) -> Any:
    decline(case.problem.alpha == 0, "ridge has no lambda_max, so its grid starts by a rule of thumb")
    unit = conventions.settings("adelie", case.problem.replace(lam=1.0))["lmda_path"]
    return solved(case, None, lmda_path_size=5).lmda_path / unit


def predict(case: Case) -> Any:
    answer, dtype = fit(case), case.X.dtype.type
    coefs = answer.coef.reshape(1, -1).astype(dtype)
    intercepts = np.full((1, *case.problem.coef_shape[1:]), answer.intercept, dtype)
    eta = adelie.diagnostic.predict(matrix_of(case), coefs, intercepts, offsets=case.offset)[0]
    means = np.empty_like(eta)
    glm_of(case, dtype).inv_link(eta, means)
    return means


def solver(defaults: bool) -> Solver:
    return adapter(
        {"fit": fit, "grid": grid, "path": path, "predict": predict},
        ("alpha", "weights", "offset", "intercept", "penalty_factor", "lower", "upper", "grouped", "strata", "ties"),
        {} if defaults else TIGHT,
        families=("gaussian", "binomial", "poisson", "probit", "multinomial", "mgaussian", "cox"),
        sparse=True,
        float32=True,
    )
