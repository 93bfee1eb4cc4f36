"""The catalogue's problems with their proved answers, as test vectors for a port's own test suite."""

from collections.abc import Iterable
from importlib import resources
from typing import Any

import numpy as np

from oracle import fast, judge
from oracle.core.errors import NoMinimiser, Unprovable
from oracle.core.problem import Problem
from oracle.properties.catalogue import SUITE_VERSION, catalogue
from oracle.properties.records import Check
from oracle.reports import documents
from oracle.reports.encoding import encode_problem
from oracle.writing.strict_json import plain

PLAIN_FITS = ("optimal", "closed-form", "glmnet")  # The other kinds ask for more than one fit's coefficients.
MARGIN = 1e-3  # Our own answer's excess is at most this share of the tolerance, so it can stand for the optimum.


def exportable() -> list[Check]:
    return [check for check in catalogue() if check.kind in PLAIN_FITS]


def to_vectors(checks: Iterable[Check] | None = None) -> str:
    vectors = [vector(check) for check in (exportable() if checks is None else checks)]
    return documents.dumps("vectors", {"suite_version": str(SUITE_VERSION), "vectors": vectors})


def schema() -> str:
    return resources.files("oracle.reports").joinpath("vectors.schema.json").read_text(encoding="utf-8")


def vector(check: Check) -> dict[str, Any]:
    record = {"id": check.id, "hard": check.hard, "features": check.features, "tolerance": check.tol}
    record["problem"] = encode_problem(_spelled_out(check.problem))
    return dict(plain(record | _solved(check.problem, check.tol)))


def _spelled_out(problem: Problem) -> Problem:
    """The same problem with no defaults to look up, no scalars that stand for arrays, and classes counted from 0."""
    always = ("y", "intercept", "weights", "offset", "penalty_factor", "lower", "upper")
    return problem.replace(**{name: getattr(problem, name) for name in (*always, *problem.sample.family.options)})


def _solved(problem: Problem, tol: float) -> dict[str, Any]:
    try:
        coef, intercept, proof = _optimum(problem)
        verdict = judge.check(problem, coef, intercept, MARGIN * tol)
    except NoMinimiser as reason:
        return {"proof": "no minimiser", "note": str(reason)}
    if not verdict:
        return {"proof": "none", "note": f"no answer was proved to have an excess under {MARGIN * tol:g}"}
    optimum = {"coef": coef, "intercept": intercept, "objective": problem.objective(coef, intercept)}
    return proof | {"optimum": optimum | {"excess": verdict.excess[1]}, "null_scale": judge.null_scale(problem)}


def _optimum(problem: Problem) -> tuple[Any, Any, dict[str, Any]]:
    """The middle of the enclosure if there is one, and otherwise the best point that we can find."""
    try:
        box = judge.prove(problem)
    except Unprovable as reason:
        best = fast.descend(problem)
        return best.coef, best.intercept, {"proof": "objective", "note": str(reason)}
    sides = {"coef": (box.lower, box.upper), "intercept": box.intercept}
    enclosure = {name: {"lower": low, "upper": high} for name, (low, high) in sides.items()}
    coef, intercept = (np.add(low, high) / 2 for low, high in sides.values())
    return problem.clip(coef), intercept, {"proof": "coefficients", "enclosure": enclosure}
