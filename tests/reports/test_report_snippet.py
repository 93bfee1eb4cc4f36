from dataclasses import replace

import numpy as np
import pytest
from report_samples import HOSTILE, failing_run, heavy_handed
from scipy import sparse

import oracle
from oracle.core.families import FAMILIES
from oracle.fixtures.cases import case
from oracle.properties.records import Check, Result
from oracle.reports import snippet
from oracle.solvers.forms import FORMS


def run(text):
    names = {}
    exec(compile(text.encode(), "snippet", "exec"), names)
    return names


def failure_on(problem, **fields):
    return Result("id", "fail", "optimal", problem.family, check=Check("id", "optimal", problem), **fields)


def variants():
    for family in FAMILIES:
        yield case(family, "basic+lasso").problem
        yield case(family, "basic+mixed+zero-weights+offset+factors+bounds+standardize").problem
    for family in ("multinomial", "mgaussian"):
        problem = case(family, "basic+mixed+factors+standardize").problem
        yield problem.replace(grouped=not problem.grouped)
    yield problem.replace(response_scale=np.arange(problem.coef_shape[1]) + 2)
    problem, rng = case("multinomial", "basic+mixed").problem, np.random.default_rng(0)
    yield problem.replace(y=rng.dirichlet([1, 1, 1], problem.n), X=sparse.csc_array(problem.X))
    yield problem.replace(y=np.array(["x", "b", "c", "d"])[problem.y])
    problem = case("cox", "basic+mixed+zero-weights").problem
    stop = rng.integers(1, 6, problem.n)
    spells = np.column_stack([stop - rng.integers(1, 4, problem.n), stop, problem.y[:, -1]])
    for ties in ("breslow", "efron"):
        yield problem.replace(y=spells, ties=ties, strata=rng.integers(2, size=problem.n))


@pytest.mark.parametrize("problem", list(variants()), ids=lambda problem: problem.family)
def test_the_snippet_states_the_objective_and_the_right_answer(problem):
    best = oracle.solve(problem)
    given = {"coef": (best.coef + 0.1).tolist(), "intercept": np.asarray(best.intercept).tolist()}
    text = snippet(failure_on(problem, evidence={"given": given}))
    names = run(text)
    assert "oracle" not in text
    assert names["returned"][0].tolist() == given["coef"]
    assert oracle.check(problem, *names["expected"])
    for side in ("returned", "expected"):
        assert names["objective"](*names[side]) == pytest.approx(problem.objective(*names[side]), rel=1e-12)


def test_a_real_failure_can_be_reproduced_from_its_snippet(capsys):
    wrong = next(finding.smallest for finding in failing_run().findings if finding.smallest.status == "fail")
    names = run(snippet(wrong, "heavy 2.0"))
    coef, _ = heavy_handed(*map(names.get, ("X", "y", "lam", "alpha", "family", "weights")))
    np.testing.assert_allclose(coef, names["returned"][0])
    returned, expected = (float(line.split()[1]) for line in capsys.readouterr().out.splitlines())
    assert returned > expected


def test_a_failure_on_a_path_shows_the_lambda_at_which_it_failed():
    result = next(r for r in failing_run().results if r.kind == "sweep" and r.status == "fail")
    names = run(snippet(result))
    assert names["lam"] != result.check.problem.lam
    assert oracle.check(result.check.problem.replace(lam=names["lam"]), *names["expected"])


def test_a_solvers_words_stay_comments_and_its_nans_stay_numbers():
    result = failure_on(case("gaussian", "basic").problem, evidence={"given": {"value": [np.nan, -np.inf]}})
    names = run(snippet(replace(result, message=f"{HOSTILE}\rhit = 1\nhit = 2\\"), "coding: utf-16\nhit = 3"))
    assert "hit" not in names
    np.testing.assert_equal(names["returned"], [np.nan, -np.inf])


@pytest.mark.parametrize("form", FORMS)
def test_the_snippet_says_how_the_input_was_laid_out(form):
    result = failure_on(case("gaussian", "tiny-0").problem)
    text = snippet(replace(result, check=replace(result.check, arguments={"form": form})))
    assert ("# The check passes" in text) is (form != "plain")


def test_a_huge_input_is_not_printed():
    assert "too large to print" in snippet(failure_on(oracle.Problem(sparse.eye_array(1000), np.ones(1000), 1)))
