"""Hypothesis strategies for problems and checks. They draw round numbers, and shrink to few rows and columns.

@given(problems(families=["gaussian"], options=["alpha", "weights"]))
def test_my_solver(problem):
    oracle.assert_optimal(problem, *fit(problem.X, problem.y, problem.lam, problem.alpha, problem.weights))
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from hypothesis import reject
from hypothesis import strategies as st

from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.core.existence import require_minimiser
from oracle.core.families import FAMILIES
from oracle.core.problem import Problem
from oracle.properties.catalogue.checks import PATHS, STARTS
from oracle.properties.laws import LAWS, Inapplicable
from oracle.properties.records import Check
from oracle.properties.trials.entries import KINDS
from oracle.solvers.capabilities import Capabilities
from oracle.solvers.contract import Request
from oracle.solvers.forms import UNTIDY_FORMS

COMMON_OPTIONS = ("alpha", "weights", "offset", "penalty_factor", "standardize", "lower", "upper")
OPTIONS = (*COMMON_OPTIONS, "power", "grouped", "response_scale", "strata", "ties")

LAMBDAS = (0.5, 0.25, 0.1, 1.0, 0.05, 2.0, 0.02, 5.0, 0.0)
HARD_CONDITION = 100  # Of the design. Coordinate descent needs about its square in sweeps.


def problems(
    families: Sequence[str] = tuple(FAMILIES),
    options: Collection[str] = OPTIONS,
    *,
    intercept: bool | None = None,
    max_rows: int = 12,
    max_columns: int = 5,
) -> st.SearchStrategy[Problem]:
    """Valid problems that have a minimiser. Arguments of Problem that are not among `options` keep their defaults.

    With `intercept=None` some have an intercept and some do not.
    """
    for name, given, known in (("families", families, FAMILIES), ("options", options, OPTIONS)):
        if isinstance(given, str) or not set(given) <= set(known):
            raise InputError(f"{name} is {given!r:.80}, but must be a list of names from {', '.join(known)}")
    if not families or max_rows < 3 or max_columns < 1:
        raise InputError("problems needs at least one family, max_rows >= 3 and max_columns >= 1")
    return _problems(list(families), options, intercept, max_rows, max_columns)


@st.composite
def checks(draw: st.DrawFn, capabilities: Capabilities) -> Check:
    """Checks of every kind that this solver can be given, on drawn problems."""
    entry = draw(st.sampled_from(["fit", "fit", *capabilities.parameters]))
    intercept = draw(st.sampled_from(capabilities.intercepts(entry)))
    options = [name for name in OPTIONS if capabilities.takes(name, entry)]
    problem = draw(problems(capabilities.families, options, intercept=intercept))
    kind, arguments = draw(_fit_kinds(problem, capabilities)) if entry == "fit" else (KINDS[entry], {})
    if kind == "path":
        arguments = {"multiples": PATHS[draw(st.sampled_from(["coarse", "lone"]))]}
    hard = _is_hard(problem) or arguments.get("form") in UNTIDY_FORMS
    return Check(f"{kind}/{problem.family}/explored", kind, problem, hard, ("explored",), arguments)


@st.composite
def _fit_kinds(draw: st.DrawFn, problem: Problem, capabilities: Capabilities) -> tuple[str, dict[str, Any]]:
    topics = ["optimal", "law", "form", "threshold", "refit", *["warm-start"] * capabilities.takes("start")]
    match topic := draw(st.sampled_from(topics)):
        case "law":
            amount = draw(st.sampled_from([2.0, 0.5, 3.0]))
            law = draw(st.sampled_from([law for law in LAWS if _suits(law, problem, amount, capabilities)]))
            return f"law-{law}", {"amount": amount}
        case "form":
            return topic, {"form": draw(st.sampled_from(capabilities.forms))}
        case "warm-start":
            return topic, {"start": draw(st.sampled_from(STARTS))}
        case _:
            return topic, {}


def _suits(law: str, problem: Problem, amount: float, capabilities: Capabilities) -> bool:
    try:
        twin = LAWS[law](problem, amount)
    except Inapplicable:
        return False
    return law == "permute-rows" or capabilities.refusal(Request(twin.problem)) is None  # One law is always on offer.


def _is_hard(problem: Problem) -> bool:
    design = np.column_stack([problem.X, np.full(problem.n, problem.intercept)]) * np.sqrt(problem.weights)[:, None]
    spectrum = np.linalg.svd(design, compute_uv=False)
    return bool(np.any((spectrum < spectrum[0] / HARD_CONDITION) & (spectrum > spectrum[0] * 1e-12)))


@st.composite
def _problems(
    draw: st.DrawFn, families: list[str], options: Collection[str], intercept: bool | None, rows: int, columns: int
) -> Problem:
    family = draw(st.sampled_from(families))
    n, p = draw(st.integers(3, rows)), draw(st.integers(1, columns))
    X = draw(_arrays(st.integers(-4, 4), n, p)) * draw(st.sampled_from([1.0, 0.5, 0.1]))
    y = draw(_responses(family, n))
    K = {"multinomial": (len(np.unique(y)),), "mgaussian": (2,)}.get(family, ())
    offered = _option_values(n, p, K)
    allowed = [name for name in (*COMMON_OPTIONS, *FAMILIES[family].options) if name in options]
    chosen = {name: draw(offered[name]) for name in allowed if draw(st.booleans())}
    fitted = draw(st.booleans()) if intercept is None else intercept
    try:
        problem = Problem(X, y, draw(st.sampled_from(LAMBDAS)), family=family, intercept=fitted, **chosen)
        require_minimiser(problem)
    except InputError:
        reject()
    return problem


def _option_values(n: int, p: int, K: tuple[int, ...]) -> dict[str, st.SearchStrategy[Any]]:
    limits = st.just(0.0) | _arrays(st.sampled_from([np.inf, 0.0, 0.1, 0.5, 1.0]), p)
    return {
        "alpha": st.sampled_from([0.5, 0.0, 0.25, 0.9]),
        "weights": _arrays(st.sampled_from([1.0, 2.0, 3.0, 0.5, 5.0, 0.0]), n),
        "offset": _arrays(st.integers(-4, 4), n, *K).map(lambda values: values / 4),
        "penalty_factor": _arrays(st.sampled_from([1.0, 2.0, 0.5, 3.0, 0.0]), p),
        "standardize": st.just(True),
        "lower": limits.map(lambda values: 0.0 - values),
        "upper": limits,
        "power": st.sampled_from([1.25, 1.75]),
        "grouped": st.booleans(),
        "response_scale": _arrays(st.sampled_from([1.0, 2.0, 0.5]), *K),
        "strata": _arrays(st.integers(0, 1), n),
        "ties": st.just("efron"),
    }


@st.composite
def _responses(draw: st.DrawFn, family: str, n: int) -> Array:
    match family:
        case "gaussian":
            return draw(_arrays(st.integers(-9, 9), n))
        case "mgaussian":
            return draw(_arrays(st.integers(-9, 9), n, 2))
        case "gamma":
            return draw(_arrays(st.integers(1, 9), n))
        case "cox":
            time = draw(_arrays(st.integers(1, 5), n))
            status = np.append(1, 1 - draw(_arrays(st.integers(0, 1), n - 1)))
            start = [np.floor(time * draw(_arrays(st.integers(0, 2), n)) / 3)] if draw(st.booleans()) else []
            return np.column_stack([*start, time, status])
        case _:  # Labels or counts. Were they all the same, there might be no minimiser.
            most = {"binomial": 1, "probit": 1, "multinomial": 2}.get(family, 9)
            return np.roll(np.append([0, 1], draw(_arrays(st.integers(0, most), n - 2))), draw(st.integers(0, n - 1)))


def _arrays(elements: st.SearchStrategy[float], *shape: int) -> st.SearchStrategy[Array]:
    size = int(np.prod(shape))
    return st.lists(elements, min_size=size, max_size=size).map(lambda values: np.reshape(values, shape).astype(float))
