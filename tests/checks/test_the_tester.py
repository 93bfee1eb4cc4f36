"""Faulty solvers are caught and blamed rightly, and correct ones raise no alarm."""

from itertools import islice

import pytest
from faulty import honest
from faulty.faults import FAULTS
from faulty.matrix import catches, causes, checks_for

import oracle
from oracle.properties.catalogue import catalogue
from oracle.properties.laws import LAWS

STRIDE = 47  # The quick tests take every so many checks.
CORRECT = {
    "solve": lambda: honest.EVERYTHING,
    "reference": lambda: oracle.adapters.load("reference"),
    "sklearn": lambda: oracle.adapters.load("sklearn"),
    "textbook-descent": lambda: honest.textbook_descent,
    "proximal-gradient": lambda: oracle.Solver(honest.proximal_gradient, families=("gaussian", "binomial")),
    "plain-cvxpy": lambda: oracle.Solver(honest.plain_cvxpy, families=("gaussian", "binomial", "poisson")),
}
QUICK_FAULTS = ("lambda-off-by-a-thousandth", "offset-lost-with-weights", "grid-without-weights")

# For each law, a fault that leaves the first fit right, so that only the changed problem shows it.
BREAKERS = {
    "scale-y": "small-coefficients-set-to-zero",
    "scale-x": "small-columns-dropped",
    "scale-column": "factors-capped",
    "scale-weights": "small-weights-floored",
    "scale-factors": "factors-capped",
    "shift-x": "dense-route-leaves-the-intercept-centred",
    "shift-y": "intercept-never-negative",
    "shift-offset": "offset-clipped",
    "offset-in-y": "shortcut-stops-after-one-sweep",
    "flip-columns": "first-coefficient-never-negative",
    "flip-y": "intercept-never-negative",
    "permute-rows": "first-label-is-the-positive-class",
    "permute-columns": "last-column-skipped",
    "repeat-rows": "summed-loss-for-tall-data",
    "integer-weights": "duplicate-rows-dropped",
    "zero-weight": "zero-weights-floored",
    "zero-column": "divides-by-a-zero-column",
    "duplicate-columns": "duplicate-columns-dropped",
    "standardize-by-hand": "shortcut-stops-after-one-sweep",
    "alpha-at-zero-lambda": "ridge-floored",
}


def alarms(solver, checks):
    allowed = {True: ("pass", "skip", "unconverged"), False: ("pass", "skip")}
    results = list(honest.examine(solver, checks))
    assert any(result.status == "pass" for result in results)
    return [(result.id, result.message) for result in results if result.status not in allowed[result.hard]]


@pytest.mark.parametrize("name", CORRECT)
def test_no_false_alarm_on_a_share_of_the_catalogue(name):
    assert alarms(CORRECT[name](), catalogue()[::STRIDE]) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", CORRECT)
def test_no_false_alarm(name):
    assert alarms(CORRECT[name](), catalogue()) == []


@pytest.mark.parametrize("name", [n if n in QUICK_FAULTS else pytest.param(n, marks=pytest.mark.slow) for n in FAULTS])
def test_a_fault_is_caught_and_named(name):
    fault = FAULTS[name]
    failures = list(islice(catches(fault, checks_for(fault)), 3 if fault.cause else 1))
    assert failures
    if fault.cause:
        assert causes(fault, failures)[0][0] == fault.cause


def test_there_are_many_faults():
    assert len(FAULTS) >= 40


@pytest.mark.parametrize("law", LAWS)
def test_every_law_catches_a_fault(law):
    fault = FAULTS[BREAKERS[law]]
    checks = [check for check in checks_for(fault) if check.kind == f"law-{law}"]
    assert any(failure.message.startswith("law: ") for failure in catches(fault, checks))


@pytest.mark.parametrize("returns", [lambda coef, intercept: coef, lambda *pair: pair], ids=["coef", "pair"])
@pytest.mark.parametrize("name", ["lambda-off-by-a-thousandth", "coordinates-frozen-at-zero", "small-columns-dropped"])
def test_a_three_argument_lasso_gets_a_searching_test(name, returns):
    intercept = returns(0, 1) != 0

    def fit(X, y, lam):
        return returns(*FAULTS[name].solver.fit(X, y, lam, intercept=intercept))

    assert any(result.status == "fail" for result in honest.examine(fit, catalogue(), intercept=intercept))
