"""A shortcut to where the sweeps are heading. The solver is right without it, but on correlated columns it crawls.

Sweeps soon find which coefficients are zero or at a bound, and the signs of the rest. With those fixed the penalty is
smooth, and one linear solve does the work of thousands of sweeps.
"""

import numpy as np

from oracle.core.arithmetic import Array, Indices
from oracle.reference.grouped import GroupPenalty
from oracle.reference.subproblem import Subproblem

DAMPING = 1e-12  # Added to a unit diagonal, so that dependent columns still give a step.
HALVINGS = 20


def shortcut(Q: Subproblem, beta: Array) -> Array:
    """Newton steps on the coefficients that are free to move. One that reaches zero or a bound is left there."""
    for _ in range(len(beta)):
        low, high = _walls(Q, beta)
        free = np.flatnonzero((low < beta) & (beta < high) & (Q.A + Q.penalty.l2 > 0))
        step = np.zeros(len(beta))
        step[free] = _newton_step(Q, beta, free)
        wall = np.where(step > 0, high, low)
        room = np.where(step != 0, (wall - beta) / step, np.inf)
        length = min(1.0, room.min())
        target = np.where(room <= length, wall, np.clip(beta + length * step, low, high))
        for _ in range(HALVINGS):
            if Q.change(beta, target) <= 0:
                break
            target, length = (beta + target) / 2, 1.0
        else:
            return beta
        beta = target
        if length == 1:
            break
    return beta


def _walls(Q: Subproblem, beta: Array) -> tuple[Array, Array]:
    """The box about beta within which the penalty is smooth."""
    penalty = Q.penalty
    kinked = penalty.l1 > 0
    if isinstance(penalty, GroupPenalty):
        kinked &= penalty.norms(beta) == 0
    low = np.where(kinked & (beta >= 0), np.maximum(penalty.lower, 0), penalty.lower)
    high = np.where(kinked & (beta <= 0), np.minimum(penalty.upper, 0), penalty.upper)
    return low, high


def _newton_step(Q: Subproblem, beta: Array, free: Indices) -> Array:
    penalty = Q.penalty
    direction = np.sign(beta)
    hessian = Q.X[:, free].T @ Q.WX[:, free] + np.diag(penalty.l2[free])
    if isinstance(penalty, GroupPenalty):
        direction = penalty.directions(beta)
        hessian += penalty.bending(beta, free)
    downhill = Q.X.T @ Q.weighted_residual(beta) - penalty.l2 * beta - penalty.l1 * direction
    unit = np.sqrt(np.diag(hessian))
    damped = hessian / np.outer(unit, unit) + DAMPING * np.eye(len(free))
    return np.asarray(np.linalg.solve(damped, downhill[free] / unit) / unit)
