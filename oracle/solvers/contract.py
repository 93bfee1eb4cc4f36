"""The records that a solver under test is described by and answers with."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias

from oracle.core.problem import Problem

Entry: TypeAlias = Literal["fit", "lambda_max", "grid", "path", "predict", "iterates"]

# The causes of the SolverErrors that cost a process. A run gives up on a solver that has too many.
TIMED_OUT, CRASHED = "time-out", "crash"
LONGEST_TEXT = 4000  # Characters kept of any one message or stream of chatter.


class Unsupported(Exception):
    """A solver raises this, with a reason, to decline a case."""


class SolverError(Exception):
    """The solver raised, crashed, ran out of time or returned something that is not an answer.

    `cause` is a short name that does not depend on the input. `output` is its traceback and chatter.
    """

    def __init__(self, message: str, cause: str = "solver error", output: str = "") -> None:
        super().__init__(message)
        self.cause, self.output = cause, output


@dataclass(frozen=True, eq=False)
class Answer:
    """`converged` is the solver's own claim, or None if it made none. `message` is anything else that it said.

    A solver that fits no intercept leaves it out.
    """

    coef: Any
    intercept: Any = None
    converged: bool | None = None
    message: str = ""


@dataclass(frozen=True, eq=False)
class Solver:
    """A fit function, and what its signature cannot say.

    Every entry point takes X and y, then any of Problem's arguments by name, as `fit` does:

    - `fit(X, y, lam, ...)` returns coef, (coef, intercept) or an Answer. It may also take `start`.
    - `lambda_max(X, y, ...)` returns the smallest lam at which all penalised coefficients are zero.
    - `grid(X, y, ...)` returns its default decreasing lambdas, which should start at lambda_max.
    - `path(X, y, lambdas, ...)` returns one answer for each lambda.
    - `predict(X, y, lam, ...)` fits, and returns the fitted means of the rows of X, offset included.
    - `iterates(X, y, lam, ...)` returns the successive answers of a method that claims to descend.
    """

    fit: Callable[..., Any]
    name: str = ""
    version: str = ""
    _: KW_ONLY
    families: tuple[str, ...] | None = None  # None: gaussian, or every family if `fit` has a `family` parameter.
    options: tuple[str, ...] = ()  # The arguments that entry points with **kwargs take through it.
    sparse: bool = False
    float32: bool = False
    lambda_max: Callable[..., Any] | None = None
    grid: Callable[..., Any] | None = None
    path: Callable[..., Any] | None = None
    predict: Callable[..., Any] | None = None
    iterates: Callable[..., Any] | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # Plain JSON values, for the report.


@dataclass(frozen=True, eq=False)
class Request:
    """One call of one entry point. `form` names how the arrays are laid out; `extra` holds `start` or `lambdas`."""

    problem: Problem
    entry: Entry = "fit"
    form: str = "plain"
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Reply:
    """`value` is an Answer (fit), a list of them (path, iterates), a float (lambda_max) or an array (grid, predict)."""

    value: Any
    changed: tuple[str, ...] = ()  # The arguments that the solver overwrote.
    output: str = ""  # Its warnings and chatter.
    has_intercept: bool = False  # Whether `fit` returned one. If not, the Answer's is zero.


# How checks reach a solver, in this process or another. It raises Unsupported or SolverError.
Ask: TypeAlias = Callable[[Request], Reply]
