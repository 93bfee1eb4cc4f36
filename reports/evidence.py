"""Read the numbers in a result's evidence. It is free-form, so whatever has another shape is left out."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from oracle.core import inputs
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError, NotConverged
from oracle.core.problem import Problem
from oracle.fast import solve
from oracle.properties.records import Result

Values: TypeAlias = dict[str, Array]  # "coef" and "intercept", or "value", or nothing.

MOST_ROWS = 12
VISIBLE_DIFFERENCE = 1e-6  # Relative. Smaller ones hardly show in the digits printed.


class Row(NamedTuple):
    name: str
    given: str
    expected: str
    differs: bool


def arrays(record: Any, *names: str) -> Values:
    """Those of the named fields that are present, if they hold numbers and the first is among them."""
    if isinstance(record, Mapping) and names[0] in record:
        with suppress(InputError, OverflowError):
            return {name: inputs.floats(name, record[name]) for name in names if name in record}
    return {}


def _side(result: Result, side: str) -> Values:
    record = result.evidence.get(side)
    return arrays(record, "coef", "intercept") or arrays(record, "value")


def asked(result: Result) -> Problem | None:
    """The problem on which the solver went wrong, which a law or a path derives from the check's own."""
    return result.asked or (result.check.problem if result.check else None)


def given(result: Result) -> Values:
    return _side(result, "given")


def expected(result: Result) -> Values:
    """The right values. If the solver gave nothing to compare them with, as when it crashed, they are found now."""
    problem = asked(result)
    if problem is None or "expected" in result.evidence or "value" in given(result):
        return _side(result, "expected")
    try:
        best = solve(problem)
    except (InputError, NotConverged):
        return {}
    return {"coef": best.coef, "intercept": np.asarray(best.intercept)}


def is_answer(problem: Problem, values: Values) -> bool:
    """Whether the values have the shape of an answer to this problem."""
    shaped = "coef" in values and values["coef"].shape == problem.coef_shape
    return shaped and np.shape(values.get("intercept", 0.0)) in ((), problem.coef_shape[1:])


def side_by_side(result: Result) -> tuple[list[Row], int]:
    """The wrong and right values, keeping those furthest apart, and how many others there are."""
    sides = given(result), expected(result)
    wrong, right = map(_entries, sides)
    names = list(right | wrong)
    gaps = {name: np.nan_to_num(abs(wrong.get(name, np.nan) - right.get(name, np.nan)), nan=np.inf) for name in names}
    kept = set(sorted(names, key=lambda name: -gaps[name])[:MOST_ROWS])
    rows = []
    for name in filter(kept.__contains__, names):
        returned, true = (f"{side[name] + 0.0:.8g}" if name in side else "-" for side in (wrong, right))
        close = np.isclose(wrong.get(name, np.nan), right.get(name, np.nan), rtol=VISIBLE_DIFFERENCE, atol=0)
        rows.append(Row(name, returned, true, differs=bool(wrong and right and not close)))
    return rows + _objectives(asked(result), *sides), len(names) - len(rows)


def _objectives(problem: Problem | None, *sides: Values) -> list[Row]:
    if problem is None or not all(is_answer(problem, values) for values in sides):
        return []
    wrong, right = (f"{objective(problem, values):.12g}" for values in sides)
    return [Row("objective", wrong, right, differs=wrong != right)]


def objective(problem: Problem, values: Values) -> float:
    return problem.objective(values["coef"], values.get("intercept", 0.0))


def _entries(values: Values) -> dict[str, float]:
    return {inputs.place(name, i): float(value) for name, array in values.items() for i, value in np.ndenumerate(array)}


def sentences(result: Result, name: str) -> list[str]:
    said = result.evidence.get(name) or []
    return [str(sentence) for sentence in said] if isinstance(said, list | tuple) else [str(said)]
