"""Real solvers, by name. An adapter is a module whose `solver(defaults)` returns a Solver.

Nothing here imports a library, or numpy, until its adapter is loaded.
"""

import os
from typing import TYPE_CHECKING

from oracle.adapters import registry

if TYPE_CHECKING:
    from oracle.solvers.contract import Solver


def names() -> tuple[str, ...]:
    """The built-in adapters, installed or not, then those that other packages register."""
    return tuple(registry.adapters())


def load(name: str, *, defaults: bool = False, python: str | os.PathLike[str] | None = None) -> "Solver":
    """The library at tight settings or, with `defaults`, at its own.

    `python` is the interpreter of another environment, which needs the library but not enet-oracle.
    """
    if python is None:
        return registry.find(name).load(defaults)
    from oracle.adapters.foreign import foreign_solver

    return foreign_solver(name, defaults, python)
