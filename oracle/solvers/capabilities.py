"""What a solver can be asked, as plain data."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from oracle.core.design import dense
from oracle.core.errors import InputError
from oracle.core.families import FAMILIES
from oracle.core.problem import Problem
from oracle.solvers.contract import Ask, Entry, Request, Solver, SolverError, Unsupported
from oracle.solvers.forms import DTYPES, FORMS, SPARSE_FORMS, is_exact
from oracle.solvers.signatures import OPTIONS, REQUIRED, parameters

_DEFAULTS: dict[str, Any] = {
    "alpha": 1.0,
    "weights": 1.0,
    "offset": 0.0,
    "standardize": False,
    "penalty_factor": 1.0,
    "lower": -np.inf,
    "upper": np.inf,
    "response_scale": 1.0,
    "strata": 0,
    "ties": "breslow",
}


@dataclass(frozen=True)
class Capabilities:
    parameters: Mapping[Entry, frozenset[str]]  # For each entry point that the solver has, the arguments that it takes.
    families: tuple[str, ...] = ("gaussian",)
    forms: tuple[str, ...] = ("plain",)
    intercept: bool = True  # Whether the entry points that have no `intercept` parameter fit one. See `probe`.

    def takes(self, name: str, entry: Entry = "fit") -> bool:
        return name in self.parameters.get(entry, ())

    def intercepts(self, entry: Entry = "fit") -> tuple[bool, ...]:
        """The values of `Problem.intercept` that it can be given."""
        return (True, False) if self.takes("intercept", entry) else (self.intercept,)

    def refusal(self, request: Request) -> str | None:
        """Why the solver cannot take this request, or None if it can."""
        problem, entry = request.problem, request.entry
        if entry not in self.parameters:
            return f"the solver has no {entry} entry point"
        if problem.family not in self.families:
            return f"the solver does not fit the {problem.family} family"
        needed = [*options_used(problem), *request.extra]
        if len(self.families) > 1 and problem.family != "gaussian":
            needed.insert(0, "family")
        for name in needed:
            if not self.takes(name, entry):
                return f"{entry} has no {name} parameter"
        if problem.family != "cox" and problem.intercept not in self.intercepts(entry):
            return f"{entry} {'always' if self.intercept else 'never'} fits an intercept"
        if request.form not in self.forms:
            return f"the solver does not take {'sparse' if request.form in SPARSE_FORMS else request.form} input"
        if request.form in DTYPES and not is_exact(dense(problem.X), DTYPES[request.form]):
            return f"X has no exact {request.form} form"
        return None


def options_used(problem: Problem) -> list[str]:
    """The options, but for `family` and `intercept`, that a solver must take to be given this problem."""
    # A Tweedie problem always needs its power, whatever that is.
    defaults = _DEFAULTS | {"grouped": problem.family == "mgaussian", "power": None}
    values = {name: getattr(problem, name) for name in defaults}
    return [name for name, value in values.items() if value is not None and np.any(value != defaults[name])]


def as_solver(solver: Solver | Callable[..., Any]) -> Solver:
    return solver if isinstance(solver, Solver) else Solver(solver)


def capabilities(solver: Solver | Callable[..., Any]) -> Capabilities:
    """What the signatures say. Only `probe` can tell whether a function with no `intercept` parameter fits one."""
    solver = as_solver(solver)
    _require_known("options", solver.options, (*OPTIONS, "start"))
    entries = [entry for entry in REQUIRED if entry == "fit" or getattr(solver, entry) is not None]
    taken = {entry: frozenset(parameters(solver, entry)) for entry in entries}
    if solver.families is None:
        families = tuple(FAMILIES) if "family" in taken["fit"] else ("gaussian",)
    else:
        _require_known("families", solver.families, tuple(FAMILIES))
        families = tuple(family for family in FAMILIES if family in solver.families)
        if len(families) > 1 and "family" not in taken["fit"]:
            raise InputError("families names more than one family, so fit needs a `family` parameter")
    lacking = (() if solver.sparse else SPARSE_FORMS) + (() if solver.float32 else ("float32",))
    return Capabilities(taken, families, tuple(form for form in FORMS if form not in lacking))


def probe(declared: Capabilities, ask: Ask, problems: Iterable[Problem]) -> Capabilities:
    """Learn whether `fit` has an intercept, from the first of the problems that it answers."""
    for problem in problems:
        request = Request(problem)
        if problem.family == "cox" or declared.refusal(request):
            continue
        try:
            return replace(declared, intercept=ask(request).has_intercept or declared.takes("intercept"))
        except (Unsupported, SolverError):
            continue  # The checks will meet this again, and report it.
    return declared


def _require_known(name: str, values: tuple[str, ...], known: tuple[str, ...]) -> None:
    if isinstance(values, str):
        raise InputError(f"{name} must be a tuple of names, such as ({values!r},)")
    if unknown := [value for value in values if value not in known]:
        raise InputError(f"{name} has {unknown[0]!r}, which is not one of {', '.join(known)}")
