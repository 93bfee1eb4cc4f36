"""Read what an entry point takes from its parameter names, and call it by them."""

import inspect
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import Any

from oracle.core.errors import InputError
from oracle.solvers.contract import Entry, Solver

OPTIONS = (
    *("alpha", "family", "weights", "offset", "intercept", "standardize", "penalty_factor", "lower", "upper"),
    *("power", "grouped", "response_scale", "strata", "ties"),
)
REQUIRED: dict[Entry, tuple[str, ...]] = {
    "fit": ("X", "y", "lam"),
    "lambda_max": ("X", "y"),
    "grid": ("X", "y"),
    "path": ("X", "y", "lambdas"),
    "predict": ("X", "y", "lam"),
    "iterates": ("X", "y", "lam"),
}
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def parameters(solver: Solver, entry: Entry) -> dict[str, Parameter]:
    """Each argument that the entry point takes, by our name for it, with the parameter that receives it."""
    declared = _declared(getattr(solver, entry), entry)
    optional = (*OPTIONS, "start") if "lam" in REQUIRED[entry] else OPTIONS
    known = (*REQUIRED[entry], *optional)
    taken = {}
    for position, parameter in enumerate(declared):
        if parameter.kind in _VARIADIC:
            continue
        if parameter.name in known:
            taken[parameter.name] = parameter
        elif position < 2 and parameter.kind != Parameter.KEYWORD_ONLY:  # The data may go by any names, such as A, b.
            taken[known[position]] = parameter
        elif parameter.default is Parameter.empty:
            raise InputError(
                f"{entry} needs a parameter named {parameter.name!r}, which the suite cannot supply. Give it a "
                f"default, or rename it: the suite passes {', '.join(REQUIRED[entry])} and any of {', '.join(optional)}"
            )
    if any(parameter.kind == Parameter.VAR_KEYWORD for parameter in declared):
        for name in (*REQUIRED[entry][2:], *(name for name in solver.options if name in optional)):
            taken.setdefault(name, Parameter(name, Parameter.KEYWORD_ONLY))
    if missing := [name for name in REQUIRED[entry] if name not in taken]:
        raise InputError(f"{entry} has no parameter {missing[0]!r}: write {entry}({', '.join(REQUIRED[entry])}, ...)")
    return taken


def invoke(function: Callable[..., Any], taken: Mapping[str, Parameter], arguments: Mapping[str, Any]) -> Any:
    """Pass the data by position where they come first, as wrappers expect, and the rest by name."""
    by_position: list[Any] = []
    by_name: dict[str, Any] = {}
    for name, parameter in taken.items():
        leading = name in ("X", "y") and not by_name and parameter.kind != Parameter.KEYWORD_ONLY
        if leading or parameter.kind == Parameter.POSITIONAL_ONLY:
            by_position.append(arguments[name])
        else:
            by_name[parameter.name] = arguments[name]
    return function(*by_position, **by_name)


def _declared(function: Any, entry: Entry) -> list[Parameter]:
    if not callable(function):
        raise InputError(f"{entry} is {function!r:.60}, but must be a function")
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:
        raise InputError(f"{entry} does not show its parameter names: wrap it in a Python function") from None
