"""Enclosures of an answer's excess, cheapest first. Each is true on its own, so the caller may stop at any."""

import math
from collections.abc import Generator, Iterator

import numpy as np

from oracle.core.arithmetic import Array, Indices, Numbers
from oracle.core.existence import require_minimiser
from oracle.core.problem import Problem
from oracle.judge import points
from oracle.judge.kernel.balls import BALLS
from oracle.judge.kernel.block import Block
from oracle.judge.kernel.certificate import certificate
from oracle.judge.kernel.precise import PRECISE, high_precision
from oracle.judge.polish import polish
from oracle.judge.scale import scale_bounds

SMALL = 10**5  # Entries of X up to which it is cheaper to enclose every column than to screen them.
MANY = 20  # Unpenalised columns beyond which it is slow to find which of them are dependent.
RETRIES = 4  # Times that a block may grow by the columns that screening could not dismiss.
ABSURD = 1e30

Interval = tuple[float, float]


def attempts(problem: Problem, answer: Array) -> Generator[Interval, None, None]:
    """`answer` must be finite and feasible."""
    small = problem.n * problem.p <= SMALL
    if points.unpenalised(problem).sum() > max(problem.n, MANY):
        yield from _against_a_perfect_fit(problem, answer)
    if not small:
        yield from _on_its_own_columns(problem, answer)
    best = points.best_point(problem, answer)
    watched = points.watched(problem, best)
    grown = yield from _in_floats(problem, answer, best, np.arange(problem.p) if small else watched)
    with high_precision():
        if abs(answer - best).max() > ABSURD:
            yield from _part_of_the_way(problem, answer, best)
        yield from _in_high_precision(problem, answer, best, watched if small else grown)


def _against_a_perfect_fit(problem: Problem, answer: Array) -> Iterator[Interval]:
    """With more unpenalised columns than rows the optimum usually fits perfectly, and no dual point is needed."""
    require_minimiser(problem)
    block = Block.of(problem, BALLS, points.watched(problem, answer))
    value = _objective(block, answer)
    yield _excess(block, value, value, None)
    yield _excess(block, value, _objective(block, points.best_point(problem, answer)), None)
    if points.within_precise_limit(problem, len(support := points.support(answer)), 0):
        with high_precision():
            block = Block.of(problem, PRECISE, support)
            value = _objective(block, answer)
            yield _excess(block, value, value, None)


def _on_its_own_columns(problem: Problem, answer: Array) -> Iterator[Interval]:
    """Most answers have the right support, and can be judged with a pass or two over X and no full solve."""
    block = Block.of(problem, BALLS, points.watched(problem, answer))
    values = points.restricted(answer, block.which)
    proof = certificate(block, block.point(values))
    value = proof.ceiling
    if proof.floor is not None:
        yield _excess(block, value, value, proof.floor)
    if 0 < len(block.which) < problem.p:
        proof = certificate(block, block.point(points.best_within(problem, block.which, values)))
        if not len(proof.unsettled):
            yield _excess(block, value, proof.ceiling, proof.floor)


def _in_floats(problem: Problem, answer: Array, best: Array, which: Indices) -> Generator[Interval, None, Indices]:
    block = Block.of(problem, BALLS, which)
    value, held = _objective(block, answer), None
    for _ in range(RETRIES):
        values = points.restricted(best, block.which)
        proof = certificate(block, block.point(values), held)
        yield _excess(block, value, proof.ceiling, proof.floor)
        room = problem.p if problem.sample.design.in_memory else len(block.which) + 10
        if 0 < len(proof.unsettled) <= room:
            block, held = Block.of(problem, BALLS, np.union1d(block.which, proof.unsettled)), None
        elif held is not None or not (held := points.independent_active(block, values)).any():
            break
    return block.which


def _in_high_precision(problem: Problem, answer: Array, best: Array, which: Indices) -> Iterator[Interval]:
    value = None
    for _ in range(RETRIES):
        if not points.within_precise_limit(problem, len(which), int(points.unpenalised(problem).sum())):
            return
        block = Block.of(problem, PRECISE, which)
        x = block.point(points.restricted(best, which))
        if value is None:
            value = _objective(block, answer)
            yield _excess(block, value, block.objective(x), None)
        proof = certificate(block, x)
        yield _excess(block, value, proof.ceiling, proof.floor)
        if points.within_precise_limit(problem, len(which), len(which)):
            x, moving = polish(block, x)
            # Only an answer that a solver could return in double precision counts against the one given.
            best = points.feasible(problem, points.extended(problem, np.nan_to_num(PRECISE.mid(x)), which))
            ceiling, proof = _objective(block, best), certificate(block, x)
            yield _excess(block, value, ceiling, proof.floor)
            if not len(proof.unsettled):  # A penalty may be smaller than even the polished point's error.
                yield _excess(block, value, ceiling, certificate(block, x, moving).floor)
        if not len(proof.unsettled):
            return
        which = np.union1d(which, proof.unsettled)


def _part_of_the_way(problem: Problem, answer: Array, best: Array) -> Iterator[Interval]:
    """An answer of 1e300 overflows any arithmetic. By convexity, it is worse than any bad point on the way to it."""
    which = points.support(abs(answer) + abs(best))
    if problem.n * len(which) <= points.PRECISE_ENTRIES:
        block = Block.of(problem, PRECISE, which)
        near, far = (block.point(points.restricted(point, which)) for point in (best, answer))
        between = near + (far - near) * (ABSURD / abs(answer - best).max())
        yield _excess(block, block.objective(between), block.objective(near), None)[0], math.inf


def _objective(block: Block, point: Array) -> Numbers:
    """The objective at a point of the whole problem, which may use columns outside the block."""
    problem = block.problem
    if len(block.which) < problem.p and not np.isin(support := points.support(point), block.which).all():
        if block.ar is PRECISE and problem.n * len(support) > 5 * points.PRECISE_ENTRIES:
            return PRECISE.lift(np.nan)
        block = Block.of(problem, block.ar, support if block.ar is PRECISE else points.watched(problem, point))
    return block.objective(block.point(points.restricted(point, block.which)))


def _excess(block: Block, value: Numbers, ceiling: Numbers, floor: Numbers | None) -> Interval:
    """Bounds on (value - P*) / S, given floor <= P* <= ceiling."""
    ar, (least_scale, most_scale) = block.ar, scale_bounds(block.problem, block.ar)
    low, high = ar.bounds(value - ceiling)[0], math.inf if floor is None else ar.bounds(value - floor)[1]
    if not high <= 1e-12 * least_scale:  # No fit beats a perfect one at the least penalty that the bounds allow.
        nearest_zero = np.clip(np.zeros((*block.problem.coef_shape[1:], 1)), *block.box)
        high = min(high, ar.bounds(value - block.penalty(ar.lift(nearest_zero)))[1])
    return max(math.nextafter(low / most_scale, -math.inf), 0.0), math.nextafter(high / least_scale, math.inf)
