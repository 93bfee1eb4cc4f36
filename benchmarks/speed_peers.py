"""Time one Python peer for benchmarks/speed.py. This file runs in the peer's environment, without the oracle.

Each line of input is a request in JSON. The answer goes to the request's folder as raw doubles: the seconds taken,
then the intercept and coefficients at each lambda. A line of output says that the request is over.
"""

import json
import logging
import multiprocessing
import signal
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import sparse

REPEAT_SECONDS = 0.1
MANY = 100_000  # Iterations: the tolerance is what stops a solver.


def fastest(run: Callable[[], Any], seconds: float = REPEAT_SECONDS) -> tuple[float, Any]:
    """The least CPU time of as many runs as fit in `seconds`, and what a run returns."""
    times: list[float] = []
    while sum(times) < seconds:
        began = time.thread_time()  # A running timer makes the clock of the whole process coarse.
        result = run()
        times.append(time.thread_time() - began)
    return min(times), result


def warm_path(model: Any, name: str, values: Any, X: Any, y: Any) -> Any:
    fits = []
    for value in values:
        setattr(model, name, value)
        model.fit(X, y)
        fits.append(np.append(model.intercept_, model.coef_))
    return fits


def centred_path(path: Callable[..., Any], X: Any, y: Any, **settings: Any) -> Any:
    means = X.mean(axis=0)
    coef = path(X - means, y - y.mean(), **settings)[1]
    return np.column_stack([y.mean() - means @ coef, coef.T])


def fit_sklearn(X: Any, y: Any, lambdas: Any, job: Any) -> Any:
    from sklearn.linear_model import ElasticNet, LogisticRegression, enet_path

    settings = {"l1_ratio": job.alpha, "tol": job.tol, "max_iter": MANY}
    if job.family == "binomial":  # liblinear is the faster, but would penalise an intercept.
        solver = "saga" if job.intercept or job.alpha < 1 else "liblinear"
        model = LogisticRegression(solver=solver, fit_intercept=job.intercept, warm_start=True, **settings)
        return warm_path(model, "C", 1 / (len(y) * lambdas), X, y)
    if len(lambdas) > 1 and not sparse.issparse(X):
        return centred_path(enet_path, X, y, alphas=lambdas, **settings)
    gram = X.shape[0] > X.shape[1] and not sparse.issparse(X)
    return warm_path(ElasticNet(precompute=gram, warm_start=True, **settings), "alpha", lambdas, X, y)


def fit_celer(X: Any, y: Any, lambdas: Any, job: Any) -> Any:
    import celer

    if job.family == "binomial":
        if job.intercept or job.alpha < 1:
            raise NotImplementedError
        return warm_path(celer.LogisticRegression(tol=job.tol, max_iter=200), "C", 1 / (len(y) * lambdas), X, y)
    settings = {"l1_ratio": job.alpha, "tol": job.tol, "max_iter": 200}
    if len(lambdas) > 1 and not sparse.issparse(X):
        return centred_path(celer.celer_path, X, y, pb="lasso", alphas=lambdas, prune=True, **settings)
    return warm_path(celer.ElasticNet(warm_start=True, **settings), "alpha", lambdas, X, y)


def fit_skglm(X: Any, y: Any, lambdas: Any, job: Any) -> Any:
    from skglm import GeneralizedLinearEstimator, datafits, penalties, solvers

    losses = {"gaussian": datafits.Quadratic, "binomial": datafits.Logistic, "poisson": datafits.Poisson}
    method = solvers.AndersonCD if job.family == "gaussian" else solvers.ProxNewton
    solver = method(tol=job.tol, max_iter=200, fit_intercept=job.intercept, warm_start=True)
    model, fits = GeneralizedLinearEstimator(losses[job.family](), solver=solver), []
    for lam in lambdas:
        model.penalty = penalties.L1_plus_L2(lam, job.alpha)
        model.fit(X, y)
        fits.append(np.append(model.intercept_, model.coef_))
    return fits


def fit_glum(X: Any, y: Any, lambdas: Any, job: Any) -> Any:
    from glum import GeneralizedLinearRegressor

    settings = {"family": job.family, "l1_ratio": job.alpha, "fit_intercept": job.intercept, "gradient_tol": job.tol}
    if job.p > 10_000:  # Its Hessian is a dense p x p matrix.
        raise NotImplementedError
    if len(lambdas) == 1:
        return warm_path(GeneralizedLinearRegressor(**settings), "alpha", lambdas, X, y)
    model = GeneralizedLinearRegressor(alpha=list(lambdas), alpha_search=True, **settings).fit(X, y)
    return np.column_stack([model.intercept_path_, model.coef_path_])


def fit_adelie(X: Any, y: Any, lambdas: Any, job: Any) -> Any:
    import adelie

    matrix = adelie.matrix.sparse(X) if sparse.issparse(X) else X
    settings = {"tol": job.tol, "irls_tol": job.tol, "early_exit": False, "progress_bar": False}
    loss = getattr(adelie.glm, job.family)(y)
    state = adelie.grpnet(matrix, loss, lmda_path=lambdas, alpha=job.alpha, intercept=job.intercept, **settings)
    return np.column_stack([state.intercepts, state.betas.toarray()])


def fit_cvxpy(X: Any, y: Any, lambdas: Any, job: Any) -> Any:
    import cvxpy as cp

    coef, intercept, lam = cp.Variable(X.shape[1]), cp.Variable(), cp.Parameter(nonneg=True)
    eta = X @ coef + intercept * job.intercept
    if job.family == "gaussian":
        loss = cp.sum_squares(y - eta) / 2
    else:
        loss = cp.sum(cp.logistic(eta) if job.family == "binomial" else cp.exp(eta)) - y @ eta
    penalty = (
        cp.norm1(coef) if job.alpha == 1 else job.alpha * cp.norm1(coef) + (1 - job.alpha) / 2 * cp.sum_squares(coef)
    )
    problem, fits = cp.Problem(cp.Minimize(loss / len(y) + lam * penalty)), []
    for lam.value in lambdas:
        problem.solve(cp.CLARABEL, tol_gap_abs=job.tol, tol_gap_rel=job.tol, tol_feas=job.tol)
        fits.append(np.append(intercept.value * job.intercept, coef.value))
    return fits


def read(job: Any) -> tuple[Any, Any, Any]:
    values, y, lambdas = (np.fromfile(Path(job.folder, name)) for name in ("X", "y", "lambdas"))
    if not job.sparse:
        return values.reshape(job.p, job.n).T, y, lambdas
    indices, indptr = (np.fromfile(Path(job.folder, name), np.int32) for name in ("indices", "indptr"))
    return sparse.csc_matrix((values, indices, indptr), shape=(job.n, job.p)), y, lambdas


def answer(fit: Callable[..., Any], data: tuple[Any, Any, Any], job: Any) -> None:
    signal.setitimer(signal.ITIMER_PROF, job.limit)  # Its signal ends this process.
    seconds, fits = fastest(lambda: fit(*data, job))
    np.append(seconds, fits).tofile(Path(job.folder, "answer"))


def serve(fit: Callable[..., Any]) -> None:
    warnings.simplefilter("ignore")
    logging.disable()
    for line in sys.stdin:
        job = SimpleNamespace(**json.loads(line))
        X, y, lambdas = data = read(job)
        try:  # A corner of the data warms up imports and compilers. A fork inherits them, and can be stopped.
            corner = X[:200, :20] if job.sparse else np.array(X[:200, :20], order="F")
            fit(corner, y[:200].copy(), lambdas[:2], SimpleNamespace(**vars(job) | {"tol": 1e-4}))
        except NotImplementedError:
            print("declined", flush=True)
            continue
        child = multiprocessing.get_context("fork").Process(target=answer, args=(fit, data, job))
        child.start()
        child.join()
        print("capped" if child.exitcode == -signal.SIGPROF else "done", flush=True)


if __name__ == "__main__":
    serve(globals()[f"fit_{sys.argv[1]}"])
