"""A proved lower bound on the optimum, from any point. docs/proof.md derives it in the same steps."""

from dataclasses import dataclass

import numpy as np

from oracle.core import exact
from oracle.core.arithmetic import Indices, Mask, Numbers
from oracle.core.families.base import Expansion
from oracle.judge.kernel.block import Block
from oracle.judge.kernel.screening import overshoot

EXACT_LIMIT = 3 * 10**6  # Entries that may be turned into rationals to find which columns are dependent.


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
    gradient, target = block.gradient(expansion.gradient), ar.where(block.penalised, -block.slope(x), 0.0)

    # Step 1: a dual point theta whose gradient is exactly 0 wherever neither a penalty nor a bound can absorb it.
    at = ar.mid(x)
    free, theta, cost, corrected = np.zeros(at.shape, bool), expansion.gradient, 0.0, gradient
    held = free if held is None else held & block.penalised
    while True:
        low, high = ar.bounds(corrected - target)
        resting = (lower == upper) | ((at == lower) & (low > 0)) | ((at == upper) & (high < 0))
        needed = free | (~block.penalised & ~resting)
        if (needed == free).all() and (corrected is not gradient or not held.any()):
            break
        free = needed
        u = _newton_step(block, expansion, target - gradient, free, held)
        if u is None or not _within_reach(block, eta, u):
            return nothing
        change = expansion.hessian_times(u)
        theta, cost = expansion.gradient + change, ar.sum(u * change)
        corrected = block.gradient(theta)

    # Step 2: split the gradient between the penalty and the bounds.
    resting &= ~(free | held)
    on_penalty = ar.where(free | held | resting, target, corrected)
    on_bounds = _least_over_box(block, x, corrected - target, resting)

    # Step 3: shrink theta by t until the lasso columns, inside and outside the block, can absorb their share.
    (l1, l2), size = block.strengths, block.size(block.scaled(on_penalty, 1))
    paying = block.penalised & ((lower != 0) | (upper != 0))
    curved, flat = paying & (block.problem.alpha < 1), paying & (block.problem.alpha == 1)
    outside = overshoot(block, theta) if whole else np.zeros(1)
    shrink = max(np.where(flat, ar.bounds((size - l1) / l1)[1], 0.0).max(), outside.max(), 0.0)
    unsettled = np.flatnonzero(outside > 0)
    if not np.isfinite(shrink) or not np.isfinite(on_bounds).all():
        return Certificate(nothing.ceiling, None, unsettled)
    t = 1 / (1 + ar.lift(shrink))
    floor = t * (deviance - cost + ar.sum(ar.lift(on_bounds) - on_penalty * x))
    if curved.any():
        beyond = t * size - l1
        beyond = beyond + abs(beyond)  # Twice the positive part.
        floor = floor - ar.sum(ar.where(curved, beyond * beyond / (l2 * 8), 0.0))
    return Certificate(nothing.ceiling, floor, unsettled)


def _newton_step(block: Block, expansion: Expansion, shortfall: Numbers, free: Mask, held: Mask) -> Numbers | None:
    """u = Z z such that Z' H u equals the shortfall on the held entries and, in exact arithmetic, on all free ones."""

    def step(entries: Mask) -> Numbers | None:
        narrow, kept = block.narrowed(entries)
        moving = entries[..., kept]
        if not moving.any():
            return narrow.predict(block.ar.lift(np.zeros(moving.shape)))
        z = block.ar.solve(narrow.hessian(expansion, moving), shortfall[entries])
        return None if z is None else narrow.predict(narrow.spread(z, moving))

    free = without_class_shifts(block, free)
    u = step(free | held)
    if u is None and (basis := _independent(block, free)).sum() < free.sum():
        return step(basis | held)
    return u


def without_class_shifts(block: Block, entries: Mask) -> Mask:
    """Multinomial gradients add up to 0 over the classes, so if K - 1 of a column's vanish, the last one does too."""
    if block.problem.family != "multinomial":
        return entries
    fewer = entries.copy()
    fewer[-1] &= ~entries.all(axis=0)
    return fewer


def _independent(block: Block, free: Mask) -> Mask:
    """Free entries whose effects on the loss span those of all: where their gradients vanish, all do, exactly."""
    sample = block.problem.sample
    responses, variables = np.nonzero(np.atleast_2d(free))
    if not 0 < len(variables) * sample.offset.size <= EXACT_LIMIT:
        return free
    key = ("independent", responses.tobytes(), np.append(-1, block.which)[variables].tobytes())
    if key not in sample.cache:
        # Shifts do not matter here: columns are shifted only when the intercept is free, and it comes first.
        columns = np.ones((len(variables), len(sample.weights)))
        columns[variables > 0] = exact.dense(sample.design.columns(block.which[variables[variables > 0] - 1])).T
        moves = exact.margins_of(sample.loss.margins(), exact.rationals(columns), responses)
        sample.cache[key] = exact.relations(moves)[0]
    basis = np.zeros(free.shape, bool)
    basis[free] = np.isin(np.arange(len(variables)), sample.cache[key])
    return basis


def _within_reach(block: Block, eta: Numbers, u: Numbers) -> bool:
    if block.loss.quadratic:
        return True
    largest_eta, largest_u = (block.ar.bounds(abs(v))[1].max() for v in (eta, u))
    return bool(largest_u < block.loss.reach(largest_eta))


def _least_over_box(block: Block, x: Numbers, push: Numbers, resting: Mask) -> Numbers:
    """Floats below min push (b - x) over the box, for the resting entries. A push towards an open side never rests."""
    least = np.where(resting, np.inf, 0.0)
    if resting.any():
        for edge in block.box:
            finite = np.isfinite(edge)
            at_edge = block.ar.bounds(push * (np.where(finite, edge, 0.0) - x))[0]
            least = np.where(resting & finite, np.minimum(least, at_edge), least)
    return least
