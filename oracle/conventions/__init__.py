"""Every library's departure from the textbook problem, by the name of its adapter. This needs only numpy."""

from typing import Any

from numpy.typing import ArrayLike

from oracle.conventions.libraries import CONVENTIONS, Convention
from oracle.core.errors import InputError
from oracle.core.problem import Problem


def convention(name: str) -> Convention:
    if name not in CONVENTIONS:
        raise InputError(f"the convention is {name!r:.60}, but must be one of {', '.join(CONVENTIONS)}")
    return CONVENTIONS[name]


def problem(name: str, X: Any, y: ArrayLike, lam: float, **options: Any) -> Problem:
    """The Problem that a library solves for these settings, which go by Problem's names but carry its meanings.

    Where the library penalises the intercept, the Problem has one more column: see `intercept.answer_for`.
    """
    library = convention(name)
    if options.get("standardize") is None:
        options["standardize"] = library.standardize
    options.setdefault("alpha", library.alpha)
    return library.solved(Problem(X, y, lam, **options))


def settings(name: str, problem: Problem) -> dict[str, Any]:
    """The penalty arguments, by the library's own names, that make it solve this problem."""
    return convention(name).settings(problem)
