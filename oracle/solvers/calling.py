"""Call one entry point of a solver, in this process."""

import threading
import traceback
import warnings
from bdb import BdbQuit
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from inspect import Parameter
from pathlib import Path
from typing import Any

import numpy as np

from oracle.core.design import dense, is_sparse
from oracle.core.errors import InputError
from oracle.solvers import returns
from oracle.solvers.capabilities import as_solver
from oracle.solvers.contract import LONGEST_TEXT, Answer, Reply, Request, Solver, SolverError, Unsupported
from oracle.solvers.forms import arrange
from oracle.solvers.remote import RemoteEntry
from oracle.solvers.signatures import invoke, parameters

_WARNINGS = threading.RLock()  # Python's warning filters belong to the whole process.


def call(solver: Solver | Callable[..., Any], request: Request) -> Reply:
    """Raises Unsupported or SolverError. Whether the solver can take the request is for `Capabilities` to say."""
    solver = as_solver(solver)
    function = getattr(solver, request.entry)
    if isinstance(function, RemoteEntry):
        return function.ask(request)
    taken = parameters(solver, request.entry)
    originals = _arguments(request, taken)
    arrays = [name for name, value in originals.items() if isinstance(value, np.ndarray) or is_sparse(value)]
    copies = {name: arrange(name, originals[name], request.form) for name in arrays}
    with _WARNINGS, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        reply = _guarded(lambda: invoke(function, taken, originals | copies), request)
    if any("Convergence" in warning.category.__name__ for warning in caught):
        reply = replace(reply, value=_unconverged(reply.value))
    said = dict.fromkeys(f"{warning.category.__name__}: {warning.message}" for warning in caught)
    changed = tuple(name for name in arrays if not _same(copies[name], originals[name]))
    return replace(reply, changed=changed, output="\n".join(said)[:LONGEST_TEXT])


def _arguments(request: Request, taken: Mapping[str, Parameter]) -> dict[str, Any]:
    problem = request.problem
    arguments = {name: getattr(problem, name, None) for name in taken}
    if "start" in taken and taken["start"].default is not None:  # With `start=None` it has a cold start of its own.
        arguments["start"] = problem.clip(np.zeros(problem.coef_shape))
    return arguments | {name: np.asarray(value, dtype=float) for name, value in request.extra.items()}


def _guarded(run: Callable[[], Any], request: Request) -> Reply:
    returned = _attempt(run, request)
    if isinstance(returned, Iterator):
        returned = _drain(returned, request)
    try:
        return returns.reply(returned, request)
    except InputError as error:
        raise SolverError(f"{request.entry} returned a malformed result: {error}", "malformed result") from None


def _drain(items: Iterator[Any], request: Request) -> list[Any]:
    """A generator runs the solver as it is read, and may yield one array again and again with new values."""
    drained: list[Any] = _attempt(lambda: [deepcopy(item) for item in items], request)
    return drained


def _attempt(run: Callable[[], Any], request: Request) -> Any:
    try:
        return run()
    except (Unsupported, SolverError, KeyboardInterrupt):
        raise
    except BdbQuit:  # Quitting the debugger ends the run.
        raise KeyboardInterrupt from None
    except BaseException as error:
        site = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"raises {type(error).__name__} at {Path(site.filename).name}:{site.lineno}"
        message = f"{request.entry} raised {traceback.format_exception_only(error)[0].strip()}"
        trace = "".join(traceback.format_exception(error))
        raise SolverError(message[:LONGEST_TEXT], cause, trace[-LONGEST_TEXT:]) from error


def _unconverged(value: Any) -> Any:
    """A ConvergenceWarning speaks for a solver that makes no claim of its own, about a fit or a path."""
    if isinstance(value, list):
        return [_unconverged(answer) for answer in value]
    return replace(value, converged=False) if isinstance(value, Answer) and value.converged is None else value


def _same(copy: Any, original: Any) -> bool:
    """By value, since scipy itself sorts and merges a sparse matrix's entries in place."""
    return bool(np.array_equal(dense(copy), dense(original)))
