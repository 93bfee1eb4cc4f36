import subprocess
import sys
from xml.etree import ElementTree

import pytest

import oracle

SOLVERS = """
import oracle

def right(X, y, lam, alpha):
    return oracle.solve(oracle.Problem(X, y, lam, alpha))

def lasso_only(X, y, lam, alpha):
    return right(X, y, lam, 1.0)

def picky(X, y, lam):
    raise oracle.Unsupported("not today")
"""
TEST = """
@oracle.parametrize({})
def test_conformance(check):
    check()
"""
LASSO, MIXED = "optimal/gaussian/tiny-1+lasso", "optimal/gaussian/tiny-1+mixed"
BOTH = ("-k", f"{LASSO}] or {MIXED}]")


@pytest.fixture
def run(tmp_path):
    def run(*words, decorator=None):
        (tmp_path / "mine.py").write_text(SOLVERS)
        if decorator:
            (tmp_path / "tests").mkdir(exist_ok=True)
            (tmp_path / "tests/test_mine.py").write_text(SOLVERS + TEST.format(decorator))
        command = [sys.executable, "-P", "-m", "pytest", "-q", *words]  # -P: the folder is not on the path.
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    return run


def test_an_unrelated_run_loads_no_numerical_code(run, tmp_path):
    (tmp_path / "test_other.py").write_text("import sys\ndef test(): assert 'numpy' not in sys.modules")
    assert run("-p", "no:hypothesispytest").returncode == 0


def test_a_solver_is_certified_with_no_test_file(run, tmp_path):
    done = run("--pyargs", "oracle", "--oracle-solver", "mine:lasso_only", "--oracle-report=out", *BOTH)
    assert done.returncode == 1
    assert "1 failed, 1 passed" in done.stdout
    assert "X = np.array(" in done.stdout
    report = oracle.reports.load(tmp_path / "out")
    assert [(result.id, result.status) for result in report.results] == [(LASSO, "pass"), (MIXED, "fail")]
    assert report.findings[0].smallest.check.problem.p == 1


@pytest.mark.slow
def test_xdist_gives_one_report_and_the_verdict_of_certify(run, tmp_path):
    done = run("--oracle-solver", "mine.py:right", "-n2", "--oracle-report=out", "--junitxml=j.xml")
    report, direct = oracle.reports.load(tmp_path / "out"), oracle.certify(f"{tmp_path}/mine.py:right")
    assert (done.returncode, report.passed, report.selection) == (0, True, "")
    assert [(r.id, r.status) for r in report.results] == [(r.id, r.status) for r in direct.results]
    assert int(ElementTree.parse(tmp_path / "j.xml").find("testsuite").get("tests")) == len(direct.results)


@pytest.mark.slow
@pytest.mark.parametrize("words", [(), ("-n1",)])
def test_declining_everything_fails_the_run(run, words):
    done = run(*BOTH, *words, decorator="picky")
    assert done.returncode == 1
    assert "not today" in done.stdout
    assert "nothing is certified" in done.stdout


@pytest.mark.slow
def test_an_expected_failure_is_no_failure_in_any_import_mode(run):
    expected = {"*mixed*": "no ridge yet", "gone/*": "stale"}
    done = run(*BOTH, "--import-mode=importlib", decorator=f"lasso_only, expected_failures={expected}")
    assert done.returncode == 0
    assert "1 xfailed" in done.stdout
    assert "'gone/*' matches no check" in done.stdout


@pytest.mark.slow
def test_an_expected_failure_that_passes_fails(run):
    done = run(*BOTH, decorator=f"right, expected_failures={ {MIXED: 'mended since'} }")
    assert done.returncode == 1
    assert "XPASS(strict)" in done.stdout


@pytest.mark.slow
def test_a_test_module_that_holds_a_c_library_is_imported_by_the_worker(run, tmp_path):
    source = (
        "import ctypes\nLIBC = ctypes.CDLL(None)\ndef fit(X, y, lam): return LIBC.getpid() and right(X, y, lam, 1)\n"
    )
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/test_c.py").write_text(SOLVERS + source + TEST.format("fit"))
    assert run(*BOTH, "--import-mode=importlib").returncode == 0


@pytest.mark.slow
def test_a_solver_that_cannot_be_found_is_a_usage_error(run):
    done = run("--oracle-solver", "mine:nothing")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "mine has no 'nothing'" in done.stderr
