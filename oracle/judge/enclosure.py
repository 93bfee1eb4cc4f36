"""`prove`: the exact coefficients, between two floats."""

from dataclasses import dataclass

import numpy as np

from oracle.core.arithmetic import Array
from oracle.core.errors import Unprovable
from oracle.core.problem import Problem
from oracle.judge import points
from oracle.judge.kernel.block import Block
from oracle.judge.kernel.precise import PRECISE, high_precision
from oracle.judge.kernel.uniqueness import enclose
from oracle.judge.polish import polish


@dataclass(frozen=True, eq=False)
class Enclosure:
    """lower <= coef <= upper for the only optimum. Both are 0 where a coefficient is proved to be 0.

    `intercept` is a (lower, upper) pair too. Multinomial intercepts are those that add up to 0.
    """

    lower: Array
    upper: Array
    intercept: tuple[float | Array, float | Array]


def prove(problem: Problem) -> Enclosure:
    """Enclose the exact coefficients, or raise Unprovable with the reason."""
    if problem.grouped:
        raise Unprovable("prove does not take the grouped penalty; check still judges any answer to it")
    with np.errstate(all="ignore"), high_precision():
        best = points.best_point(problem)
        which = points.watched(problem, best)
        while points.within_precise_limit(problem, len(which), len(which)):
            block = Block.of(problem, PRECISE, which)
            x, moving = polish(block, block.point(points.restricted(best, which)))
            optimum, unsettled = enclose(block, x, moving)
            if not len(unsettled):
                if problem.family == "multinomial":
                    optimum[:, 0] -= optimum[:, 0].sum() / len(optimum)
                low, high = (points.extended(problem, edge + 0.0, which).T for edge in PRECISE.bounds(optimum))
                return Enclosure(low[1:], high[1:], (low[0], high[0]))
            best, which = points.extended(problem, PRECISE.mid(x), which), np.union1d(which, unsettled)
    raise Unprovable(f"{len(which)} columns of {problem.n} rows are too many to enclose in high precision")
