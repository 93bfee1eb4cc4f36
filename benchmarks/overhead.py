"""The suite's own cost per case, beside one cvxpy solve of that case: python benchmarks/overhead.py [--every N]

Our cost is everything in `run_check` but the solver: copying the inputs, reading the answer, and proving the verdict.
"""

import argparse
import statistics
import time
from collections import defaultdict
from dataclasses import replace
from typing import Any

import oracle
from oracle.properties.catalogue import catalogue
from oracle.properties.records import Check
from oracle.properties.trials import run_check
from oracle.solvers.calling import call
from oracle.solvers.capabilities import capabilities
from oracle.solvers.signatures import OPTIONS
from oracle.witnesses import cvxpy


def our_seconds(check: Check) -> float:
    answer = oracle.solve(check.problem.replace(X=check.problem.X))

    def fit(X: Any, y: Any, lam: float, **options: Any) -> oracle.Solution:
        return answer

    solver = oracle.Solver(fit, options=OPTIONS)
    declared = capabilities(solver)
    fresh = replace(check, problem=check.problem.replace(X=check.problem.X))  # With nothing cached.
    started = time.process_time()
    result = run_check(fresh, declared, lambda request: call(solver, request))
    seconds = time.process_time() - started
    if result.status != "pass":
        raise SystemExit(f"{check.id}: {result.message}")
    return seconds


def cvxpy_seconds(check: Check) -> float:
    started = time.process_time()
    cvxpy.solve(check.problem)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=5, metavar="N", help="time every Nth ordinary plain fit")
    every = parser.parse_args().every
    started = time.process_time()
    checks = catalogue()
    print(f"building {len(checks)} checks: {time.process_time() - started:.2f} s of CPU")
    our_seconds(next(check for check in checks if check.id.endswith("binomial/basic+lasso+unpenalised")))  # Imports.
    by_family = defaultdict(list)
    for check in checks:
        if check.kind == "optimal" and not check.hard and check.problem.family != "probit":  # Not a cvxpy cone.
            by_family[check.problem.family].append(check)
    print(f"{'family':<12}{'cases':>6}{'ours, ms':>10}{'cvxpy, ms':>11}{'ratio':>7}")
    for family, members in by_family.items():
        _, *timings = [(our_seconds(check), cvxpy_seconds(check)) for check in members[::every]]  # The first warms up.
        ours, theirs = (1e3 * statistics.mean(column) for column in zip(*timings, strict=True))
        print(f"{family:<12}{len(timings):>6}{ours:>10.2f}{theirs:>11.2f}{ours / theirs:>7.2f}")


if __name__ == "__main__":
    main()
