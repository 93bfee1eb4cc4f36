import pytest
from report_samples import results

import oracle
from oracle.reports import Report

ENOUGH = results(20)


@pytest.mark.parametrize(
    ("status", "hard", "passed"),
    [
        ("fail", False, False),
        ("fail", True, False),
        ("error", False, False),
        ("error", True, False),
        ("unconverged", False, False),
        ("unconverged", True, True),
        ("undecided", False, False),
        ("undecided", True, True),
        ("skip", False, True),
    ],
)
def test_what_stops_a_pass(status, hard, passed):
    report = Report("s", ENOUGH + results(1, status, hard=hard))
    assert report.passed is bool(report) is passed
    assert bool(report.reason) is not passed
    assert len(report.findings) == len(report.failures) == int(not passed)


def test_a_run_cut_short_never_passes():
    report = Report("s", ENOUGH, stopped="interrupted")
    assert not report.passed
    assert not report.complete
    assert "interrupted" in report.reason


def test_an_expected_failure_is_still_a_failure():
    (failure,) = results(1, "fail")
    report = Report("s", (*ENOUGH, failure), expected_failures={failure.id: "known since 1.0"})
    assert not report.passed
    assert "expected: known since 1.0" in str(report)


@pytest.mark.parametrize(
    ("made", "selection", "passed"),
    [
        ((), "", False),
        ((), "some", False),
        (results(5, "skip"), "some", False),
        (results(19), "", False),
        (results(1) + results(50, "skip"), "some", True),
        (results(1) + results(50, "skip", cause="declined"), "some", False),
        (ENOUGH + results(3000, "skip", cause="not applicable"), "", True),
        (ENOUGH + results(180, "skip", cause="declined"), "", True),
        (ENOUGH + results(181, "skip", cause="declined"), "", False),
        (ENOUGH + results(3000, "skip", "cox", cause="declined"), "", True),
    ],
)
def test_a_real_number_of_passes(made, selection, passed):
    assert Report("s", made, selection=selection).passed is passed


def test_a_narrow_solver_passes_and_a_choosy_one_does_not():
    def narrow(X, y, lam):
        return oracle.solve(oracle.Problem(X, y, lam, intercept=False)).coef

    def choosy(X, y, lam):
        if X.shape[1] > 1:
            raise oracle.Unsupported("one column only")
        return narrow(X, y, lam)

    assert oracle.certify(narrow, isolate=False).passed
    report = oracle.certify(choosy, isolate=False)
    assert report.counts["pass"]
    assert not report.failures
    assert not report.passed


def test_repr_is_short_and_str_tells_the_story():
    report = Report("mine", results(5000) + results(2, "fail", cause="halved", message="off by half"), version="3")
    assert repr(report) == "<Report of 'mine 3': not passed, 5000 pass, 2 fail>"
    for part in ("halved", "off by half", "NOT PASSED: mine 3", "2 wrong answers", "5,000 pass"):
        assert part in str(report)
