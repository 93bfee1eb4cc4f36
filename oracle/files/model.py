"""Data and settings, as a library means them, turned into Problems."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from oracle import conventions, fast, glmnet
from oracle.conventions.glmnet import default_ratio
from oracle.conventions.intercept import answer_for
from oracle.core import inputs
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.core.families import FAMILIES
from oracle.core.problem import Problem
from oracle.files.data import Data
from oracle.files.terms import stacked

GLMNET_NAMES = {"lower": "lower_limits", "upper": "upper_limits", "ties": "cox_ties"}
MOST_LAMBDAS = 10_000


@dataclass(frozen=True, eq=False)
class Model:
    """`options` holds those arguments of Problem that the user gave. Every lambda here is the convention's own."""

    data: Data
    options: dict[str, Any]
    convention: str | None = None

    @cached_property
    def unit(self) -> Problem:
        """The problem at lambda = 1. Every convention's lambda is proportional to ours, or to its inverse."""
        return self._problem(1.0)

    @cached_property
    def inverse(self) -> bool:
        """Whether lambda stands for C, so that a larger one means a weaker penalty."""
        return self.convention not in (None, "glmnet") and self._problem(2.0).lam < self.unit.lam

    @property
    def penalised_intercept(self) -> bool:
        return self.unit.p > len(self.data.columns["X"])

    @property
    def has_intercept(self) -> bool:
        return self.unit.intercept or self.penalised_intercept

    def at(self, lam: float) -> Problem:
        inputs.scalar("lambda", lam)
        if self.inverse and lam == 0:
            raise InputError(f"lambda is 0, but stands for C under --convention {self.convention}: it must be positive")
        return self.unit.replace(lam=self.unit.lam / lam if self.inverse else self.unit.lam * lam)

    def answer(self, terms: Array) -> tuple[Array, Array]:
        """The coefficients and intercept, as the Problem has them, of terms that have the intercept first."""
        return answer_for(self.unit, terms[1:], terms[0])

    def terms(self, coef: Array, intercept: Any) -> Array:
        """The inverse of `answer`."""
        return np.roll(coef, 1, axis=0) if self.penalised_intercept else stacked(coef, intercept)

    def threshold(self) -> float:
        """The true lambda_max."""
        ours = fast.lambda_max(self.unit)
        if self.inverse:
            return self.unit.lam / ours if ours else np.inf
        return ours / self.unit.lam

    def first_lambda(self) -> float:
        """Where the library starts its path."""
        if self.convention == "glmnet":
            return glmnet.lambda_max(self.data.X, self.data.y, **self._glmnet_arguments())
        return self.threshold()

    def grid(self, count: int, ratio: float | None) -> list[float]:
        """`count` lambdas, evenly spaced in their logarithm, whose penalty falls to `ratio` times its first value."""
        inputs.scalar("--nlambda", count, 1, MOST_LAMBDAS)
        if ratio is not None and not 0 < ratio < 1:
            raise InputError(f"--lambda-min-ratio is {ratio}, but must be strictly between 0 and 1")
        if self.convention == "glmnet":
            arguments = self._glmnet_arguments() | {"nlambda": count, "lambda_min_ratio": ratio}
            return [float(lam) for lam in glmnet.lambda_sequence(self.data.X, self.data.y, **arguments)]
        if not 0 < (first := self.threshold()) < np.inf:
            raise InputError(f"lambda_max is {first:g}, so a path has no natural start: give its lambdas with --lam")
        shares = np.geomspace(1, ratio or default_ratio(self.unit), count)
        return [float(first / share if self.inverse else first * share) for share in shares]

    def _problem(self, lam: float) -> Problem:
        X, y, options = self.data.X, self.data.y, self.options | self.data.arrays
        if "standardize_response" in options and self.convention != "glmnet":
            raise InputError("--standardize-response is glmnet's: add --convention glmnet, or use --response-scale")
        try:
            if self.convention == "glmnet":
                return glmnet.problem(X, y, lam, **self._glmnet_arguments())
            if self.convention is None:
                return Problem(X, y, lam, **options)
            return conventions.problem(self.convention, X, y, lam, **options)
        except InputError as error:
            raise InputError(self.data.locate(str(error))) from None

    def _glmnet_arguments(self) -> dict[str, Any]:
        arguments = {GLMNET_NAMES.get(name, name): value for name, value in (self.options | self.data.arrays).items()}
        if "response_scale" in arguments:
            raise InputError("glmnet has no --response-scale: use --standardize-response")
        family, grouped = arguments.get("family"), arguments.pop("grouped", None)
        if grouped is not None and family != "multinomial" and grouped != (family == "mgaussian"):
            raise InputError(f"glmnet has no {'grouped' if grouped else 'ungrouped'} penalty for {family}")
        return arguments | {"type_multinomial": "grouped" if grouped else "ungrouped"}


def family_name(family: str, convention: str | None) -> str:
    """Problem's name for the family. Under glmnet's convention, it may be given as one of R's family objects."""
    if convention is not None:
        conventions.convention(convention)
    known = {name: name for name in FAMILIES} | (glmnet.FAMILY_OBJECTS if convention == "glmnet" else {})
    if family not in known:
        raise InputError(f"--family is {family!r:.60}, but must be one of {', '.join(known)}")
    return known[family]
