"""All the points of a small path at once.

On a small problem a Newton step costs little but Python's overhead, so here one step serves every lam. The steps
have no safeguard: a point counts only if it passes the usual test of optimality, and the rest are solved one by one.
"""

from typing import Any

import numpy as np

from oracle.core.arithmetic import Array
from oracle.core.families.base import SingleLoss
from oracle.core.solution import Solution
from oracle.fast.active_set import TIE
from oracle.fast.newton import Newton, is_flat

MOST_COLUMNS, MOST_ROWS, MOST_WORK = 32, 1000, 4e5  # The last is multiplications in one Gram matrix.
LAMBDAS = range(8, 1001)
ITERATIONS = 20


def solve_together(newton: Newton, lambdas: Array) -> dict[float, Solution]:
    """The optima, by lam, that plain steps from the null fit reach. None is tried unless the problem is small."""
    working, loss, Z = newton.working, newton.loss, newton.working.columns.matrix
    m, n = Z.shape
    small = m <= min(MOST_COLUMNS, n) and n <= MOST_ROWS and n * m * m <= MOST_WORK and len(lambdas) in LAMBDAS
    if not (small and isinstance(loss, SingleLoss) and working.complete and working.columns.dense):
        return {}
    solutions, lam = {}, lambdas[lambdas > 0, None]
    x = np.tile(newton.x, (len(lam), 1))
    may_enter: Any = True
    pairs, identity = (Z[:, None] * Z).reshape(m * m, n).T, np.eye(m)
    for _ in range(ITERATIONS):
        penalty = working.penalty.scaled(lam)
        values, residual, curvature = loss.pointwise(loss.y, newton.offset + x @ Z)
        residual, size = residual * loss.w, np.sqrt(residual**2 @ loss.w)
        slope, noise = penalty.slope(x, residual @ Z.T), working.rounding * size[:, None] * working.norms
        curvature = np.atleast_2d(curvature * loss.w)
        finished = ~(np.abs(slope) > noise).any(axis=1)
        if finished.any():
            sound = np.isfinite(size) & ~is_flat(curvature, newton.curvature) & ~newton.is_slight(x).any(axis=1)
            found = finished & sound
            objectives = values[found] @ loss.w + lam[found, 0] * working.penalty.value(x[found])
            for at, point, objective in zip(lam[found, 0].tolist(), x[found], objectives.tolist(), strict=True):
                solutions[at] = working.solution(point, at, objective, converged=True)
        free = penalty.smooth(x) | (may_enter & penalty.exceeds(slope, noise + TIE * penalty.l1))
        heading, going = penalty.heading(x, slope), ~finished
        hessians = (curvature @ pairs).reshape(-1, m, m)
        if penalty.l2 is not None:
            hessians = hessians + penalty.l2[:, None] * identity
        systems = np.where(free[:, None] & free[:, :, None], hessians, identity)[going]
        try:
            x = x[going] - np.linalg.solve(systems, (slope * free)[going, :, None])[..., 0]
        except np.linalg.LinAlgError:
            break
        lam, heading = lam[going], heading[going]
        # As in the active-set method, nothing new is freed until a step has stayed on its face.
        x, may_enter = penalty.project(heading, x), ~penalty.crossed(heading, x).any(axis=1, keepdims=True)
        if not len(lam):
            break
    return solutions
