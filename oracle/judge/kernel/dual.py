"""A dual point whose gradient takes given values exactly, though rounding hides the point itself."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oracle.core import exact
from oracle.core.arithmetic import Mask, Numbers
from oracle.core.design import dense
from oracle.core.families.base import Expansion
from oracle.judge.kernel.block import Block

EXACT_LIMIT = 3 * 10**6  # Entries that may be turned into rationals to find which columns are dependent.
WIDE_LIMIT = 10**5  # The same where columns outnumber rows, which makes elimination far slower.


@dataclass(frozen=True)
class DualPoint:
    """theta = gradient + H u, such that loss(eta + d) >= loss(eta) + theta . d - cost for every d."""

    expansion: Expansion
    u: Numbers | None
    cost: Numbers

    @cached_property
    def theta(self) -> Numbers:
        gradient = self.expansion.gradient
        return gradient if self.u is None else gradient + self.expansion.hessian_times(self.u)


def dual_point(
    block: Block, eta: Numbers, expansion: Expansion, target: Numbers, free: Mask, held: Mask
) -> DualPoint | None:
    """The point at which Z' theta is 0 on the free entries and `target` on the held ones, if it is proved to exist."""
    free = _without_class_shifts(block, free)
    dual = _newton_step(block, expansion, target, free | held)
    if dual is None and (basis := _independent(block, free)).sum() < free.sum():
        dual = _newton_step(block, expansion, target, basis | held)
    if dual is None or dual.u is None or block.loss.quadratic:
        return dual
    return dual if block.ar.largest(dual.u) < block.loss.reach(block.ar.largest(eta)) else None


def _newton_step(block: Block, expansion: Expansion, target: Numbers, entries: Mask) -> DualPoint | None:
    if not entries.any():
        return DualPoint(expansion, None, 0.0)
    if entries.sum() > block.problem.sample.offset.size:  # More unknowns than linear predictors: singular.
        return None
    narrow, kept = block.narrowed(entries)
    moving = entries[..., kept]
    shortfall = target[entries] - narrow.gradient(expansion.gradient)[moving]
    z = block.ar.solve(narrow.hessian(expansion, moving), shortfall)
    if z is None:
        return None
    return DualPoint(expansion, narrow.predict(narrow.spread(z, moving)), block.ar.sum(z * shortfall))  # = u . H u


def _without_class_shifts(block: Block, entries: Mask) -> Mask:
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
    rows = sample.offset.size
    if not 0 < len(variables) * rows <= (WIDE_LIMIT if len(variables) > rows else EXACT_LIMIT):
        return free
    key = ("independent", responses.tobytes(), np.append(-1, block.which)[variables].tobytes())
    if key not in sample.cache:
        # Shifts do not matter here: either the loss does not see them, or the intercept is free and comes first.
        columns = np.ones((len(variables), len(sample.weights)))
        columns[variables > 0] = dense(sample.design.columns(block.which[variables[variables > 0] - 1])).T
        moves = exact.margins_of(sample.loss.margins(), exact.rationals(columns), responses)
        sample.cache[key] = exact.relations(moves)[0]
    basis = np.zeros(free.shape, bool)
    basis[free] = np.isin(np.arange(len(variables)), sample.cache[key])
    return basis
