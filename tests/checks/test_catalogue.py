import hashlib
import re
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

import oracle
from oracle.core.design import dense
from oracle.core.families import FAMILIES
from oracle.fixtures.cases import case
from oracle.fixtures.cases.witnessed import EXACT, closed_forms, glmnet_fits
from oracle.properties.catalogue import SUITE_VERSION, catalogue
from oracle.properties.trials import TRIALS
from oracle.solvers.capabilities import options_used
from oracle.solvers.forms import FORMS
from oracle.witnesses import closed_forms as sympy_witness

# A change to any check needs a new version and a new line here. Ids are never reused.
DIGESTS = {1: "2668797d6d89a0ee"}

DEFAULTS = {
    "weights": None,
    "offset": None,
    "penalty_factor": None,
    "standardize": False,
    "lower": None,
    "upper": None,
    "alpha": 1.0,
    "intercept": None,
    "power": None,
    "grouped": None,
    "response_scale": None,
    "strata": None,
    "ties": None,
}


def options(problem):
    used = {"bounds" if name in ("lower", "upper") else name for name in options_used(problem)}
    used -= {"power"} if problem.power == 1.5 else set()
    return used | ({"intercept"} if not problem.intercept and problem.family != "cox" else set())


def test_the_checks_are_those_of_this_suite_version():
    digest = hashlib.sha256()
    for check in catalogue():
        digest.update(repr((check.id, check.kind, check.hard)).encode())
        # Translating from glmnet's conventions takes sums, whose last bits depend on the machine.
        dtype = "<f4" if check.kind == "glmnet" else "<f8"
        for name in ("X", "y", "lam", *DEFAULTS):
            value = getattr(check.problem, name)
            digest.update(
                str(value).encode() if isinstance(value, str | None) else dense(value).astype(dtype).tobytes()
            )
        if check.kind != "glmnet":
            digest.update(repr(sorted(check.arguments.items())).encode())
    assert digest.hexdigest()[:16] == DIGESTS[SUITE_VERSION]


def test_ids_are_unique_and_readable():
    ids = [check.id for check in catalogue()]
    assert len(set(ids)) == len(ids)
    for check in catalogue():
        assert re.fullmatch(rf"{check.kind}/{check.problem.family}/[a-z0-9+-]+", check.id)


def test_every_kind_and_form_is_there():
    assert {check.kind for check in catalogue()} == set(TRIALS)
    assert {check.arguments.get("form", "plain") for check in catalogue()} == set(FORMS)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_pair_of_options_is_covered(family):
    wanted = {"alpha", "weights", "offset", "penalty_factor", "standardize", "bounds", *FAMILIES[family].options}
    wanted |= set() if family == "cox" else {"intercept"}
    problems = [check.problem for check in catalogue() if check.kind == "optimal" and check.problem.family == family]
    covered = {pair for problem in problems for pair in combinations(sorted(options(problem)), 2)}
    assert covered >= set(combinations(sorted(wanted), 2))


@pytest.mark.parametrize("family", FAMILIES)
def test_each_option_matters_in_its_case(family):
    """A solver that ignores the option is wrong by a hundred times the tolerance."""
    for check in catalogue():
        if check.id.startswith(f"optimal/{family}/basic+lasso+") and not check.hard and check.id.count("+") <= 3:
            problem = check.problem
            for name in options(problem):
                if "lambda" in check.id or "response" in check.id.replace("response-scale", ""):
                    continue  # These cases are about something else, and may have a null answer.
                changes = {key: DEFAULTS[key] for key in (("lower", "upper") if name == "bounds" else (name,))}
                answer = oracle.solve(problem.replace(**changes))
                assert oracle.check(problem, answer.coef, answer.intercept, 1e-6).status == "fail", (check.id, name)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("penalty", ["lasso", "ridge"])
@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_a_solver_with_no_options_gets_many_plain_fits(family, penalty, intercept):
    problems = [check.problem for check in catalogue() if check.problem.family == family]
    problems = [problem for problem in problems if problem.alpha == (penalty == "lasso")]
    plain = [
        problem for problem in problems if problem.intercept == intercept and options(problem) <= {"alpha", "intercept"}
    ]
    assert len({id(problem) for problem in plain}) >= 14
    assert any(problem.p > problem.n for problem in plain)


def test_the_stored_closed_forms_are_what_sympy_derives():
    for known in closed_forms():
        exact = sympy_witness.solve(known.problem)
        derived = [Fraction(str(value)) for value in (exact.intercept, *exact.coef)]
        assert derived == [Fraction(value) for value in EXACT[known.name].split()]


def test_the_judge_agrees_with_every_witness():
    for known in (*closed_forms(), *glmnet_fits()):
        oracle.assert_optimal(known.problem, known.coef, known.intercept)


def test_a_name_means_a_design_and_options():
    named = case("poisson", "wide+ridge+extreme-weights")
    assert (named.problem.p, named.problem.alpha, named.hard) == (30, 0.0, True)
    assert np.ptp(np.log10(named.problem.weights)) == 8
    for name, culprit in (("basic+lassoo", "lassoo"), ("tiny-x+lasso", "tiny-x")):
        with pytest.raises(oracle.InputError, match=culprit):
            case("gaussian", name)
