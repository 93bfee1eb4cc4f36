"""Our statement of glmnet's conventions, and our solvers and judge, against real R."""

import subprocess
from dataclasses import replace
from importlib.resources import files

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import oracle
from oracle.core.families import FAMILIES
from oracle.fixtures.recorded import parse, recording, recordings

each_recording = pytest.mark.parametrize("recorded", recordings(), ids=lambda recorded: recorded.name)


def record(*arguments):
    command = ["Rscript", str(files("oracle.fixtures") / "recorder.R"), *map(str, arguments)]
    return parse(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def null_fit_is_loose(recorded):
    """R fits a family object's offset or unpenalised columns at a tolerance that no argument tightens."""
    is_object = recorded.args.get("family", "gaussian") not in oracle.glmnet.BUILT_IN
    return is_object and ("offset" in recorded.args or 0 in recorded.args.get("penalty_factor", ()))


def assert_same_lambdas(recorded):
    rtol = 1e-4 if null_fit_is_loose(recorded) else 1e-9
    grid = oracle.glmnet.lambda_sequence(recorded.X, recorded.y, **recorded.args)
    assert len(grid) == recorded.args["nlambda"]
    assert grid[0] == oracle.glmnet.lambda_max(recorded.X, recorded.y, **recorded.args)
    assert_allclose(grid[: len(recorded.lambdas)], recorded.lambdas, rtol=rtol, err_msg=recorded.call)


def assert_same_fit(ours, theirs, call):
    assert_allclose(ours.coef, theirs.coef, rtol=0, atol=1e-7, err_msg=call)
    assert_allclose(ours.intercept, theirs.intercept, rtol=0, atol=1e-7, err_msg=call)


@each_recording
def test_lambdas(recorded):
    assert_same_lambdas(recorded)


@each_recording
def test_solve_and_check(recorded):
    for fit in recorded.fits:
        problem = recorded.problem(fit.lam)
        solution = oracle.solve(problem)
        assert_same_fit(solution, fit, recorded.call)
        assert_array_equal(solution.coef == 0, fit.coef == 0)
        oracle.assert_optimal(problem, fit.coef, fit.intercept, tol=1e-11)


@each_recording
def test_reference(recorded):
    fit = recorded.fits[1]
    problem = recorded.problem(fit.lam)
    solution = oracle.reference.fit(problem)
    if problem.family == "multinomial":  # An unpenalised column is free to shift by the same amount in every class.
        shift = solution.coef.mean(axis=1) * (problem.penalty_factor == 0)
        solution = replace(solution, coef=solution.coef - shift[:, None])
    assert_same_fit(solution, fit, recorded.call)


def test_every_family_is_recorded_with_something_to_fit():
    assert {recorded.problem(1.0).family for recorded in recordings()} == set(FAMILIES)
    assert all(recorded.fits[-1].coef.any() for recorded in recordings())


@pytest.mark.parametrize(
    ("name", "published"),
    [("lasso", 0.1099471), ("mixed", 0.5497355), ("ridge", 109.9471), ("raw", 0.1056963), ("weights", 0.1395357)],
)
def test_published_values_of_lambda_max(name, published):
    recorded = recording(f"appendix/{name}")
    assert float(f"{oracle.glmnet.lambda_max(recorded.X, recorded.y, **recorded.args):.7g}") == published


def test_unknown_recording():
    with pytest.raises(oracle.InputError, match="no recording named 'gaussian/nothing'"):
        recording("gaussian/nothing")


@pytest.mark.slow
def test_recording_afresh_gives_the_committed_results():
    for fresh, committed in zip(record(), recordings(), strict=True):
        assert (fresh.name, fresh.version, fresh.call) == (committed.name, committed.version, committed.call)
        assert_allclose(sparse.csc_array(fresh.X).toarray(), sparse.csc_array(committed.X).toarray(), rtol=1e-12)
        shared = min(len(fresh.lambdas), len(committed.lambdas))  # Rounding decides where a tight path gives up.
        assert_allclose(fresh.lambdas[:shared], committed.lambdas[:shared], rtol=1e-9)
        for new, old in zip(fresh.fits, committed.fits, strict=True):
            assert_same_fit(new, old, committed.call)


@pytest.mark.slow
def test_unseen_calls():
    unseen = record(2026, 130)
    assert len(unseen) > 120
    for recorded in unseen:
        assert_same_lambdas(recorded)
        for fit in recorded.fits:
            assert_same_fit(oracle.solve(recorded.problem(fit.lam)), fit, recorded.call)
