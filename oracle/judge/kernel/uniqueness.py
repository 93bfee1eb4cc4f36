"""Prove that the problem has exactly one optimum, and enclose it, from a point that is very nearly it."""

import numpy as np
from flint import arb

from oracle.core.arithmetic import Indices, Mask, Numbers
from oracle.core.design import dense
from oracle.core.errors import Unprovable
from oracle.judge.kernel.balls import BALLS
from oracle.judge.kernel.block import Block
from oracle.judge.kernel.precise import from_ball, to_ball
from oracle.judge.kernel.screening import overshoot

RADIUS = 2.0**-100  # Of the box in which the interval Newton test looks, relative to each entry's natural size.
FEW = 10  # Entries up to which a Hessian in Arb is as quick as one in double precision.


def enclose(block: Block, x: Numbers, moving: Mask) -> tuple[Numbers, Indices]:
    """An enclosure of the block's only optimum, and the columns outside it that are not yet proved to stay at 0.

    The entries that are not `moving` must be floats. The penalty must not be grouped.
    """
    ar, (lower, upper), (l1, l2) = block.ar, block.box, block.strengths
    gauge = np.zeros(moving.shape, bool)  # Multinomial intercepts are fixed only up to a shift, so one is held still.
    if block.problem.family == "multinomial":
        gauge[-1, 0] = True
        x = ar.join([x[:, :1] - x[-1, 0], x[:, 1:]])
    at, kinked, moving = ar.mid(x), block.penalised & (block.problem.alpha > 0), moving & ~gauge
    x = ar.where(moving, x, at)
    optimum = _stationary_point(block, x, moving) if moving.any() else x

    theta = block.loss.expand(block.linear_predictor(optimum)).gradient
    smooth = block.scaled(block.gradient(theta), 1) + l2 * block.scaled(optimum, -1)
    rise_up = ar.bounds(smooth + l1 * np.where(at >= 0, 1.0, -1.0))[0]
    rise_down = ar.bounds(l1 * np.where(at <= 0, 1.0, -1.0) - smooth)[0]
    stays = ((at == upper) | (rise_up > 0)) & ((at == lower) | (rise_down > 0)) & (lower <= at) & (at <= upper)
    low, high = ar.bounds(optimum)
    inside = (lower <= low) & (high <= upper) & (~kinked | np.where(at > 0, low > 0, (at < 0) & (high < 0)))
    if len(tied := np.nonzero(~(np.where(moving, inside, stays) | gauge))[-1]):
        name = f"column {block.which[tied[0] - 1]}" if tied[0] else "the intercept"
        raise Unprovable(
            f"a tie cannot be settled: {name} is exactly on the point of leaving zero or a bound, so the optimum may "
            "not be unique (as with duplicate columns, or lam exactly at a knot of the path)"
        )
    return optimum, np.flatnonzero(overshoot(block, theta) >= 0)


def quick_step(block: Block, x: Numbers, moving: Mask, residual: Numbers) -> Numbers | None:
    """H(x)^-1 residual for a large, well-conditioned H. Of the two, only the residual needs high precision."""
    if moving.sum() <= FEW:
        return None
    step = BALLS.solve(block.in_floats.curvature(to_ball(x), moving), to_ball(residual))
    return None if step is None else from_ball(step)


def _stationary_point(block: Block, x: Numbers, moving: Mask) -> Numbers:
    """Interval Newton: if x - H(B)^-1 F(x) lies inside the box B around x, it holds the only zero of F in B."""
    ar = block.ar
    eta = block.linear_predictor(x)
    residual = (block.gradient(block.loss.expand(eta).gradient) + block.slope(x))[moving]
    tallest = np.append(1.0, abs(dense(block.problem.sample.design.columns(block.which))).max(axis=0))
    radius = RADIUS * (abs(ar.mid(x)) + (abs(ar.mid(eta)).max() + 1e-100) / np.where(tallest > 0, tallest, 1.0))
    box = x + radius * moving * arb(0, 1)
    step = quick_step(block, box, moving, residual)
    if step is None:
        step = ar.solve(block.curvature(box, moving), residual)
    if step is None:
        raise Unprovable("the optimum is not unique: the columns in the fit are linearly dependent")
    if not (ar.bounds(abs(step))[1] < radius[moving]).all():
        raise Unprovable("the optimum could not be enclosed: it is not unique, or too ill-conditioned to locate")
    return x - block.spread(step, moving)
