"""A test oracle and conformance suite for elastic-net GLM solvers.

Every public name is imported on first use, so that the command line and the pytest plugin start at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oracle import adapters as adapters
    from oracle import fixtures as fixtures
    from oracle import glmnet as glmnet
    from oracle import properties as properties
    from oracle import reference as reference
    from oracle import reports as reports
    from oracle import witnesses as witnesses
    from oracle.adapters.models import check_model as check_model
    from oracle.certification import certify as certify
    from oracle.certification import explore as explore
    from oracle.core.errors import InputError as InputError
    from oracle.core.errors import NoMinimiser as NoMinimiser
    from oracle.core.errors import NotConverged as NotConverged
    from oracle.core.errors import Unprovable as Unprovable
    from oracle.core.problem import Problem as Problem
    from oracle.core.solution import Solution as Solution
    from oracle.diagnosis import assert_optimal as assert_optimal
    from oracle.diagnosis import diagnose as diagnose
    from oracle.fast import lambda_max as lambda_max
    from oracle.fast import path as path
    from oracle.fast import solve as solve
    from oracle.judge import Verdict as Verdict
    from oracle.judge import check as check
    from oracle.judge import prove as prove
    from oracle.pytest_plugin.suite import parametrize as parametrize
    from oracle.solvers.contract import Answer as Answer
    from oracle.solvers.contract import Solver as Solver
    from oracle.solvers.contract import Unsupported as Unsupported

_MODULES = ("adapters", "fixtures", "glmnet", "properties", "reference", "reports", "witnesses")
_NAMES = {
    "oracle.adapters.models": ("check_model",),
    "oracle.certification": ("certify", "explore"),
    "oracle.core.errors": ("InputError", "NoMinimiser", "NotConverged", "Unprovable"),
    "oracle.core.problem": ("Problem",),
    "oracle.core.solution": ("Solution",),
    "oracle.diagnosis": ("assert_optimal", "diagnose"),
    "oracle.fast": ("lambda_max", "path", "solve"),
    "oracle.judge": ("Verdict", "check", "prove"),
    "oracle.pytest_plugin.suite": ("parametrize",),
    "oracle.solvers.contract": ("Answer", "Solver", "Unsupported"),
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names}

if not TYPE_CHECKING:  # Hidden from type checkers, which would otherwise accept any misspelt name.
    __all__ = sorted([*_MODULES, *_HOMES])

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            value = import_module(f"oracle.{name}")
        elif name in _HOMES:
            value = getattr(import_module(_HOMES[name]), name)
        else:
            raise AttributeError(f"module 'oracle' has no attribute {name!r}")
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return __all__
