"""What all adapters share: the record that their functions take, and the Solver that is made of them."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from oracle.core.arithmetic import Array
from oracle.core.design import is_sparse
from oracle.core.problem import Problem
from oracle.solvers.contract import Answer, Solver, Unsupported
from oracle.solvers.entry_points import EntryPoint, request_of

SINGLE_TOLERANCE = 1e-6  # Single precision cannot reach a finer one.
_NEUTRAL = {"weights": 1.0, "offset": 0.0, "penalty_factor": 1.0, "lower": -np.inf, "upper": np.inf}


@dataclass(frozen=True, eq=False)
class Case:
    """One call. The arrays are the caller's own, in the form given, so that the library meets them as it would in use.

    An option that changes nothing is None, as a user would leave it. `problem` is for reading settings from.
    """

    problem: Problem
    controls: dict[str, Any]  # The adapter's tight settings, or nothing at the library's defaults.
    X: Any
    y: Any
    weights: Any = None
    offset: Any = None
    penalty_factor: Any = None
    lower: Any = None
    upper: Any = None
    start: Any = None
    lambdas: Any = None

    def at(self, lam: float) -> "Case":
        return replace(self, problem=self.problem.replace(lam=float(lam)))

    def scaled(self, unit: float = 1.0) -> dict[str, Any]:
        """The controls, with each float, which is a tolerance, in this unit and no finer than X's precision allows."""
        finest = SINGLE_TOLERANCE if self.X.dtype == np.float32 else 0.0
        tolerances = {name: value for name, value in self.controls.items() if isinstance(value, float)}
        return self.controls | {name: unit * max(value, finest) for name, value in tolerances.items()}

    @property
    def residual_unit(self) -> float:
        """The size of the loss's derivative, for a library whose tolerance on gradients is absolute."""
        problem = self.problem
        if problem.family not in ("gaussian", "mgaussian", "poisson"):
            return 1.0
        return float(np.std(problem.y[problem.weights > 0], axis=0).max()) or 1.0

    @property
    def positive(self) -> bool:
        """For a library whose only bound is that of non-negative coefficients."""
        decline(self.lower is not None and bool(self.problem.lower.any()), "its only bound is positive=True")
        return self.lower is not None

    def require_labels(self) -> None:
        """For a classifier, which takes no proportions."""
        y = self.problem.y
        labelled = y.ndim == 1 and (self.problem.family == "multinomial" or bool(np.isin(y, (0, 1)).all()))
        decline(not labelled, "a classifier takes labels, not proportions")
        decline(len(np.unique(y)) < 2, "a classifier needs two classes")


def decline(condition: bool, reason: str) -> None:
    if condition:
        raise Unsupported(reason)


def no_answer(case: Case, message: str) -> Answer:
    """What stands for a fit that the library said it could not make."""
    return Answer(np.full(case.problem.coef_shape, np.nan), np.nan, converged=False, message=message)


def unfinished(answers: list[Answer], wanted: int, case: Case, message: str) -> list[Answer]:
    """Some libraries give up by returning a shorter path, or an empty one."""
    return answers + [no_answer(case, message or "the path ended early")] * (wanted - len(answers))


@dataclass(frozen=True)
class AdapterEntry(EntryPoint):
    function: Callable[[Case], Any]
    controls: dict[str, Any]
    family: str  # The one that is meant when a call names none.

    def __call__(self, *by_position: Any, **by_name: Any) -> Any:
        case = self._case(self.bind(*by_position, **by_name))
        if self.entry not in ("fit", "path"):
            return self.function(case)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            result = self.function(case)
        return _heeding(caught, result) if self.entry == "fit" else [_heeding(caught, answer) for answer in result]

    def _case(self, given: dict[str, Any]) -> Case:
        problem = request_of(self.entry, {"family": self.family} | given).problem
        arrays: dict[str, Any] = {name: given[name] for name in ("X", "y", "start", "lambdas") if name in given}
        for name, neutral in _NEUTRAL.items():
            if np.any(getattr(problem, name) != neutral):
                arrays[name] = given[name] if np.ndim(given[name]) else getattr(problem, name).copy()
        return Case(problem, self.controls, **{name: _array(value) for name, value in arrays.items()})


def _array(values: Any) -> Any:
    return values if is_sparse(values) else np.asarray(values)


def _heeding(caught: list[warnings.WarningMessage], answer: Answer) -> Answer:
    """A warning of non-convergence outweighs any flag. It does not name a lambda, so it covers a whole path."""
    said = dict.fromkeys(f"{warning.category.__name__}: {warning.message}" for warning in caught)
    converged = False if any("converge" in text.lower() for text in said) else answer.converged
    return replace(answer, converged=converged, message="\n".join([answer.message, *said]).strip())


def adapter(
    functions: Mapping[Any, Callable[[Case], Any]],
    options: tuple[str, ...],
    controls: dict[str, Any],
    *,
    families: tuple[str, ...] = ("gaussian",),
    sparse: bool = False,
    float32: bool = False,
) -> Solver:
    """A Solver whose entry points all take `options`, but for `start`, which only `fit` does."""
    if len(families) > 1:
        options = ("family", *options)
    entries: dict[str, Any] = {}
    for entry, function in functions.items():
        taken = tuple(name for name in options if name != "start" or entry == "fit")
        entries[entry] = AdapterEntry(entry, taken, function, controls, families[0])
    settings = {"accuracy": "tight" if controls else "the library's defaults"} | controls
    return Solver(**entries, families=families, sparse=sparse, float32=float32, settings=settings)


def column_unit(problem: Problem) -> float:
    """The spread of the smallest column, the intercept's included: its gradient is the first to look like zero."""
    spread: Array = np.sqrt(problem.sample.moments.variance)
    return float(spread[spread > 0].min(initial=1.0))
