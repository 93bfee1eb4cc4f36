"""Build the catalogue: each kind of check, on each of the cases that `names` gives it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from oracle.core.families import FAMILIES
from oracle.fixtures.cases import case
from oracle.fixtures.cases.witnessed import Witnessed, closed_forms, glmnet_fits
from oracle.properties.catalogue import names
from oracle.properties.laws import LAWS, Inapplicable
from oracle.properties.records import Check
from oracle.solvers.capabilities import options_used
from oracle.solvers.forms import FORMS, SPARSE_FORMS, UNTIDY_FORMS

SUITE_VERSION = 1  # It rises when checks are added or retired. An id never changes its meaning.

# Multiples of a case's lambda, which is about a sixth of lambda_max.
PATHS = {
    "fine": (12.0, 8.0, 6.0, 4.5, 3.2, 2.2, 1.5, 1.0, 0.7, 0.5, 0.3, 0.2, 0.1),
    "coarse": (20.0, 2.0, 0.2),
    "lone": (1.0,),
    "to-saturation": (4.0, 2.0, 1.0, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005),
}
STARTS = ("sparser", "denser", "optimum", "opposite")

_OPTION_FEATURES = {"penalty_factor": "factors", "lower": "bounds", "upper": "bounds", "ties": "efron"}


@cache
def catalogue() -> tuple[Check, ...]:
    """Every check, plain fits first."""
    topics = (_optimality, _witnesses, _laws, _forms, _state, _paths, _entry_points)
    checks = (check for topic in topics for family in FAMILIES for check in topic(family))
    return tuple({check.id: check for check in checks}.values())


def _check(kind: str, family: str, name: str, variant: str = "", /, **arguments: Any) -> Check:
    named = case(family, name)
    topic = "laws" if kind.startswith("law-") else kind
    features = named.features if kind == "optimal" else (topic, *named.features)
    label = f"{variant}+{name}" if variant else name
    return Check(f"{kind}/{family}/{label}", kind, named.problem, named.hard, features, arguments)


def _optimality(family: str) -> Iterator[Check]:
    for name in names.optimal(family):
        yield _check("optimal", family, name)


def _witnesses(family: str) -> Iterator[Check]:
    for kind, known in (("closed-form", closed_forms()), ("glmnet", glmnet_fits())):
        yield from (_witnessed(kind, each) for each in known if each.problem.family == family)


def _witnessed(kind: str, known: Witnessed) -> Check:
    problem = known.problem
    options = [_OPTION_FEATURES.get(name, name).replace("_", "-") for name in options_used(problem) if name != "alpha"]
    penalty = {0.0: "ridge", 1.0: "lasso"}.get(problem.alpha, "mixed")
    features = tuple(dict.fromkeys([kind, penalty, *options]))
    arguments = {"witness": known.witness, "coef": known.coef, "intercept": known.intercept}
    return Check(f"{kind}/{problem.family}/{known.name}", kind, problem, features=features, arguments=arguments)


def _laws(family: str) -> Iterator[Check]:
    for law in LAWS:
        yield from (_check(f"law-{law}", family, name) for name in names.laws(family, law) if _holds(law, family, name))
    if family in names.COMMON_FAMILIES:
        for law, name, amount in names.extreme_laws(family):
            variant = "shrunk" if amount < 1 else "magnified"
            yield replace(_check(f"law-{law}", family, name, variant, amount=amount), hard=True)


def _holds(law: str, family: str, name: str) -> bool:
    try:
        LAWS[law](case(family, name).problem, 2.0)
    except Inapplicable:
        return False
    return True


def _forms(family: str) -> Iterator[Check]:
    for form in FORMS[1:]:
        for name in names.forms(family, form):
            check = _check("form", family, name, form, form=form)
            feature = "sparse" if form in SPARSE_FORMS else form
            yield replace(check, hard=form in UNTIDY_FORMS, features=(feature, *check.features[1:]))


def _state(family: str) -> Iterator[Check]:
    for name in names.few(family):
        yield _check("refit", family, name)
        yield from (_check("warm-start", family, name, start, start=start) for start in STARTS)
    for name in names.warm_starts(family):
        yield _check("warm-start", family, name, "opposite", start="opposite")


def _paths(family: str) -> Iterator[Check]:
    for name in names.thresholds(family):
        yield _check("threshold", family, name)
    for name in names.sweeps(family):
        yield _check("sweep", family, name, multiples=PATHS["fine"])
    for grid, name in names.paths(family):
        check = _check("path", family, name, grid, multiples=PATHS[grid])
        yield replace(check, hard=grid == "to-saturation")


def _entry_points(family: str) -> Iterator[Check]:
    for name in names.one_option_at_a_time(family):
        if "ridge" not in name:
            yield _check("lambda-max", family, name)
            yield _check("grid", family, name)
    yield from (_check("predict", family, name) for name in names.predictions(family))
    for name in names.sparse_entry_points(family):
        for kind in ("lambda-max", "grid", "predict", "path"):
            lambdas = {"multiples": PATHS["coarse"]} if kind == "path" else {}
            check = _check(kind, family, name, "csc", form="csc", **lambdas)
            yield replace(check, features=("sparse", *check.features))
    yield from (_check("descent", family, name) for name in names.descents(family))
