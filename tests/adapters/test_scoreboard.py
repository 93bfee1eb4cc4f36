"""The scoreboard's summary, and the snippets that confirm its faults without any of our code."""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from oracle.properties.records import Result
from oracle.reports import Report

ROOT = Path(__file__).parents[2]
SNIPPETS = sorted((ROOT / "docs" / "examples" / "faults").glob("*.*"))
# One process runs a whole library's snippets, as importing it takes longer than they do.
RUN_ALL = "import runpy, sys\nfor snippet in sys.argv[1:]: runpy.run_path(snippet)"


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module


def environment_of(snippet):
    """The variable that names its interpreter, if it needs another."""
    return next((name for name in ("adelie", "glmstar", "old") if name in snippet.stem.split("_")), "")


@pytest.mark.slow
@pytest.mark.parametrize("environment", ["", "adelie", "glmstar", "old"])
def test_python_snippets_show_their_faults(environment):
    python = os.environ[f"ENET_ORACLE_PYTHON_{environment.upper()}"] if environment else sys.executable
    snippets = [snippet for snippet in SNIPPETS if snippet.suffix == ".py" and environment_of(snippet) == environment]
    assert snippets
    ran = subprocess.run([python, "-W", "ignore", "-c", RUN_ALL, *snippets], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr


@pytest.mark.slow
def test_r_snippets_show_their_faults():
    snippets = [snippet for snippet in SNIPPETS if snippet.suffix == ".R"]
    code = "for (snippet in commandArgs(TRUE)) source(snippet, local = new.env())"
    ran = subprocess.run(["Rscript", "-e", code, *snippets], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert len(ran.stdout.splitlines()) >= len(snippets)


def test_every_snippet_is_on_the_scoreboard_and_stands_alone(benchmark):
    assert sorted(fault.snippet for fault in benchmark("scoreboard_faults").FAULTS) == [path.name for path in SNIPPETS]
    assert not [snippet.name for snippet in SNIPPETS if "oracle" in snippet.read_text()]


def test_the_summary_keeps_defects_limitations_and_the_unexplained_apart(benchmark):
    def result(case, status):
        return Result(f"optimal/gaussian/{case}", status, "optimal", "gaussian", cause="wrong", excess=(0.0, 2e-9))

    results = [result("duplicate-columns", "fail"), result("basic+non-negative", "fail"), result("new", "fail")]
    runs = {"sklearn-lars": Report("sklearn-lars", (*results, result("basic", "pass")), suite_version="1")}
    _, defects, limitations, unexplained, defaults = benchmark("scoreboard_summary").summary(runs, runs).split("\n## ")
    assert "lars_ties" in defects
    assert "lars_positive" in limitations
    assert "lars_positive" not in defects
    assert "| 1 | `optimal/gaussian/new` |" in unexplained
    assert "| 4 | 25% | 2e-09 |" in defaults
