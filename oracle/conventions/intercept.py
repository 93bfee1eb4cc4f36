"""A penalised intercept, which a Problem can state only as one more column of X."""

import numpy as np

from oracle.core.arithmetic import Array
from oracle.core.design import is_sparse
from oracle.core.errors import InputError
from oracle.core.problem import Problem


def penalise_intercept(problem: Problem) -> Problem:
    """The problem whose last column is ones, penalised like the rest, in place of the intercept."""
    if not problem.intercept:
        return problem
    if problem.standardize:
        raise InputError("a penalised intercept cannot be combined with standardize, which drops a column of ones")
    if not problem.sample.design.in_memory:
        raise InputError("a penalised intercept needs X in memory, with a column of ones")
    ones = np.ones((problem.n, 1))
    if is_sparse(problem.X):
        from scipy import sparse

        X = sparse.hstack([problem.X, sparse.csc_array(ones)], format="csc")
    else:
        X = np.hstack([problem.X, ones])
    return problem.replace(
        X=X,
        intercept=False,
        penalty_factor=np.append(problem.penalty_factor, 1.0),
        lower=np.append(problem.lower, -np.inf),
        upper=np.append(problem.upper, np.inf),
    )


def answer_for(problem: Problem, coef: Array, intercept: Array) -> tuple[Array, Array]:
    """An answer in the layout of `problem`: the intercept moves to the end of coef if it has become a column."""
    if len(coef) == problem.p:
        return coef, intercept
    return np.concatenate([coef, np.asarray(intercept)[None]]), np.zeros_like(intercept)
