"""One pass over X, in floats, that bounds the gradient of every column outside a block."""

import numpy as np

from oracle.core.arithmetic import Array, Numbers
from oracle.core.problem import Problem
from oracle.judge.kernel.balls import BALLS, EPS, TINY, Ball
from oracle.judge.kernel.block import Block
from oracle.judge.kernel.precise import to_ball

HARMLESS = 1e-3  # Of l1: a slack that is not worth another pass over X to reduce.


def overshoot(block: Block, theta: Numbers) -> Array:
    """For each column of X, an upper bound on pull_j / l1_j - 1, where pull_j is the size of the part of x_j . theta
    that the bounds let b_j follow away from 0. It is negative where b_j = 0 is the only optimal value.

    The block's own columns get -1, and one whose bounds exclude 0 gets inf.
    """
    problem, sample = block.problem, block.problem.sample
    if len(block.which) == problem.p:
        return np.full(problem.p, -1.0)
    theta = theta if isinstance(theta, Ball) else to_ball(theta)
    l1 = Ball(problem.penalty_factor) * (Ball(problem.lam) * problem.alpha)
    if problem.standardize:
        l1 = l1 * BALLS.sqrt(BALLS.variances(sample, np.arange(problem.p)))
    # By Cauchy-Schwarz, x_j . theta is within |x_j| |error| of the computed product, and |x_j| <= |X|.
    error = Ball(abs(theta.mid) * ((problem.n + 2) * EPS) + theta.radius)
    length = BALLS.sqrt(BALLS.sum(error * error)) * 1.001
    slack = _slack(problem, sample.squares, length)
    if slack > HARMLESS * l1.mid.min(where=l1.mid > 0, initial=np.inf):
        slack = _slack(problem, sample.column_squares, length)
    gradient = sample.design.tdot(theta.mid)
    lower, upper = problem.box
    pull = np.maximum(np.where(lower < 0, gradient + slack, 0.0), np.where(upper > 0, slack - gradient, 0.0))
    pulls = Ball(np.maximum(pull, 0.0)) * (1 + 2 * EPS)
    pulls = pulls if problem.response_scale is None else pulls * problem.response_scale[:, None]
    size = BALLS.sqrt(BALLS.sum(pulls * pulls, axis=0)) if problem.grouped else pulls
    excess = np.atleast_2d(BALLS.bounds(size / l1 - 1)[1]).max(axis=0)
    result: Array = np.where((lower > 0) | (upper < 0), np.inf, np.where(lower == upper, -1.0, excess))
    result[block.which] = -1.0
    return result


def _slack(problem: Problem, squares: float | Array, length: Ball) -> Numbers:
    """Floats above sqrt(squares) * length, for computed sums of squares of entries of X."""
    enclosed = Ball(squares, squares * (problem.n * problem.p * EPS) + TINY)
    return BALLS.bounds(BALLS.sqrt(enclosed) * length)[1]
