"""The reference solver's entry points: one fit, a path of fits, and the iterates on the way."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from oracle.core import inputs
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.core.existence import require_minimiser
from oracle.core.problem import Problem
from oracle.core.solution import Solution
from oracle.reference.coupled import CoxModel, MultiResponseModel
from oracle.reference.irls import outer_steps
from oracle.reference.model import Model

Start: TypeAlias = tuple[ArrayLike, ArrayLike] | None

TOL = 1e-12  # On the KKT violation, which has no units. Rounding leaves about 1e-15 on well-scaled data.
MAX_STEPS = 1000  # From the largest e^eta that a double holds, Newton's method takes about 700.
MOST_ENTRIES = 10**8  # Of X made dense, which is held a few times over.


def fit(problem: Problem, start: Start = None, *, tol: float = TOL, max_steps: int = MAX_STEPS) -> Solution:
    """Minimise the problem, from `start = (coef, intercept)` if there is one.

    `converged` is False if the KKT conditions do not hold to `tol` within `max_steps` outer steps.

    >>> fit(Problem([[-1], [1]], [1, 5], lam=0.5))
    Solution(coef=array([1.5]), intercept=3.0, objective=0.875, converged=True)
    """
    return iterates(problem, start, tol=tol, max_steps=max_steps)[-1]


def path(problem: Problem, lambdas: Iterable[float], *, tol: float = TOL, max_steps: int = MAX_STEPS) -> list[Solution]:
    """A fit at each lambda, in the order given, each started from the one before.

    >>> [solution.coef.item() for solution in path(Problem([[-1], [1]], [1, 5], lam=0), [3, 1, 0])]
    [0.0, 1.0, 2.0]
    """
    solutions: list[Solution] = []
    for lam in lambdas:
        start = (solutions[-1].coef, solutions[-1].intercept) if solutions else None
        solutions.append(fit(problem.replace(lam=lam), start, tol=tol, max_steps=max_steps))
    return solutions


@np.errstate(all="ignore")  # A trial step may overflow. The line search then rejects it.
def iterates(
    problem: Problem,
    start: Start = None,
    *,
    per: Literal["step", "coordinate"] = "step",
    tol: float = TOL,
    max_steps: int = MAX_STEPS,
) -> list[Solution]:
    """The starting point and the points that follow it. Their `objective` never rises by more than rounding.

    - per="step": one after each outer step. `objective` is P, and the last point is what `fit` returns.
    - per="coordinate": one after each update in the sweeps of the first outer step. `objective` is that step's Q,
      with the constant that makes it equal P at the start. For a Gaussian problem it is P throughout.
    """
    if per not in ("step", "coordinate"):
        raise InputError(f"per is {per!r:.60}, but must be 'step' or 'coordinate'")
    tol, max_steps = inputs.scalar("tol", tol), int(inputs.scalar("max_steps", max_steps, high=1e9))
    model = _model(problem)
    origin = _starting_point(model, start)
    if per == "coordinate":
        return list(_coordinate_iterates(model, origin))
    solutions, legible = [], _legible(model)
    for beta, P, violation in islice(outer_steps(model, origin), max_steps + 1):
        solutions.append(Solution(*model.unpack(beta), P, converged=legible and violation <= tol))
        if violation <= tol:
            break
    return solutions


def _coordinate_iterates(model: Model, origin: Array) -> Iterator[Solution]:
    Q, P, beta = model.approximate(origin), model.objective(origin), origin.copy()
    yield Solution(*model.unpack(beta), P, converged=False)
    for _ in Q.sweeps(beta):
        yield Solution(*model.unpack(beta), P + Q.change(origin, beta), converged=False)


def _legible(model: Model) -> bool:
    """Whether each column's spread shows beside its mean. If not, the KKT conditions can hold at a poor answer.

    Without centring the mean swamps the column's association. With it, the intercept cannot be stored closely enough.
    """
    moments = model.problem.sample.moments
    faintest = 1e-10 if model.absorbs_shifts() else 1e-8
    return bool(np.all((moments.variance == 0) | (np.sqrt(moments.variance) >= faintest * abs(moments.mean))))


def _model(problem: Problem) -> Model:
    K = math.prod(problem.coef_shape[1:])
    if (entries := problem.n * problem.p * K**2) > MOST_ENTRIES:
        raise InputError(
            f"the reference solver would hold a dense matrix of {entries:.3g} entries, "
            f"but its limit is {MOST_ENTRIES:.0e}: use oracle.solve"
        )
    require_minimiser(problem)
    if len(problem.coef_shape) == 2:
        return MultiResponseModel(problem)
    return CoxModel(problem) if problem.family == "cox" else Model(problem)


def _starting_point(model: Model, start: Start) -> Array:
    """The caller's start, moved inside the bounds, unless there is none or the loss overflows there."""
    if start is None:
        return model.cold_start()
    if not isinstance(start, tuple | list) or len(start) != 2:
        raise InputError("start must be a pair (coef, intercept)")
    coef, intercept = model.problem.answer(*start)
    inputs.require_finite("start's coef", coef)
    inputs.require_finite("start's intercept", intercept)
    beta = model.pack(coef, intercept)
    return beta if math.isfinite(model.objective(beta)) else model.cold_start()
