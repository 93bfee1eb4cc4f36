"""Faults on one route through the code, and state left over between fits."""

import numpy as np
from faulty.faults.registry import best_without, exact_update, fault, sweeps
from faulty.honest import EVERYTHING, best
from scipy import sparse

from oracle.core.design import dense


@fault()
def last_block_of_rows_dropped(problem, *_):
    return best(problem, weights=problem.weights * (np.arange(problem.n) < 1024))


@fault()
def last_block_of_columns_dropped(problem, *_):
    return best_without(problem, np.arange(problem.p) >= 512)


@fault("summed-loss")
def summed_loss_for_tall_data(problem, *_):
    return best(problem, lam=problem.lam / (problem.n if problem.n > 50 else 1))


@fault("one-sweep")
def shortcut_stops_after_one_sweep(problem, *_):
    return best(problem) if problem.standardize or problem.offset.any() else sweeps(problem, 1, exact_update)


@fault()
def dense_route_leaves_the_intercept_centred(problem, *_):
    coef, intercept = best(problem)
    X = dense(problem.X)
    return coef, intercept + X.mean(axis=0) @ coef * (problem.intercept and X.all())


def honest_on(X, y, arguments, **changes):
    return EVERYTHING.fit(X, y, **arguments | changes)


@fault("wrong with fortran input", raw=True)
def assumes_c_order(X, y, **arguments):
    return honest_on(X if sparse.issparse(X) else X.ravel(order="K").reshape(X.shape), y, arguments)


@fault("wrong with view input", raw=True)
def ignores_strides(X, y, **arguments):
    return honest_on(X, y if y.base is None else y.base[: len(y)], arguments)


@fault("wrong with integer input", raw=True)
def coefficients_in_the_dtype_of_x(X, y, **arguments):
    coef, intercept = honest_on(X, y, arguments)
    return coef.astype(X.dtype), intercept


@fault("wrong with float32 input", raw=True)
def float32_route_is_sloppy(X, y, **arguments):
    coef, intercept = honest_on(X, y, arguments)
    return coef + (X.dtype == np.float32) * 0.03 * np.cos(np.arange(len(coef))), intercept


@fault(raw=True)
def needs_writeable_input(X, y, **arguments):
    y += 0
    return honest_on(X, y, arguments)


@fault("weights-ignored", raw=True)
def sparse_route_without_weights(X, y, **arguments):
    return honest_on(X, y, arguments, **({"weights": None} if sparse.issparse(X) else {}))


@fault("wrong with sparse input", raw=True)
def duplicate_entries_not_added(X, y, **arguments):
    if sparse.issparse(X):
        entries, X = X.tocoo(), np.zeros(X.shape)
        X[entries.row, entries.col] = entries.data
    return honest_on(X, y, arguments)


@fault("inputs overwritten", raw=True)
def normalises_weights_in_place(X, y, **arguments):
    weights = arguments["weights"]
    if weights.flags.writeable and weights.dtype == float:
        weights /= weights.mean()
    return honest_on(X, y, arguments)


@fault("frozen-coordinate")
def start_kept_on_a_zero_column(problem, start=0.0):
    coef, intercept = best(problem)
    return np.where(dense(problem.X).any(axis=0), coef, start), intercept


@fault("wrong after a warm start")
def residual_not_updated_for_the_start(problem, start=None):
    return best(problem) if start is None else best(problem, y=problem.y + problem.X @ start)


_LAST = {}


@fault()
def design_cached_by_y(problem, *_):
    key = problem.y.tobytes(), problem.p
    X = _LAST.get(key, problem.X)
    _LAST.clear()
    _LAST[key] = problem.X
    return best(problem, X=X, standardize=problem.standardize and X is problem.X)
