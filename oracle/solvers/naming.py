"""From a solver to the words that name it, and back."""

import importlib.util
import os
import sys
import traceback
from functools import partial, reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from oracle.core.errors import InputError
from oracle.solvers.capabilities import as_solver
from oracle.solvers.contract import Solver


def imported(target: str) -> Solver:
    """The function or Solver that `package.module:name` or `file.py:name` stands for."""
    where, _, name = target.rpartition(":")
    if not where or not name:
        raise InputError(f"{target!r:.80} must be package.module:function or file.py:function")
    if where.endswith(".py") and not Path(where).is_file():
        raise InputError(f"there is no file {where}")
    try:
        module = _from_file(Path(where).resolve()) if where.endswith(".py") else _from_name(where)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot import {where}: {''.join(traceback.format_exception_only(error)).strip()}") from error
    try:
        found = reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InputError(f"{where} has no {name!r}") from None
    if not (isinstance(found, Solver) or callable(found)):
        raise InputError(f"{target} is {found!r:.60}, but must be a function or an oracle.Solver")
    return as_solver(found)


def _from_name(name: str) -> ModuleType:
    _look_in(Path.cwd())  # As `python -m` does, and a console script does not.
    return importlib.import_module(name)


def _from_file(file: Path) -> ModuleType:
    _look_in(file.parent)  # For the modules beside it.
    # Its own name may be that of a library, even one that it uses.
    name = f"_solver_file_{file.stem.replace('.', '_')}"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _look_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def name_of(solver: Solver) -> str:
    function = _unwrapped(solver.fit)
    return solver.name or getattr(function, "__name__", type(function).__name__)


def target_of(given: Any) -> tuple[str, ...]:
    """What `imported` would take for this function or Solver. Nothing, unless it is a global of its own module."""
    module = sys.modules.get(getattr(_unwrapped(as_solver(given).fit), "__module__", ""))
    members = vars(module) if module else {}
    name = next((name for name, value in members.items() if value is given), None)
    file = members.get("__file__") or ""
    if name is None or not file.endswith(".py"):
        return ()
    if members["__name__"] != "__main__" and members.get("__package__"):
        return (f"{members['__name__']}:{name}",)
    return (f"{os.path.relpath(file) if Path(file).is_relative_to(Path.cwd()) else file}:{name}",)


def _unwrapped(function: Any) -> Any:
    return function.func if isinstance(function, partial) else function
