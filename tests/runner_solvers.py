"""Solvers for the tests of the runner: one that is right, and others that each misbehave in one way."""

import time

import psutil

import oracle

FEW = ["optimal/gaussian/tiny-1"]  # About a dozen small fits, with an intercept and without.


def right(X, y, lam, alpha):
    solution = oracle.solve(oracle.Problem(X, y, lam, alpha))
    return solution.coef, solution.intercept


def doubles_lambda(X, y, lam, alpha):
    return right(X, y, 2 * lam, alpha)


def outcomes(report):
    return [(result.id, result.status, result.cause, result.excess) for result in report.results]


def has_ended(pid, seconds=10):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False
