"""Independent statements of the same mathematics, which share no formula with the solvers or the judge.

Each is imported on first use, so that one does not load the other's library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oracle.witnesses import closed_forms as closed_forms
    from oracle.witnesses import cvxpy as cvxpy
    from oracle.witnesses import sympy as sympy
else:
    __all__ = ["closed_forms", "cvxpy", "sympy"]

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.{name}")

    def __dir__() -> list[str]:
        return __all__
