import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import active_children, get_context

import numpy as np
import pytest
from runner_solvers import FEW, doubles_lambda, has_ended, outcomes, right

import oracle
from oracle.properties.running import session


def quickly(solver, **options):
    return oracle.certify(solver, **{"isolate": False, "select": FEW} | options)


def test_a_right_solver_passes_and_what_it_lacks_is_skipped():
    report = quickly(right)
    assert report.passed
    assert {result.message for result in report.results if result.status == "skip"} == {"fit always fits an intercept"}
    assert report.solver == "right"
    assert report.target[0].endswith("runner_solvers.py:right")


def test_a_solver_that_returns_only_coef_is_given_no_intercept():
    report = quickly(lambda X, y, lam: oracle.solve(oracle.Problem(X, y, lam, intercept=False)).coef)
    assert report.passed
    assert "fit never fits an intercept" in {result.message for result in report.results}


def test_declining_everything_certifies_nothing():
    def fit(X, y, lam):
        raise oracle.Unsupported("no")

    report = quickly(fit)
    assert {result.status for result in report.results} == {"skip"}
    assert not report.passed


def test_one_fault_is_one_finding_with_a_small_round_input_that_still_fails():
    report = quickly(doubles_lambda, select="optimal/gaussian/basic+mixed")
    (finding,) = report.findings
    problem = finding.smallest.check.problem
    assert problem.n <= 4
    assert problem.p <= 2
    assert np.array_equal(problem.X, problem.X.round(2))
    assert oracle.check(problem, *doubles_lambda(problem.X, problem.y, problem.lam, problem.alpha)).status == "fail"
    assert set(finding.ids) == {result.id for result in report.failures}


def test_a_family_that_fails_wholesale_gets_a_hint():
    def fit(X, y, lam, alpha, family, intercept):
        if family != "gaussian":
            raise ValueError(family)
        return oracle.solve(oracle.Problem(X, y, lam, alpha, intercept=intercept))

    (finding,) = quickly(fit, select=[*FEW, "optimal/poisson"], shrink=False).findings
    assert "families=('gaussian',)" in finding.smallest.message


def test_expected_failures_are_labelled_and_warn_when_stale():
    with pytest.warns(UserWarning, match="'nothing/\\*' matches no check"):
        report = quickly(doubles_lambda, expected_failures={"nothing/*": "gone"}, shrink=False)
    assert not report.expected_failures
    with pytest.warns(UserWarning, match="expected to fail, but passed"):
        report = quickly(right, expected_failures={"optimal/gaussian/*": "known"})
    assert report.expected_failures[report.results[0].id] == "known"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"select": "no-such-check"}, "no check has"),
        ({"timeout": 0}, "timeout"),
        ({"timeout": float("nan")}, "timeout"),
        ({"executor": 4}, "executor"),
        ({"expected_failures": ["optimal/*"]}, "reason"),
        ({"expected_failures": {"optimal/*": ""}}, "reason"),
    ],
)
def test_bad_arguments_are_named(options, words):
    with pytest.raises(oracle.InputError, match=words):
        quickly(right, **options)


def test_an_interruption_keeps_the_results_so_far():
    calls = iter(range(4))

    def fit(X, y, lam, alpha):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return right(X, y, lam, alpha)

    report = quickly(fit)
    assert report.counts["pass"] == 3
    assert (report.stopped, report.passed) == ("interrupted", False)


def test_a_crash_is_one_finding_and_the_run_goes_on():
    def fit(X, y, lam, alpha):
        if alpha < 1:
            os.abort()
        return right(X, y, lam, alpha)

    report = oracle.certify(fit, select=["optimal/gaussian/tiny-1+", "optimal/gaussian/tiny-2+"], shrink=False)
    assert report.complete
    assert report.counts["pass"] >= 1
    assert [finding.cause for finding in report.findings] == ["crash"]
    assert not active_children()


def test_a_solver_that_hangs_everywhere_ends_the_run():
    report = oracle.certify(lambda X, y, lam: time.sleep(600), timeout=0.05)
    assert report.counts["error"] == 1
    assert "every input" in report.stopped
    assert not report.passed


def test_a_solver_that_hangs_too_often_ends_the_run(monkeypatch):
    monkeypatch.setattr(session, "FEWEST_DEATHS", 2)
    monkeypatch.setattr(session, "LOST_SECONDS", 0)
    calls = []

    def fit(X, y, lam):  # Each new worker answers once.
        calls.append(lam)
        return right(X, y, lam, 1.0) if len(calls) == 1 else os._exit(1)

    report = oracle.certify(fit, shrink=False)
    assert report.stopped == "the solver hung or crashed 2 times"


def test_threads_give_the_results_of_a_serial_run():
    with ThreadPoolExecutor(2) as executor:
        report = oracle.certify(doubles_lambda, select=FEW, executor=executor, shrink=False)
        assert not active_children()
    assert outcomes(report) == outcomes(quickly(doubles_lambda, shrink=False))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["fork", "spawn", "dask"])
def test_processes_give_the_results_of_a_serial_run(kind):
    def fit(X, y, lam, alpha):
        return right(X, y, lam * (1 + (alpha < 1)), alpha)

    def run(executor):
        certified = oracle.certify(fit, select="optimal/gaussian/tiny", executor=executor, shrink=False)
        return outcomes(certified), outcomes(oracle.explore(fit, examples=40, executor=executor, shrink=False))

    if kind == "dask":
        from dask.distributed import Client

        with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
            assert run(client.get_executor()) == run(None)
    else:
        with ProcessPoolExecutor(2, get_context(kind)) as executor:
            assert run(executor) == run(None)


def test_explore_finds_and_shrinks_a_fault_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def fit(X, y, lam, alpha):
        if X.shape[1] > 1:
            raise ZeroDivisionError
        return right(X, y, lam, alpha)

    report = oracle.explore(fit, examples=30, isolate=False)
    assert len({result.id for result in report.results}) == 30
    (finding,) = report.findings
    assert finding.smallest.check.problem.X.shape == (2, 2)
    assert not list(tmp_path.iterdir())
    assert not active_children()


@pytest.mark.slow
def test_explore_stops_when_its_time_is_up():
    report = oracle.explore(right, 1)
    assert report.passed


SCRIPT = """
import oracle

def fit(X, y, lam):
    return oracle.solve(oracle.Problem(X, y, lam))

print(oracle.certify(fit, select="optimal/gaussian/tiny-1+").passed)
"""


@pytest.mark.slow
@pytest.mark.parametrize("words", [["script.py"], ["-c", SCRIPT], ["-c", "import script"], ["-m", "script"]])
def test_a_script_needs_no_main_guard(words, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, *words], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("True\n", "")


@pytest.mark.slow
def test_ctrl_c_writes_the_report_and_leaves_no_process(tmp_path):
    (tmp_path / "slow.py").write_text("""
import os, pathlib, time, oracle
calls = []

def fit(X, y, lam):
    calls.append(lam)
    if len(calls) > 4:
        pathlib.Path("draft").write_text(str(os.getpid()))
        os.rename("draft", "pid")
        time.sleep(600)
    return oracle.solve(oracle.Problem(X, y, lam))
""")
    command = [sys.executable, "-m", "oracle", "certify", "slow.py:fit"]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, preexec_fn=hear_ctrl_c) as process:
        while process.poll() is None and not (tmp_path / "pid").exists():
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 1
    report = oracle.reports.load(tmp_path / "enet-oracle-report")
    assert (report.stopped, report.counts["pass"]) == ("interrupted", 3)
    assert has_ended(int((tmp_path / "pid").read_text()))


def hear_ctrl_c():
    """A job that a shell runs in the background inherits SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
