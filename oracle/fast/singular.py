"""Newton systems that are singular, or too nearly so for their matrix to hold.

A damped factor gives directions that are roughly conjugate. Their curvatures, taken from the columns themselves, are
accurate to about the square of the rounding error, and a second factor finishes the job. A flat direction then gives
a huge step if the objective falls along it, and none if its slope is only noise.
"""

import numpy as np
from scipy.linalg import lapack

from oracle.core.arithmetic import Array, Indices
from oracle.fast.hessian import Hessian
from oracle.fast.penalties import Bend

FLAT = 1e-21  # Columns that cancel to this relative curvature count as dependent.


def solve_delicately(
    hessian: Hessian, block: Array, order: Indices, rhs: Array, bend: Bend | None, noise: Array
) -> Array:
    """The step in the variables `order`, whose rounded matrix, with the bend, is `block`."""
    diagonal = hessian.diagonal if bend is None else hessian.diagonal + bend.diagonal
    scale, rhs = np.sqrt(np.maximum(diagonal[order], 1e-200)), rhs[order]
    rough = _conjugate_rows(block / scale / scale[:, None], 1e-14) / scale
    directions = np.zeros((len(order), len(diagonal)))
    directions[:, order] = rough
    curvatures = hessian.between(directions)
    if bend is not None:
        curvatures += bend.times(directions) @ directions.T
    conjugate = _conjugate_rows(curvatures, 1e-12) @ rough
    slopes = conjugate @ rhs
    errors = np.abs(conjugate) @ (noise[order] + 2e-15 * scale * np.abs(rhs / scale).max())
    flat = np.linalg.norm(conjugate * scale, axis=1) > FLAT**-0.5
    return np.asarray(np.where(flat & (np.abs(slopes) < 1e3 * errors), 0.0, slopes) @ conjugate)


def _conjugate_rows(matrix: Array, damping: float) -> Array:
    """B with B (matrix + damping) B' = I, after as much more damping as it takes.

    Pivoting leaves the flat directions till last, where their rounding errors cannot leak into the others.
    """
    if not np.isfinite(matrix).all():
        return np.full(matrix.shape, np.nan)
    while True:
        factor, pivots, _, failed = lapack.dpstrf(matrix + damping * np.eye(len(matrix)), tol=damping / 2, lower=1)
        if not failed:
            return np.asarray(lapack.dtrtri(np.tril(factor), lower=1)[0][:, pivots.argsort()])
        damping *= 10
