"""`check`: try ever more careful proofs until one decides."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from oracle.core import inputs
from oracle.core.arithmetic import Array, Indices, Numbers
from oracle.core.existence import require_minimiser
from oracle.core.problem import Problem
from oracle.judge import points
from oracle.judge.kernel.balls import BALLS, EPS
from oracle.judge.kernel.block import Block
from oracle.judge.kernel.certificate import Certificate, certificate
from oracle.judge.kernel.enclosing import Enclosing
from oracle.judge.kernel.precise import PRECISE, high_precision
from oracle.judge.polish import polish
from oracle.judge.scale import null_scale, scale_bounds

SMALL = 10**5  # Entries of X up to which it is cheaper to enclose every column than to screen them.
SMALL_PRECISE = 500
LARGEST_OVERSTEP = 1e-6  # Relative. Single precision rounds by less.
RETRIES = 4  # Times that a block may grow by the columns that screening could not dismiss.

Interval = tuple[float, float]


@dataclass(frozen=True)
class Verdict:
    """`excess` contains (P(answer) - P*) / S. `reason` says in words why the status is what it is."""

    status: Literal["pass", "fail", "undecided"]
    excess: Interval
    tol: float
    reason: str

    def __bool__(self) -> bool:
        return self.status == "pass"

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}"


def check(problem: Problem, coef: ArrayLike, intercept: ArrayLike = 0.0, tol: float = 1e-8) -> Verdict:
    """Prove that the answer's objective is within tol * S of the optimum, or that it is not.

    Raises NoMinimiser if there is no optimum. docs/proof.md defines S and gives the argument.
    """
    tol = inputs.scalar("tol", tol)
    given = points.stacked(*problem.answer(coef, intercept))
    low, high = 0.0, math.inf
    with np.errstate(all="ignore"):
        answer = points.feasible(problem, given)
        if flaw := _flaw(problem, given, answer, tol):
            require_minimiser(problem)
            return Verdict("fail", (math.inf, math.inf), tol, flaw)
        with closing(_attempts(problem, answer)) as attempts:
            for at_least, at_most in attempts:
                low, high = max(low, at_least), min(high, at_most)
                if high <= tol or low > tol:
                    break
    status, words = ("pass", f"at most {high:.2e}") if high <= tol else ("fail", f"at least {low:.2e}")
    if low <= tol < high:
        status, words = "undecided", f"between {low:.2e} and {high:.2e}"
    reason = f"the objective is {words} above the optimum, in units of the null model's loss; allowed {tol:g}"
    return Verdict(status, (low, high), tol, reason)  # type: ignore[arg-type]


def _flaw(problem: Problem, given: Array, clipped: Array, tol: float) -> str:
    """Why the answer has no finite objective, if it has none. A bound may be overstepped by rounding."""
    wrong = ~np.isfinite(given)
    if not wrong.any() and (over := abs(given - clipped)).any():
        moments = problem.sample.moments
        size = np.append(1.0, np.sqrt(moments.variance + moments.mean**2))
        # A coefficient of this size would move the fit by the spread of y, or by 1 on the scale of the link.
        natural = (math.sqrt(2 * null_scale(problem)) if problem.sample.family.quadratic else 1.0) / np.where(
            size > 0, size, 1.0
        )
        wrong = over > np.clip(tol, 4 * EPS, LARGEST_OVERSTEP) * np.maximum(abs(clipped), natural)
    if not wrong.any():
        return ""
    *response, j = at = tuple(map(int, np.argwhere(wrong)[0]))
    what = f"{f'coef{[j - 1, *response]}' if j else 'the intercept'} is {given[at]:.9g}"
    if not np.isfinite(given[at]):
        return f"{what}, which is not a finite number"
    if j == 0 or problem.scale[j - 1] == 0:
        return f"{what}, but must be 0: {'its column is constant and standardized' if j else 'the problem has none'}"
    return f"{what}, which is beyond its bound of {clipped[at]:.9g}"


def _attempts(problem: Problem, answer: Array) -> Generator[Interval, None, None]:
    """Enclosures of the excess, cheapest first. Each is true on its own."""
    if problem.n * problem.p > SMALL:  # A very good answer is its own certificate, with one pass over X.
        block = Block.of(problem, BALLS, points.watched(problem, answer, SMALL))
        proof = certificate(block, block.point(points.restricted(answer, block.which)))
        if proof.floor is not None:
            yield _excess(problem, BALLS, proof.ceiling, proof.ceiling, proof.floor)
        del block
    best = points.best_point(problem, answer)
    which = yield from _float_attempts(problem, answer, best)
    which = which if problem.n * problem.p > SMALL else points.watched(problem, best, SMALL_PRECISE)
    with high_precision():
        yield from _precise_attempts(problem, answer, best, which)


def _float_attempts(problem: Problem, answer: Array, best: Array) -> Generator[Interval, None, Indices]:
    block = Block.of(problem, BALLS, points.watched(problem, best, SMALL))
    value, held = _objective(block, answer), None
    for _ in range(RETRIES):
        values = points.restricted(best, block.which)
        proof = certificate(block, block.point(values), held)
        yield _excess(problem, BALLS, value, proof.ceiling, _floor(block, proof))
        if len(proof.unsettled) and (problem.sample.design.in_memory or len(proof.unsettled) <= len(block.which) + 10):
            block, held = Block.of(problem, BALLS, np.union1d(block.which, proof.unsettled)), None
        elif held is not None or not (held := points.independent_active(block, values)).any():
            break
    return block.which


def _precise_attempts(problem: Problem, answer: Array, best: Array, which: Indices) -> Iterator[Interval]:
    value = None
    for _ in range(RETRIES):
        if not points.within_precise_limit(problem, len(which)):
            return
        block = Block.of(problem, PRECISE, which)
        x = block.point(points.restricted(best, which))
        if value is None:
            value = _objective(block, answer)
            yield _excess(problem, PRECISE, value, block.objective(x), _floor(block, None))
        x, _ = polish(block, x)
        # Only an answer that a solver could return in double precision counts against the one given.
        best = points.feasible(problem, points.extended(problem, np.nan_to_num(PRECISE.mid(x)), which))
        proof = certificate(block, x)
        yield _excess(problem, PRECISE, value, _objective(block, best), _floor(block, proof))
        if not len(proof.unsettled):
            return
        which = np.union1d(which, proof.unsettled)


def _objective(block: Block, point: Array) -> Numbers:
    """The objective at a point of the whole problem, which may use columns outside the block."""
    support = np.flatnonzero(np.atleast_2d(point)[:, 1:].any(axis=0))
    if len(block.which) < block.problem.p and not np.isin(support, block.which).all():
        if block.ar is PRECISE and block.problem.n * len(support) > 10 * points.PRECISE_ENTRIES:
            return PRECISE.lift(np.nan)
        block = Block.of(block.problem, block.ar, points.watched(block.problem, point, 0))
    return block.objective(block.point(points.restricted(point, block.which)))


def _floor(block: Block, proof: Certificate | None) -> Numbers:
    """The better of the certificate's floor and the one that always holds: a perfect fit at the least penalty."""
    least = block.penalty(block.ar.lift(np.clip(np.zeros((*block.problem.coef_shape[1:], 1)), *block.box)))
    if proof is None or proof.floor is None:
        return least
    return proof.floor if block.ar.bounds(proof.floor - least)[0] > 0 else least


def _excess(problem: Problem, ar: Enclosing, value: Numbers, ceiling: Numbers, floor: Numbers) -> Interval:
    least_scale, most_scale = scale_bounds(problem, ar)
    low, high = ar.bounds(value - ceiling)[0] / most_scale, ar.bounds(value - floor)[1] / least_scale
    return math.nextafter(low, -math.inf) if low > 0 else 0.0, math.nextafter(
        high, math.inf
    ) if high < math.inf else math.inf
