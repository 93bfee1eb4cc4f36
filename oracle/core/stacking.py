"""An answer as one array, (1 + p,) or (K, 1 + p). The intercept comes first, as one more coefficient."""

import numpy as np

from oracle.core.arithmetic import Array
from oracle.core.problem import Problem


def stacked(coef: Array, intercept: float | Array) -> Array:
    return np.concatenate([np.asarray(intercept)[None], coef]).T


def stacked_box(problem: Problem) -> tuple[Array, Array]:
    """The bounds in force. The intercept has none, or is held at 0 if the problem has no intercept."""
    (lower, upper), limit = problem.box, np.inf if problem.intercept else 0.0
    return np.concatenate([[-limit], lower]), np.concatenate([[limit], upper])
