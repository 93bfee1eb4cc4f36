"""glmstar, which imports as `glmnet`. Weights, offsets and survival times are columns of a table that stands for y."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import glmnet
import numpy as np
import pandas as pd
from glmnet.cox import CoxFamily
from glmnet.glmnet import GLMNetControl
from glmnet.paths.fastnet import FastNetControl

from oracle.adapters import glmnet_like, statsmodels_families
from oracle.adapters.case import Case, adapter, decline, unfinished
from oracle.conventions.glmnet import OBJECT_FAMILIES
from oracle.conventions.rules import response_spread
from oracle.core.families import FAMILIES
from oracle.solvers.contract import Answer, Solver

TIGHT = {"thresh": 1e-16, "maxit": 1_000_000, "epsnr": 1e-14, "mxitnr": 200}
NETS = {
    "gaussian": glmnet.GaussNet,
    "binomial": glmnet.LogNet,
    "poisson": glmnet.FishNet,
    "multinomial": glmnet.MultiClassNet,
    "mgaussian": glmnet.MultiGaussNet,
    "cox": glmnet.CoxNet,
}


@contextmanager
def log_as_warnings() -> Iterator[None]:
    """GLMNet admits non-convergence only at debug level, on the root logger."""

    def divert(record: logging.LogRecord) -> bool:
        if "not converge" in record.getMessage():
            warnings.warn(record.getMessage(), stacklevel=1)
        return False

    with ExitStack() as undo:
        undo.callback(logging.root.setLevel, logging.root.level)
        undo.callback(logging.root.removeFilter, divert)
        logging.root.setLevel(logging.DEBUG)
        logging.root.addFilter(divert)
        yield


def table_of(case: Case) -> tuple[Any, dict[str, Any]]:
    """The table, and the settings that name its columns."""
    if case.weights is None and case.offset is None and case.problem.family != "cox":
        return case.y, {}
    columns: dict[str, Any] = {}
    ids: dict[str, Any] = {}
    for role, values in {"response": case.y, "weight": case.weights, "offset": case.offset}.items():
        if values is not None:
            block = {f"{role}{k}": column for k, column in enumerate(np.atleast_2d(values.T))}
            columns |= block
            ids[f"{role}_id"] = list(block) if values.ndim == 2 else f"{role}0"
    if case.problem.family == "cox":
        *start, stop, status = ids.pop("response_id")
        columns["strata"] = strata = np.asarray(case.problem.strata)
        ids["family"] = CoxFamily(case.problem.ties, stop, status, *start, strata_id="strata" if strata.any() else None)
    return pd.DataFrame(columns), ids


def fitted(case: Case, lambdas: Any, **settings: Any) -> Any:
    problem, (gain, alpha, factor), (table, ids) = case.problem, glmnet_like.penalty(case), table_of(case)
    constant = problem.family == "gaussian" and not response_spread(problem.y, problem.weights, problem.offset)
    decline(constant, "GaussNet refuses a constant response, even with no intercept")
    settings |= ids | {"alpha": alpha, "fit_intercept": problem.intercept, "standardize": problem.standardize}
    settings["lambda_values"] = None if lambdas is None else gain * np.asarray(lambdas)
    if case.penalty_factor is not None:
        settings["penalty_factor"] = factor.copy()
    limits = {"lower_limits": case.lower, "upper_limits": case.upper}
    settings |= {name: limit for name, limit in limits.items() if limit is not None}
    if problem.family == "multinomial":
        settings["grouped"] = problem.grouped
    if problem.family in OBJECT_FAMILIES:
        family, control = statsmodels_families.family_of(problem), GLMNetControl(**case.controls, logging=True)
        with log_as_warnings():
            return glmnet.GLMNet(family=family, control=control, **settings).fit(case.X, table)
    return NETS[problem.family](control=FastNetControl(**case.controls), **settings).fit(case.X, table)


def path(case: Case) -> list[Answer]:
    model = fitted(case, case.lambdas)
    fits = zip(model.coefs_, model.intercepts_, model.lambda_values_, strict=True)
    answers = [Answer(coef, intercept, True) for coef, intercept, lam in fits if lam != np.inf]
    return unfinished(answers, len(case.lambdas), case, "")


def fit(case: Case) -> Answer:
    return path(replace(case, lambdas=[case.problem.lam]))[0]


def grid(case: Case) -> Any:
    glmnet_like.require_exact_grid(case)
    return fitted(case, None, nlambda=10).lambda_values_ / glmnet_like.penalty(case)[0]


def predict(case: Case) -> Any:
    return fitted(case, [case.problem.lam]).predict(case.X, prediction_type="response", offset=case.offset)[:, 0]


def solver(defaults: bool) -> Solver:
    functions = {"fit": fit, "grid": grid, "path": path, "predict": predict}
    return adapter(functions, glmnet_like.OPTIONS, {} if defaults else TIGHT, families=tuple(FAMILIES), sparse=True)
