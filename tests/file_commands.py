"""Run the commands for users' files in this process, in a folder with a small data set."""

import contextlib
import io
import json
import shlex
from dataclasses import dataclass

import numpy as np
import pandas as pd

from oracle.cli import main

NAMES = ["age", "dose (mg)", "bmi", "2nd"]


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str

    @property
    def text(self):
        """The output with its line breaks and padding undone."""
        return " ".join(self.out.split())


def run(command):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = main(shlex.split(command))
        except SystemExit as stop:
            code = stop.code
    return Outcome(code, out.getvalue(), err.getvalue())


def _refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


def run_json(command):
    outcome = run(command + " --json")
    assert outcome.code != 2, outcome.err
    return json.loads(outcome.out, parse_constant=_refuse)


def refusal(command):
    outcome = run(command)
    assert (outcome.code, outcome.out) == (2, ""), outcome
    return outcome.err


def sample(n=40, seed=0):
    """Uncentred predictors in different units, and a response that depends on them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4)) * [10, 0.5, 3, 1] + [50, 1, 25, 0]
    y = (X - X.mean(axis=0)) @ [0.08, -1.5, 0.2, 0.0] + 2 + rng.normal(size=n)
    return pd.DataFrame(X, columns=NAMES).assign(y=y)
