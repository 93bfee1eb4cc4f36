"""A proved lower bound on the optimum, from any point. docs/proof.md derives it in the same steps."""

from dataclasses import dataclass

import numpy as np

from oracle.core.arithmetic import Indices, Mask, Numbers
from oracle.judge.kernel.block import Block
from oracle.judge.kernel.dual import dual_point
from oracle.judge.kernel.screening import overshoot


@dataclass(frozen=True)
class Certificate:
    """floor <= P* <= ceiling, each above the saturated model's loss. `floor` is None if nothing could be proved."""

    ceiling: Numbers
    floor: Numbers | None
    unsettled: Indices  # Columns outside the block that weakened the floor.


def certificate(block: Block, x: Numbers, held: Mask | None = None, *, whole: bool = True) -> Certificate:
    """Bound the optimum from a feasible x: of the whole problem, or with every other coefficient fixed at 0.

    `held` may name penalised entries on which the dual point is made to meet the KKT equations exactly.
    """
    ar, (lower, upper) = block.ar, block.box
    eta = block.linear_predictor(x)
    expansion = block.loss.expand(eta)
    deviance = block.deviance(expansion)
    nothing = Certificate(deviance + block.penalty(x), None, np.zeros(0, np.intp))
    at, target = ar.mid(x), ar.where(block.penalised, -block.slope(x), 0.0)

    # Step 1: a dual point whose gradient is exactly 0 wherever neither a penalty nor a bound can absorb it.
    free = ~block.penalised & (lower < at) & (at < upper)
    held = np.zeros_like(free) if held is None else held & block.penalised
    while True:
        if (dual := dual_point(block, eta, expansion, target, free, held)) is None:
            return nothing
        gradient = target if (free | held).all() else block.gradient(dual.theta)
        low, high = ar.bounds(gradient - target)
        resting = ~(free | held) & ((lower == upper) | ((at == lower) & (low > 0)) | ((at == upper) & (high < 0)))
        if (free | resting | block.penalised).all():
            break
        free = ~(resting | block.penalised)

    # Step 2: split the gradient between the penalty and the bounds.
    on_penalty = ar.where(free | held | resting, target, gradient)
    on_bounds = _least_over_box(block, x, gradient - target, resting)

    # Step 3: shrink theta by t until the lasso columns, inside and outside the block, can absorb their share.
    (l1, l2), size = block.strengths, block.size(block.scaled(on_penalty, 1))
    paying = block.penalised & ((lower != 0) | (upper != 0))
    curved, flat = paying & (block.problem.alpha < 1), paying & (block.problem.alpha == 1)
    outside = overshoot(block, dual.theta) if whole else np.zeros(1)
    shrink = max(np.where(flat, ar.bounds((size - l1) / l1)[1], 0.0).max(), outside.max(), 0.0)
    unsettled = np.flatnonzero(outside > 0)
    if not np.isfinite(shrink) or not np.isfinite(on_bounds).all():
        return Certificate(nothing.ceiling, None, unsettled)
    t = 1 / (1 + ar.lift(shrink))
    floor = t * (deviance - dual.cost + ar.sum(ar.lift(on_bounds) - on_penalty * x))
    if curved.any():
        beyond = t * size - l1
        beyond = beyond + abs(beyond)  # Twice the positive part.
        floor = floor - ar.sum(ar.where(curved, beyond * beyond / (l2 * 8), 0.0))
    return Certificate(nothing.ceiling, floor, unsettled)


def _least_over_box(block: Block, x: Numbers, push: Numbers, resting: Mask) -> Numbers:
    """Floats below min push (b - x) over the box, for the resting entries. A push towards an open side never rests."""
    least = np.where(resting, np.inf, 0.0)
    if resting.any():
        for edge in block.box:
            finite = np.isfinite(edge)
            at_edge = block.ar.bounds(push * (np.where(finite, edge, 0.0) - x))[0]
            least = np.where(resting & finite, np.minimum(least, at_edge), least)
    return least
