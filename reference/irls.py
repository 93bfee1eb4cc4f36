"""The outer loop: approximate P by Q, descend on Q, and go as far that way as lowers P."""

from collections.abc import Iterator

import numpy as np

from oracle.core.arithmetic import Array
from oracle.reference.model import Model
from oracle.reference.shortcut import shortcut
from oracle.reference.subproblem import Subproblem

HALVINGS = 100
SUFFICIENT = 0.1  # The share of the fall that Q promises which P must deliver.
ROUNDING = 1e-14  # A share of a sum that is too small to mean anything.


def outer_steps(model: Model, beta: Array) -> Iterator[tuple[Array, float, float]]:
    """Yield beta and each later iterate, with its objective and KKT violation, for as long as they move."""
    while True:
        P, Q = model.objective(beta), model.approximate(beta)
        if not np.isfinite(P + Q.A.sum() + Q.Wr.sum()):  # Overflow leaves nothing to go on.
            yield beta, P, np.inf
            return
        yield beta, P, kkt_violation(Q, model.size(P))
        target = beta.copy()
        list(Q.sweeps(target))
        beta = line_search(model, Q, shortcut(Q, target))
        if np.array_equal(beta, Q.origin):
            return


def line_search(model: Model, Q: Subproblem, target: Array) -> Array:
    """Halve the step from Q's origin to the target until P falls enough. A full step can overshoot without limit."""
    P = model.objective(Q.origin)
    promised = Q.change(Q.origin, target)
    slack = ROUNDING * (abs(P) + model.size(P))
    for _ in range(HALVINGS):
        if model.objective(target) <= P + SUFFICIENT * promised + slack:
            return target
        target, promised = (Q.origin + target) / 2, promised / 2
    return Q.origin


def kkt_violation(Q: Subproblem, size: float) -> float:
    """The worst violation of P's optimality conditions at Q's origin, where the two have the same slopes.

    Mending a violation v_j would gain about v_j^2 / 2 D_j. The square root of that gain's share of `size` has no
    units, so one tolerance serves whatever the units of y and of each column.
    """
    v = Q.penalty.violations(Q.origin, Q.X.T @ Q.Wr)
    D = Q.A + Q.penalty.l2
    rounding = ROUNDING * abs(Q.X.T) @ abs(Q.Wr)
    return float(np.max(v / np.sqrt(D) / np.sqrt(2 * size), where=v > rounding, initial=0.0))
