"""What our own solvers return."""

from dataclasses import dataclass

from oracle.core.arithmetic import Array


@dataclass(frozen=True, eq=False)
class Solution:
    """`coef` has shape (p,) or (p, K), in the units of X. `intercept` is a float, or has K entries."""

    coef: Array
    intercept: float | Array
    objective: float
    converged: bool = True
