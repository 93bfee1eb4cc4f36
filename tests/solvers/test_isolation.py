import ctypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from runner_solvers import has_ended

import oracle
from oracle.solvers import isolation
from oracle.solvers.contract import CRASHED, TIMED_OUT, Request, SolverError
from oracle.solvers.parcel import Parcel

PROBLEM = oracle.Problem([[1.0], [2.0]], [1.0, 3.0], 0.0)
CALM, TROUBLE = Request(PROBLEM), Request(PROBLEM.replace(lam=1))
SETTING = 1


def isolated(trouble, timeout=None):
    """It answers with its process id, after making trouble if lam is 1."""

    def fit(X, y, lam):
        if lam:
            trouble()
        return [os.getpid()]

    return closing(isolation.Isolated(Parcel(oracle.Solver(fit)), timeout))


def pid(ask):
    return int(ask(CALM).value.coef[0])


def hang_in_c():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    ctypes.PyDLL(None).sleep(600)  # Holding the interpreter's lock.


def crash_and_leave_a_child():
    if child := os.fork():  # The child keeps the worker's pipes open.
        print(child)
        ctypes.string_at(0)
    signal.pause()


def test_one_worker_serves_every_call_and_its_chatter_is_kept(capfd):
    def chatter():
        print("from Python")
        os.write(1, b"from C \xff\n")
        raise oracle.Unsupported("no")

    with isolated(lambda: print("x" * 10**6, "the end")) as ask:
        worker = pid(ask)
        output = ask(TROUBLE).output
        assert output.endswith("the end")
        assert len(output) <= 4000
        assert ask(CALM).output == ""
        assert pid(ask) == worker != os.getpid()
    assert has_ended(worker)
    with isolated(chatter) as ask, pytest.raises(oracle.Unsupported, match="no"):
        ask(TROUBLE)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("trouble", "timeout", "cause", "words"),
    [(lambda: os._exit(0), None, CRASHED, "exited with code 0"), (hang_in_c, 1, TIMED_OUT, "within 1 s")],
)
def test_a_death_costs_one_call(trouble, timeout, cause, words):
    with isolated(trouble, timeout) as ask:
        first = pid(ask)
        with pytest.raises(SolverError, match=words) as caught:
            ask(TROUBLE)
        assert caught.value.cause == cause
        assert has_ended(first)
        assert pid(ask) != first


def test_a_segfault_is_traced_and_its_orphans_are_killed():
    with isolated(crash_and_leave_a_child) as ask, pytest.raises(SolverError, match="signal 11") as caught:
        ask(TROUBLE)
    assert "crash_and_leave_a_child" in caught.value.output
    assert has_ended(int(caught.value.output.split()[0]))


def test_a_child_in_a_session_of_its_own_is_killed():
    with isolated(lambda: print(subprocess.Popen(["sleep", "600"], start_new_session=True).pid)) as ask:
        child = int(ask(TROUBLE).output.split()[0])
    assert has_ended(child)


def test_the_default_limit_shortens_after_a_time_out(monkeypatch):
    monkeypatch.setattr(isolation, "PATIENT_LIMIT", 0.5)
    monkeypatch.setattr(isolation, "SHORT_LIMIT", 0.1)
    with isolated(hang_in_c) as ask:
        assert ask.limit == 0.5
        with pytest.raises(SolverError) as caught:
            ask(TROUBLE)
        assert ask.limit == 0.1
    assert "hang_in_c" in caught.value.output


def test_a_test_module_travels_with_its_globals_as_they_are_now(monkeypatch):
    monkeypatch.setitem(globals(), "SETTING", 2)
    with isolated(show_setting) as ask:
        assert ask(TROUBLE).output == "2"


def show_setting():
    print(SETTING)


def test_what_cannot_travel_is_refused_with_the_way_out():
    lock = threading.Lock()
    with isolated(lock.locked) as ask, pytest.raises(oracle.InputError, match="isolate=False"):
        ask(CALM)


def test_what_cannot_be_loaded_is_refused():
    class Fragile:
        def __reduce__(self):
            return __import__, ("no_such_module",)

    with isolated(Fragile()) as ask, pytest.raises(oracle.InputError, match="no_such_module"):
        ask(CALM)


def test_the_worker_dies_with_a_parent_that_is_killed(tmp_path):
    script = f"""
import ctypes, os, oracle
from oracle.solvers.contract import Request
from oracle.solvers.isolation import Isolated
from oracle.solvers.parcel import Parcel

parent = os.getpid()

def fit(X, y, lam):
    with open({str(tmp_path / "pid")!r}, "w") as file:
        file.write(str(os.getpid()))
    os.kill(parent, 9)
    ctypes.PyDLL(None).sleep(600)

Isolated(Parcel(oracle.Solver(fit)), None)(Request(oracle.Problem([[1.0]], [1.0], 1.0)))
"""
    assert subprocess.run([sys.executable, "-"], input=script, text=True, timeout=120).returncode == -9
    assert has_ended(int((tmp_path / "pid").read_text()))
