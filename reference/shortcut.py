"""A shortcut to where the sweeps are heading. The solver is right without it, but on correlated columns it crawls.

Sweeps soon find which coefficients are zero or at a bound, and the signs of the rest. With those fixed the penalty is
smooth, and one linear solve does the work of thousands of sweeps.
"""

import numpy as np

from oracle.core.arithmetic import Array, Mask
from oracle.reference.grouped import GroupPenalty
from oracle.reference.subproblem import Subproblem

DAMPING = 1e-13  # Added to a unit diagonal, so that dependent columns still give a step.
HALVINGS = 20


def shortcut(Q: Subproblem, beta: Array) -> Array:
    """Newton steps on the coefficients that are free to move. One that reaches zero or a bound is left there."""
    penalty = Q.penalty if isinstance(Q.penalty, GroupPenalty) else GroupPenalty(**vars(Q.penalty), K=1)
    free = np.flatnonzero(_movable(penalty, beta) & (Q.A + penalty.l2 > 0))
    gram = Q.X[:, free].T @ Q.WX[:, free] + np.diag(penalty.l2[free])
    for _ in range(len(free)):
        downhill = Q.X.T @ Q.weighted_residual(beta) - penalty.l2 * beta - penalty.l1 * penalty.directions(beta)
        step = np.zeros(len(beta))
        step[free] = _solve(gram + penalty.bending(beta, free), downhill[free])
        target, stopped = _advance(penalty, beta, step)
        for _ in range(HALVINGS):  # A group's norm is not quadratic, so the step can overshoot.
            if Q.change(beta, target) <= 0:
                break
            target = (beta + target) / 2
        else:
            return beta
        if not stopped:
            return target
        beta, kept = target, _movable(penalty, target)[free]
        free, gram = free[kept], gram[np.ix_(kept, kept)]
    return beta


def _movable(penalty: GroupPenalty, beta: Array) -> Mask:
    smooth = (penalty.norms(beta) > 0) | (penalty.l1 == 0)
    return np.asarray(smooth & (penalty.lower < beta) & (beta < penalty.upper))


def _solve(hessian: Array, downhill: Array) -> Array:
    unit = np.sqrt(np.diag(hessian))
    damped = hessian / np.outer(unit, unit) + DAMPING * np.eye(len(unit))
    return np.asarray(np.linalg.solve(damped, downhill / unit) / unit)


def _advance(penalty: GroupPenalty, beta: Array, step: Array) -> tuple[Array, bool]:
    """Follow the step until something reaches a bound or shrinks to zero, and say whether anything did."""
    bound = np.where(step > 0, penalty.upper, penalty.lower)
    never = np.full(len(beta), np.inf)
    to_bound = np.divide(bound - beta, step, out=never.copy(), where=step != 0)
    shrinkage = -penalty.totals(penalty.directions(beta) * step)
    to_zero = np.divide(penalty.norms(beta), shrinkage, out=never, where=(shrinkage > 0) & (penalty.l1 > 0))
    length = min(1.0, to_bound.min(), to_zero.min())
    target = np.select([to_bound <= length, to_zero <= length], [bound, 0.0], beta + length * step)
    return np.clip(target, penalty.lower, penalty.upper), length < 1
