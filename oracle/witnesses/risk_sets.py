"""The Cox partial likelihood spelled out term by term, as both witnesses state it."""

from collections.abc import Iterator

import numpy as np

from oracle.core.arithmetic import Indices
from oracle.core.problem import Problem


def risk_sets(problem: Problem) -> Iterator[tuple[Indices, Indices]]:
    """For each event time in each stratum, the rows at risk and the rows that fail then. Zero weights are left out."""
    stop, status = problem.y[:, -2], problem.y[:, -1]
    start = problem.y[:, 0] if problem.y.shape[1] == 3 else np.full(problem.n, -np.inf)
    for stratum in np.unique(np.asarray(problem.strata)):
        rows = (problem.strata == stratum) & (problem.weights > 0)
        events = rows & (status == 1)
        for time in np.unique(stop[events]):
            yield np.flatnonzero(rows & (start < time) & (time <= stop)), np.flatnonzero(events & (stop == time))
