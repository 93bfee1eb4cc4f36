"""The fixed list of checks behind `certify`, pytest and the command line."""

from functools import cache

from oracle.fixtures.cases import case
from oracle.properties.records import Check

SUITE_VERSION = 1


@cache
def catalogue() -> tuple[Check, ...]:
    cases = [
        case(family, f"basic+{penalty}{intercept}{option}")
        for family in ("gaussian", "binomial", "poisson")
        for penalty in ("lasso", "mixed", "ridge")
        for intercept in ("", "+no-intercept")
        for option in ("", "+weights", "+offset", "+factors", "+standardize", "+bounds")
    ]
    return tuple(Check(f"optimal/{c.problem.family}/{c.name}", "optimal", c.problem, c.hard, c.features) for c in cases)
