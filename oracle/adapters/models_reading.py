"""What the readers of fitted estimators share. None imports its library: each goes by the names of classes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from oracle.core.arithmetic import Array
from oracle.core.design import dense
from oracle.core.errors import InputError
from oracle.core.problem import Problem


@dataclass(frozen=True, eq=False)
class Data:
    """The arguments of the estimator's `fit`."""

    X: Any
    y: Any
    weights: Any
    offset: Any

    def problem(self, lam: float, alpha: float, family: str, **options: Any) -> Problem:
        return Problem(self.X, self.y, lam, alpha, family, weights=self.weights, offset=self.offset, **options)

    def flattened(self) -> "Data":
        """These libraries read a y of one column as a vector."""
        return replace(self, y=np.ravel(self.y)) if np.shape(self.y)[1:] == (1,) else self

    def coded(self, classes: Any) -> "Data":
        """With each label of y replaced by its position in a classifier's `classes_`."""
        labels, codes = np.unique(np.asarray(self.flattened().y), return_inverse=True)
        if not np.array_equal(labels, classes):
            raise InputError(f"y has the labels {labels!s:.100}, but the model was fitted on {classes!s:.100}")
        return replace(self, y=codes)


class Reading(NamedTuple):
    problem: Problem
    coef: Array
    intercept: Array


Reader: TypeAlias = Callable[[Any, Data], Reading]


def kind_of(thing: Any) -> str:
    """Its library and exact class, such as "sklearn.Lasso"."""
    return f"{type(thing).__module__.partition('.')[0]}.{type(thing).__name__}"


def reading(problem: Problem, model: Any) -> Reading:
    """Estimators keep a row of coefficients for each response."""
    coef = dense(model.coef_)
    if coef.shape[-1] != problem.p:
        raise InputError(f"X has {problem.p} columns, but the model was fitted on {coef.shape[-1]}")
    return Reading(problem, *problem.answer(coef.T if len(problem.coef_shape) == 2 else coef, model.intercept_))


def chosen(model: Any, setting: str, default: Any = None) -> Any:
    """What cross-validation chose, or else what the user set."""
    return getattr(model, f"{setting}_", getattr(model, setting, default))


def sign_bound(owner: Any) -> float | None:
    return 0.0 if getattr(owner, "positive", False) else None


def tweedie_family(power: float, link: str) -> dict[str, Any]:
    """Problem's family, and power if it needs one, for a Tweedie distribution with this link."""
    if (power, link) == (0, "identity"):
        return {"family": "gaussian"}
    if link != "log" or not 1 <= power <= 2:
        raise InputError(f"no family of Problem has Tweedie power {power} with the {link} link")
    return {"family": "tweedie", "power": power} if 1 < power < 2 else {"family": "poisson" if power == 1 else "gamma"}
