"""The JSON-lines protocol, against small programs that keep it and that break it."""

import gc
import json
import pickle
import shlex
import signal
import subprocess
import sys
from importlib import resources
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from runner_solvers import has_ended

import oracle
from oracle.properties.catalogue import catalogue
from oracle.solvers import protocol, remote, remote_process
from oracle.solvers.calling import call
from oracle.solvers.contract import CRASHED, Answer, Reply, Request, SolverError
from oracle.solvers.forms import FORMS
from oracle.solvers.remote import command_solver
from oracle.solvers.signatures import OPTIONS

SCHEMA = json.loads((resources.files("oracle.solvers") / "protocol.schema.json").read_text())
PROBLEM = oracle.Problem([[1, 2], [2, 0], [3, 5]], [1, 2, 4], 0.1)
PROGRAM = """
import json, os, subprocess, sys, time
def say(**reply):
    print(json.dumps(dict(id=request["id"], **reply)), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    if request["call"] == "describe":
        say(**{description})
    else:
        {on_fit}
"""


def program(on_fit="say(coef=[1, 2])", **description):
    description = {"protocol": 1, "calls": {"fit": ["lower", "upper"]}} | description
    return [sys.executable, "-S", "-c", PROGRAM.format(on_fit=on_fit, description=description)]


def ask(on_fit, problem=PROBLEM):
    return call(command_solver(program(on_fit)), Request(problem))


def validate(line, kind):
    jsonschema.validate(json.loads(line), {"$ref": f"#/$defs/{kind}", "$defs": SCHEMA["$defs"]})


def test_doubles_round_trip():
    values = np.array([0.1 + 0.2, 5e-324, -0.0, np.nextafter(1, 2), 1e100, np.inf])
    problem = oracle.Problem(np.eye(6), np.ones(6), 1, lower=-np.inf, upper=values)
    answer = ask("say(coef=request['upper'], intercept=request['lower'][0])", problem).value
    assert answer.coef.tobytes() == values.tobytes()
    assert answer.intercept == -np.inf


def test_nan_is_read_as_each_language_writes_it():
    answer = ask("say(coef=['NaN', None], intercept=float('nan'), converged=False, message='lost')").value
    assert np.isnan([*answer.coef, answer.intercept]).all()
    assert (answer.converged, answer.message) == (False, "lost")


def test_requests_of_every_family_and_form_fit_the_schema_and_read_back():
    problems = {check.problem.family: check.problem for check in catalogue() if check.problem.X.size <= 200}
    requests = [Request(problem, extra={"start": np.ones(problem.coef_shape)}) for problem in problems.values()]
    requests += [Request(PROBLEM, "path", form, {"lambdas": [2.0, 1.0]}) for form in FORMS]
    for request in requests:
        line = protocol.to_line({"protocol": 1, "id": 1} | protocol.write_request(request, OPTIONS))
        validate(line, "request")
        again = protocol.write_request(protocol.read_request(protocol.from_line(line)), OPTIONS)
        assert protocol.to_line({"protocol": 1, "id": 1} | again) == line


@pytest.mark.parametrize("value", [Answer([1.0, np.nan], 2.0, False), [Answer([1.0, 2.0])], 0.5, np.ones((3, 2))])
def test_replies_fit_the_schema(value):
    validate(protocol.to_line({"id": 1} | protocol.write_reply(Reply(value))), "reply")


def test_the_schema_refuses_a_reply_with_no_result():
    with pytest.raises(jsonschema.ValidationError):
        validate('{"id": 1, "coefs": [1]}', "reply")


@pytest.mark.parametrize(
    ("on_fit", "message"),
    [
        ("print('iteration 1', flush=True)", "'iteration 1' is not a JSON object.*standard error"),
        ("os.write(1, b'\\xff\\n')", "not a JSON object"),
        ("print('[' * 100000, flush=True)", "not a JSON object"),
        ("print('{}', flush=True)", "repeat the request's id"),
        ("say(coefs=[1, 2])", "no 'coef', only 'id', 'coefs'"),
        ("say(coef=[1, 2, 3])", "coef has shape"),
        ("say(coef=[[1], 2])", "coef"),
        ("say(coef=[1, True])", "coef holds true"),
        ("say(coef=[1, '2'])", 'coef holds "2"'),
        ("say(coef=[1, 2], converged='yes')", "converged is .* true or false"),
        ("say(error='singular at step 12')", "singular at step 12"),
        ("os._exit(3)", "exited with status 3"),
        ("os.kill(os.getpid(), 9)", "killed by signal 9"),
    ],
)
def test_a_bad_reply_is_a_clear_error(on_fit, message):
    with pytest.raises(SolverError, match=message):
        ask(on_fit)


def test_an_endless_reply_is_cut_off(monkeypatch):
    monkeypatch.setattr(remote_process, "LONGEST_REPLY", 2**20)
    with pytest.raises(SolverError, match="longer than the limit of 1 MiB"):
        ask("while True: os.write(1, b'1' * 65536)")


def test_a_second_reply_is_not_taken_for_the_next_answer():
    solver = command_solver(program("say(coef=[1, 2]); say(coef=[3, 4])"))
    call(solver, Request(PROBLEM))
    with pytest.raises(SolverError, match="only reply"):
        call(solver, Request(PROBLEM))


def test_declining():
    with pytest.raises(oracle.Unsupported, match="too wide"):
        ask("say(unsupported='too wide')")


def test_chatter_is_kept_and_no_pipe_stalls():
    large = oracle.Problem(np.random.default_rng(0).random((20_000, 2)), np.arange(20_000), 1)
    words = program("sys.stderr.write('.' * 10**6 + 'last words'); sys.stderr.flush(); say(coef=[1, 2])")
    words[-1] = "import os; os.write(2, b'-' * 10**6)" + words[-1]
    output = call(command_solver(words), Request(large)).output
    assert output.endswith("last words")
    assert len(output) <= remote_process.LONGEST_CHATTER


def test_a_crash_keeps_its_chatter_and_the_next_call_starts_afresh():
    solver = command_solver(program("sys.exit('boom') if request['lam'] else say(coef=[1, 2])"))
    with pytest.raises(SolverError) as caught:
        call(solver, Request(PROBLEM))
    assert (caught.value.cause, caught.value.output) == (CRASHED, "boom")
    assert solver.fit(PROBLEM.X, PROBLEM.y, 0).coef.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "empty"),
        ("node 'fit.js", "cannot be split"),
        ("no-such-program-anywhere", "cannot be run"),
        ([sys.executable, "-S", "-c", "raise SystemExit('no licence')"], "status 1.*\nno licence"),
        (program(protocol=2), '"protocol": 1'),
        (program(calls={"path": []}), "must have fit"),
        (program(calls={"fit": ["weight"]}), "'weight', which is not one of"),
        (program(calls={"fit": "alpha"}), "must be a list"),
        (program(families=["normal"]), "'normal'"),
    ],
)
def test_a_command_that_cannot_be_certified_says_why(command, message):
    with pytest.raises(oracle.InputError, match=message):
        command_solver(command)


def test_a_silent_command_is_given_up(monkeypatch):
    monkeypatch.setattr(remote, "START_SECONDS", 0.2)
    with pytest.raises(oracle.InputError, match="flushed"):
        command_solver([sys.executable, "-S", "-c", "import time; time.sleep(60)"])


def test_no_shell_reads_the_command():
    solver = command_solver(shlex.join(program("say(unsupported=' '.join(sys.argv[1:]))")) + " $HOME ; *")
    with pytest.raises(oracle.Unsupported, match=r"^\$HOME ; \*$"):
        call(solver, Request(PROBLEM))


SPAWNS = "say(coef=[os.getpid(), subprocess.Popen(['sleep', '60']).pid])"


def test_a_copy_has_its_own_child_and_takes_it_with_it():
    solver = command_solver(program(SPAWNS))
    first = call(solver, Request(PROBLEM)).value.coef
    second = call(pickle.loads(pickle.dumps(solver)), Request(PROBLEM)).value.coef
    gc.collect()
    assert first[0] != second[0]
    assert all(has_ended(int(pid)) for pid in second)
    solver.fit.close()
    assert all(has_ended(int(pid)) for pid in first)


def test_a_busy_child_dies_with_a_killed_parent():
    code = f"""
import os
from oracle.solvers.remote import command_solver
solver = command_solver({program(SPAWNS + "; time.sleep(60)")!r})
print(*solver.fit([[1, 2]], [1], 1).coef.astype(int), flush=True)
os.kill(os.getpid(), 9)
"""
    parent = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert parent.returncode == -signal.SIGKILL
    assert [has_ended(int(pid)) for pid in parent.stdout.split()] == [True, True]


@pytest.mark.slow
def test_the_javascript_example_is_certified():
    example = Path(__file__).parents[2] / "docs" / "examples" / "lasso.js"
    report = oracle.certify(command_solver(["node", example]))
    assert report.passed, report
    assert report.counts["pass"] > 200
