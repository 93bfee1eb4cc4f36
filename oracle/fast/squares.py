"""Ways to restate a squared error that lose fewer digits, or take less time."""

from typing import Any

import numpy as np
from scipy.linalg import lapack

from oracle.core.arithmetic import Array
from oracle.core.families.base import Loss
from oracle.core.problem import Problem
from oracle.fast.columns import products

WELL_CONDITIONED = 1e-4  # The least share of a column's squared norm that the earlier columns leave unexplained.


def centred(problem: Problem) -> tuple[Loss, Array | float]:
    """The same loss without offset, scales or mean, so that a huge mean costs no digits. And that mean."""
    sample = problem.sample
    y, level = sample.y, 0.0
    if problem.given["offset"] is not None:
        y = y - sample.offset.T
    if problem.intercept:
        level = sample.weights.dot(y) / sample.weights.sum()
        y = y - level
    if problem.response_scale is not None:
        y = y / problem.response_scale
    return _unscaled(sample.family, y, sample.weights), level


def compressed(loss: Loss, Z: Array) -> tuple[Loss, Array]:
    """The same function of the coefficients of Z's rows, on only as many observations as Z and y have rows."""
    y = loss.y.T.reshape(-1, Z.shape[1])
    cross = Z @ (y * loss.w).T
    gram = np.block([[products(Z, loss.w), cross], [cross.T, products(y, loss.w)]])
    root, failed = lapack.dpotrf(gram, lower=1)
    if failed or (root.diagonal() ** 2 < WELL_CONDITIONED * gram.diagonal()).any():
        root = np.transpose(np.linalg.qr((np.vstack([Z, y]) * np.sqrt(loss.w)).T, mode="r"))
    root = np.ascontiguousarray(root) * np.sqrt(len(root))
    return _unscaled(type(loss), root[len(Z) :].T.reshape(-1, *loss.y.shape[1:]), np.ones(len(root))), root[: len(Z)]


def _unscaled(family: type[Loss], y: Array, weights: Array) -> Loss:
    options: dict[str, Any] = {"response_scale": np.ones(y.shape[1])} if y.ndim > 1 else {}
    return family(y, weights, **options)
