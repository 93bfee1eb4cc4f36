"""R's glmnet. glmnet.R takes glmnet's own settings over the JSON-lines protocol, and this file translates them."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from oracle.adapters import glmnet_like
from oracle.adapters.case import Case, adapter, decline, unfinished
from oracle.core.design import is_sparse
from oracle.core.families import FAMILIES
from oracle.solvers.contract import Answer, Entry, Request, Solver
from oracle.solvers.remote import Connection

SCRIPT = Path(__file__).with_name("glmnet.R")
TIGHT = {"thresh": 1e-16, "maxit": 1_000_000, "epsnr": 1e-14, "mxitnr": 200}


def ask(r: Connection, case: Case, entry: Entry, lambdas: Any = ()) -> Any:
    decline(case.problem.p < 2, "glmnet needs two columns")
    gain, alpha, factor = glmnet_like.penalty(case)
    stated = case.problem.replace(lam=gain * case.problem.lam, alpha=alpha, penalty_factor=factor)
    extra = {"lambdas": gain * np.asarray(lambdas)} if entry == "path" else {}
    reply = r.ask(Request(stated, entry, "csc" if is_sparse(case.X) else "plain", extra), glmnet_like.OPTIONS)
    sys.stderr.write(reply.output)
    return reply.value / gain if entry == "grid" else reply.value


def path(r: Connection, case: Case) -> list[Answer]:
    return unfinished(ask(r, case, "path", case.lambdas), len(case.lambdas), case, "")


def fit(r: Connection, case: Case) -> Answer:
    return path(r, replace(case, lambdas=[case.problem.lam]))[0]


def grid(r: Connection, case: Case) -> Any:
    glmnet_like.require_exact_grid(case)
    return ask(r, case, "grid")


def predict(r: Connection, case: Case) -> Any:
    return ask(r, case, "predict")


def solver(defaults: bool) -> Solver:
    controls = {} if defaults else TIGHT
    r = Connection(["Rscript", str(SCRIPT), *(f"{name}={value}" for name, value in controls.items())])
    functions = {function.__name__: partial(function, r) for function in (fit, grid, path, predict)}
    return adapter(functions, glmnet_like.OPTIONS, controls, families=tuple(FAMILIES), sparse=True)
