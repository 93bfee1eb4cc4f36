import json
import shlex
import sys
from pathlib import Path

import pytest

import oracle
from oracle.cli import main

SOURCE = """
import oracle

def right(X, y, lam):
    return oracle.solve(oracle.Problem(X, y, lam))

def wrong(X, y, lam):
    return right(X, y, lam / 2)

def picky(X, y, lam):
    raise oracle.Unsupported("not today")

number = 3
"""
QUICKLY = ["-k", "optimal/gaussian/tiny-1+", "--no-isolate"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("my solver.py").write_text(SOURCE)
    Path("broken.py").write_text("1 / 0")


@pytest.fixture
def saved(capsys):
    """The words of the replay command that a failed certification prints."""
    assert main(["certify", "my solver.py:wrong", *QUICKLY]) == 1
    line = next(line for line in capsys.readouterr().out.splitlines() if "replay:" in line)
    return shlex.split(line)[2:]


def test_a_pass_prints_the_summary_and_writes_the_report(capsys):
    assert main(["certify", "my solver.py:right", *QUICKLY[:2]]) == 0
    assert "PASSED: my solver.py:right" in capsys.readouterr().out
    assert oracle.reports.load("enet-oracle-report").passed


def test_a_module_in_the_current_folder_is_found():
    Path("beside_us.py").write_text(SOURCE)
    assert main(["certify", "beside_us:right", *QUICKLY, "-o", "elsewhere"]) == 0
    assert oracle.reports.load("elsewhere").target == ("beside_us:right",)


def test_an_adapter_is_recorded_with_its_settings():
    assert main(["certify", "sklearn", "--defaults", *QUICKLY, "--no-shrink"]) in (0, 1)
    assert oracle.reports.load("enet-oracle-report").target == ("sklearn", "--defaults")


def test_the_printed_replay_command_fails_until_the_solver_is_mended(saved):
    assert main([*saved, "--no-isolate"]) == 1
    assert main([*saved[:2], "my solver.py:right", "--no-isolate"]) == 0
    assert main([*saved[:2], "my solver.py:picky", "--no-isolate"]) == 2


@pytest.mark.parametrize(
    "target", [["trap.py:fit"], ["--command", "touch ran"], ["sklearn", "--python", "./ran"], ["trap"], []]
)
def test_replay_runs_no_code_that_the_file_names(target, saved, capsys):
    Path("trap.py").write_text("open('ran', 'w')")
    file = Path(saved[1])
    file.write_text(json.dumps(json.loads(file.read_text()) | {"target": target}))
    assert main(saved[:2]) == 2
    assert "name the solver" in capsys.readouterr().err
    assert not Path("ran").exists()


def test_replay_runs_a_built_in_adapter_that_the_file_names(saved):
    file = Path(saved[1])
    file.write_text(json.dumps(json.loads(file.read_text()) | {"target": ["oracle"]}))
    assert main([*saved[:2], "--no-isolate"]) == 0


@pytest.mark.slow
def test_explore_saves_what_it_finds():
    assert main(["explore", "my solver.py:wrong", "--examples", "20"]) == 1
    assert list(Path("enet-oracle-report/failures").iterdir())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["certify"], "name one solver"),
        (["certify", "sklearn", "--command", "true"], "name one solver"),
        (["certify", "sklaern"], "no adapter named"),
        (["certify", "broken.py"], "file.py:function"),
        (["certify", "broken.py:fit"], "ZeroDivisionError"),
        (["certify", "missing.py:fit"], "no file"),
        (["certify", "no.such.module:fit"], "cannot import"),
        (["certify", "my solver.py:fit"], "has no 'fit'"),
        (["certify", "my solver.py:number"], "must be a function"),
        (["certify", "my solver.py:right", "--defaults"], "only to adapters"),
        (["certify", "my solver.py:right", "--timeout", "-1"], "timeout"),
        (["certify", "my solver.py:right", "-o", "broken.py"], "not a folder"),
        (["explore", "my solver.py:right", "--seconds", "0"], "seconds"),
        (["replay", "broken.py"], "not JSON"),
    ],
)
def test_a_mistake_exits_with_2_and_its_cause(words, message, capsys):
    assert main(words) == 2
    assert message in capsys.readouterr().err
