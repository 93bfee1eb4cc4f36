import warnings
from dataclasses import replace

import numpy as np
import pytest
from faulty.faults import FAULTS
from faulty.honest import EVERYTHING, best, examine, means, on_problems
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

import oracle
from oracle import Answer, Problem, Solver, Unsupported
from oracle.fixtures.cases import case
from oracle.properties.catalogue import catalogue
from oracle.properties.strategies import checks, problems
from oracle.solvers.capabilities import capabilities, options_used

QUICK = settings(
    max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
BY_ID = {check.id: check for check in catalogue()}
ONE_OF_EACH = list({(c.kind, c.arguments.get("form"), c.arguments.get("start")): c for c in catalogue()}.values())
PLAIN = BY_ID["optimal/gaussian/basic+lasso"]


def result(solver, check=PLAIN, diagnose=True):
    return next(examine(solver, [check], diagnose=diagnose))


def answering(function):
    return replace(EVERYTHING, fit=on_problems(function))


@pytest.mark.parametrize(
    ("error", "converged", "status", "cause"),
    [
        (0.0, None, "pass", ""),
        (0.0, False, "pass", "false alarm"),
        (0.1, None, "fail", "wrong answer"),
        (0.1, True, "fail", "wrong answer"),
        (0.1, False, "unconverged", "did not converge"),
        (np.nan, None, "fail", "not-finite"),
    ],
)
def test_the_status_follows_the_answer_and_the_claim(error, converged, status, cause):
    coef, intercept = best(PLAIN.problem)
    outcome = result(lambda X, y, lam: Answer(coef + error, intercept, converged), diagnose=False)
    assert (outcome.status, outcome.cause) == (status, cause)
    assert (outcome.check is None) == (status == "pass")


@pytest.mark.parametrize(("raised", "status"), [(Unsupported("no thanks"), "skip"), (ValueError("no thanks"), "error")])
def test_only_unsupported_is_a_clean_refusal(raised, status):
    def fit(X, y, lam):
        raise raised

    outcome = result(fit)
    assert outcome.status == status
    assert "no thanks" in outcome.message


def test_a_failure_stands_alone():
    outcome = result(FAULTS["summed-loss"].solver)
    assert outcome.cause == "summed-loss"
    assert all(words in outcome.message for words in ("above the optimum", "coef[0]", "likely cause"))
    assert oracle.check(PLAIN.problem, **outcome.evidence["expected"])
    assert not oracle.check(PLAIN.problem, **outcome.evidence["given"])


def test_a_broken_law_is_quoted_with_the_problem_that_broke_it():
    outcome = result(FAULTS["summed-loss-for-tall-data"].solver, BY_ID["law-repeat-rows/gaussian/basic+lasso"])
    assert "giving every row twice changes nothing" in outcome.message
    assert outcome.asked.n == 2 * outcome.check.problem.n
    assert oracle.check(outcome.asked, **outcome.evidence["expected"])


def test_a_form_is_not_blamed_when_the_plain_fit_is_wrong_too():
    check = BY_ID["form/gaussian/fortran+basic+lasso"]
    assert result(FAULTS["missing-half"].solver, check, diagnose=False).cause == "wrong answer"
    assert result(FAULTS["assumes-c-order"].solver, check, diagnose=False).cause == "wrong with fortran input"


def test_wrong_sparse_predictions_are_put_down_to_the_sparse_fit():
    fit = FAULTS["sparse-route-without-weights"].solver.fit

    def predict(X, y, **arguments):
        coef, intercept = fit(X, y, **arguments)
        return X @ coef + intercept

    solver, check = replace(EVERYTHING, fit=fit, predict=predict), BY_ID["predict/gaussian/csc+basic+lasso+weights"]
    assert result(solver, check, diagnose=False).cause == "wrong with sparse input"


def test_a_declined_fit_does_not_excuse_wrong_predictions():
    def fit(X, y, lam):
        raise Unsupported("not this one")

    solver = Solver(fit, predict=lambda X, y, lam: np.zeros(len(y)))
    outcome = result(solver, BY_ID["predict/gaussian/basic+lasso"])
    assert (outcome.status, outcome.cause) == ("fail", "wrong predictions")


def test_a_declined_lambda_does_not_excuse_the_rest_of_a_sweep():
    def fit(X, y, lam):
        if lam < 0.1:
            raise Unsupported("too small")
        return np.ones(X.shape[1]), 0.0

    assert result(fit, BY_ID["sweep/gaussian/basic+lasso"], diagnose=False).status == "fail"


@pytest.mark.parametrize("answers", [1, 3], ids=["short", "wrong"])
def test_a_path_that_warns_has_said_that_it_did_not_converge(answers):
    def path(X, y, lambdas):
        warnings.warn("out of sweeps", ConvergenceWarning, stacklevel=1)
        return [(np.ones(X.shape[1]), 0.0)] * answers

    outcome = result(replace(EVERYTHING, path=path), BY_ID["path/gaussian/coarse+basic+lasso"])
    assert outcome.status == "unconverged"


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_lone_iterate_must_be_finite(value):
    solver = replace(EVERYTHING, iterates=lambda X, y, lam: [(np.full(X.shape[1], value), 0.0)])
    outcome = result(solver, BY_ID["descent/gaussian/basic+lasso"])
    assert (outcome.status, outcome.cause) == ("fail", "not-finite")


def test_a_witness_is_quoted_only_for_its_own_problem():
    check, solver = BY_ID["closed-form/gaussian/orthogonal+lasso"], FAULTS["missing-half"].solver
    assert "the closed form gives" in result(solver, check).message
    assert "closed form" not in result(solver, replace(check, problem=check.problem.replace(lam=0.7))).message


def test_a_problem_with_no_minimiser_never_reaches_the_solver():
    separable = Problem([[-1], [1]], [0, 1], 0.0, family="binomial")
    outcome = result(answering(lambda problem: 1 / 0), replace(PLAIN, problem=separable))
    assert (outcome.status, outcome.cause) == ("skip", "no minimiser")


def test_an_unknown_kind_or_argument_is_an_input_error():
    for check in (replace(PLAIN, kind="later"), replace(PLAIN, arguments={"later": 1})):
        with pytest.raises(oracle.InputError, match="later"):
            result(EVERYTHING, check)


def barely_optimal(problem, *_):
    """No exact zeros, and an excess of about half the tolerance."""
    coef, intercept = best(problem)
    optimum, allowed = problem.objective(coef, intercept), 5e-9 * oracle.judge.null_scale(problem)
    for step in 0.5 ** np.arange(10, 60):
        moved = np.clip((coef + step).T, *problem.box).T
        if problem.objective(moved, intercept + step * problem.intercept) <= optimum + allowed:
            return moved, intercept + step * problem.intercept
    return coef, intercept


def test_answers_within_tolerance_fail_nothing():
    def predict(problem):
        return problem.sample.family.mean(problem.linear_predictor(*barely_optimal(problem)).T).T

    solver = replace(answering(barely_optimal), predict=on_problems(predict))
    chosen = [*ONE_OF_EACH, *(check for check in catalogue() if check.kind == "predict" and check.id.endswith("lasso"))]
    assert {outcome.status for outcome in examine(solver, chosen)} == {"pass"}


def test_predictions_off_by_a_thousandth_are_caught():
    solver = replace(EVERYTHING, predict=on_problems(lambda problem: means(problem) * 0.999))
    for family in ("gaussian", "binomial", "poisson", "gamma", "multinomial", "mgaussian"):
        assert result(solver, BY_ID[f"predict/{family}/basic+lasso"]).cause == "wrong predictions"


@pytest.mark.parametrize(
    "problem",
    [
        Problem([[0.0]], [0.0], 0.0),
        Problem([[1, 1]], [3], 1.0, 0.0, intercept=False, lower=1, upper=1),
        Problem([[1e50, 0], [0, 1e-50], [1, 1]], [1, 2, 4], 1.0, weights=[0, 1, 1e9]),
        Problem(sparse.eye_array(3), [0, 1, 1], 0.1, family="binomial", penalty_factor=[0, 1, 1]),
        Problem([[1], [2], [3]], [[0.5, 0.5], [1, 0], [0, 1]], 0.1, family="multinomial"),
        Problem([[1], [2], [0]], ["b", "a", "b"], 0.1, family="multinomial"),
        Problem([[1], [2]], [[1, 0], [2, 0]], 0.1, family="cox"),
        case("poisson", "tiny-0+lasso+constant-response").problem,
    ],
)
def test_no_kind_raises_a_false_alarm_on_an_odd_problem(problem):
    swapped = [replace(check, problem=problem) for check in ONE_OF_EACH]
    assert [(r.id, r.message) for r in examine(EVERYTHING, swapped) if r.status in ("fail", "error")] == []


@QUICK
@given(problems(), st.sampled_from(ONE_OF_EACH))
def test_any_problem_can_be_put_into_any_check(problem, check):
    outcome = result(EVERYTHING, replace(check, problem=problem))
    assert outcome.status in ("pass", "skip"), outcome.message


@QUICK
@given(checks(capabilities(EVERYTHING)))
def test_drawn_checks_raise_no_false_alarm(check):
    outcome = result(EVERYTHING, check)
    assert outcome.status in ("pass", "skip"), outcome.message


@QUICK
@given(checks(replace(capabilities(Solver(lambda X, y, lam, weights: None)), intercept=False)))
def test_drawn_checks_use_only_what_the_solver_takes(check):
    assert (check.problem.family, check.problem.intercept) == ("gaussian", False)
    assert set(options_used(check.problem)) <= {"weights"}


@pytest.mark.parametrize("arguments", [{"families": "gaussian"}, {"options": ["weight"]}, {"max_rows": 2}])
def test_bad_arguments_to_problems_are_refused(arguments):
    with pytest.raises(oracle.InputError):
        problems(**arguments)
