"""Refine a double-precision optimum to 40 digits or more. Nothing here is trusted."""

from typing import Any

import numpy as np
from flint import arb

from oracle.core.arithmetic import Mask, Numbers
from oracle.judge.kernel.block import Block
from oracle.judge.kernel.precise import to_matrix
from oracle.judge.kernel.uniqueness import quick_step

DAMPING = 2.0**-160  # Keeps Newton's system regular when columns are dependent.
NEGLIGIBLE = 2.0**-280  # Of the objective: a decrease too small to be worth a step.
MOST_STEPS = 60

_midpoints = np.frompyfunc(lambda x: arb(x).mid(), 1, 1)


def polish(block: Block, x: Numbers) -> tuple[Numbers, Mask]:
    """An active-set Newton method: the refined point, and which of its entries rest on neither 0 nor a bound."""
    ar, (lower, upper) = block.ar, block.box
    kinked = block.penalised & (block.problem.alpha > 0)
    at = ar.mid(x)
    zero = ~at.any(axis=0) if block.problem.grouped else at == 0
    moving, sign = (lower < at) & (at < upper) & ~(kinked & zero), np.sign(at)
    kinked &= not block.problem.grouped  # A group that is not zero has no kinks inside it.
    for _ in range(MOST_STEPS):
        expansion = block.loss.expand(block.linear_predictor(x))
        value = block.deviance(expansion) + block.penalty(x)
        gradient = block.gradient(expansion.gradient) + block.slope(x)
        at_kink = block.scaled(block.strengths[0] * (kinked & (ar.mid(x) == 0)), -1)
        step = _newton(block, x, gradient + at_kink * sign, moving)
        if step is None:
            break
        decrease = -ar.sum((gradient + at_kink * sign) * step)
        noise = NEGLIGIBLE * (abs(value) + block.loss.unit())
        if decrease > noise:
            floor = np.where(kinked & (sign > 0), np.maximum(lower, 0), lower)
            ceiling = np.where(kinked & (sign < 0), np.minimum(upper, 0), upper)
            x, stopped = _advance(block, x, step, (floor, ceiling), value + noise)
            moving = moving & ~stopped
            continue
        x = _midpoints(x + step) if not _crossed(block, x + step, kinked * sign) else x
        up = np.where(~moving & (ar.mid(x) < upper), -ar.mid(gradient + at_kink), 0.0)
        down = np.where(~moving & (ar.mid(x) > lower), ar.mid(gradient - at_kink), 0.0)
        pull = np.maximum(up, down) * ~(zero & block.penalised if block.problem.grouped else np.False_)
        worst = np.unravel_index(pull.argmax(), pull.shape)
        if not pull[worst] > 1e-30 * abs(ar.mid(block.slope(x) + at_kink)[worst]) + float(noise) ** 0.5:
            break
        moving[worst], sign[worst] = True, np.sign(ar.mid(x)[worst]) or (1.0 if up[worst] > down[worst] else -1.0)
    return x, moving


def _crossed(block: Block, x: Numbers, sign: Any) -> bool:
    lower, upper = block.box
    return bool(((x < lower) | (x > upper) | (x * sign < 0)).any())


def _newton(block: Block, x: Numbers, gradient: Numbers, moving: Mask) -> Numbers | None:
    if not moving.any():
        return 0 * x
    if block.problem.family == "multinomial":  # Intercepts are fixed only up to a shift, so one is held still.
        moving = moving.copy()
        moving[-1, 0] = False
    if (step := quick_step(block, x, moving, -gradient[moving])) is not None:
        return block.spread(_midpoints(step), moving)
    hessian = _midpoints(block.curvature(x, moving))
    diagonal = np.diag(hessian)
    hessian += np.diag(diagonal * DAMPING + (diagonal == 0) * DAMPING)
    try:
        step = to_matrix(hessian).solve(to_matrix(-gradient[moving][:, None]), algorithm="approx")
    except ZeroDivisionError:
        return None
    return block.spread(_midpoints(np.array(step.entries(), dtype=object)), moving)


def _advance(block: Block, x: Numbers, step: Numbers, box: tuple[Any, Any], value: Numbers) -> tuple[Numbers, Mask]:
    """Go along the step until an entry meets the box, or less far if the objective would rise above `value`."""
    edge = np.where(step > 0, box[1], box[0])
    meets = np.isfinite(edge) & (step != 0)
    room = np.full(x.shape, arb(2), dtype=object)
    room[meets] = _midpoints((edge[meets] - x[meets]) / step[meets])
    length = min(arb(1), room.min())
    for _ in range(MOST_STEPS):
        stopped = room <= length * (1 + arb(DAMPING))
        trial = block.ar.where(stopped, edge, _midpoints(x + length * step))
        if block.objective(trial) <= value:
            return trial, stopped
        length = length / 4
    return x, np.zeros(x.shape, bool)
