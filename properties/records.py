"""A check and its result, as plain data that can be shrunk, saved and replayed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from oracle.core.problem import Problem

Status: TypeAlias = Literal["pass", "fail", "unconverged", "error", "skip", "undecided"]
STATUSES: tuple[Status, ...] = ("pass", "fail", "error", "unconverged", "undecided", "skip")  # As reports list them.
DECLINED = "declined"  # The cause of a skip for which the solver was asked, and raised Unsupported.

# Excess allowed. Correct solvers at tight settings stay far below the first, which still shows a lambda off by 0.1%.
ORDINARY_TOL = 1e-8
HARD_TOL = 1e-4


@dataclass(frozen=True, eq=False)
class Check:
    """One question for a solver. `kind` names the trial that asks it, which needs nothing but this record."""

    id: str  # Permanent and readable: kind/family/case.
    kind: str
    problem: Problem
    hard: bool = False
    features: tuple[str, ...] = ()  # The options and traits that it exercises: the rows of the report's matrix.
    arguments: Mapping[str, Any] = field(default_factory=dict)  # Plain JSON values.

    @property
    def tol(self) -> float:
        return HARD_TOL if self.hard else ORDINARY_TOL


@dataclass(frozen=True, eq=False)
class Result:
    id: str
    status: Status
    kind: str
    family: str
    hard: bool = False
    features: tuple[str, ...] = ()
    message: str = ""  # What is wrong and by how much, or why it was skipped. It stands alone.
    cause: str = ""  # A short name that results with one cause share.
    excess: tuple[float, float] | None = None  # Of the worst answer that was judged.
    tol: float | None = None
    # Plain JSON values: "given" and "expected" ({"coef", "intercept"} or {"value"}), "diagnosis" (sentences),
    # "path" ({"lambdas", "given", "expected"}) and "output" (the solver's chatter), each where it applies.
    evidence: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = 0.0  # Spent in the solver.
    check: Check | None = None  # The input, kept unless the result is a pass or a skip.
    asked: Problem | None = None  # The problem that went wrong, where the trial derived it from the check's.


@dataclass(frozen=True, eq=False)
class Finding:
    """The results that share one cause, and the smallest input found that still shows it."""

    cause: str
    ids: tuple[str, ...]
    smallest: Result
