"""Time `solve` and `path` beside other solvers, and print the table of docs/speed.md.

python benchmarks/speed.py [--only REGEX] [--seed N] [--adelie PYTHON] [--cache FILE] [--write docs/speed.md]
"""

# ruff: noqa: E402
import os

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = "1"  # Before numpy loads. The peers' processes inherit it.

import argparse
import json
import re
import shelve
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from speed_accuracy import dual_bound, null_scale
from speed_cases import CASES, Case
from speed_peers import fastest

import oracle
from oracle.core.families import FAMILIES
from oracle.core.storage import write_text

TARGET = 1e-12
HERE = Path(__file__).parent
BASIC = ("gaussian", "binomial", "poisson")
HOPELESS = 2.0  # A peer stops tightening once it is this many times slower than the best peer so far.
SQUARED_STEPS = (1e-10, 1e-12, 1e-14, 1e-16, 1e-20, 1e-22, 1e-24, 1e-26, 1e-28)
RESIDUALS = (1e-5, 1e-6, 1e-7, 1e-8, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14)
PEERS = {  # Families and tolerances. The likeliest winners come first, so that the others can be cut short.
    "glmnet": (tuple(FAMILIES), SQUARED_STEPS),
    "adelie": (BASIC, SQUARED_STEPS),
    "sklearn": (BASIC[:2], RESIDUALS),
    "skglm": (BASIC, RESIDUALS),
    "celer": (BASIC[:2], RESIDUALS),
    "glum": ((*BASIC, "gamma", "tweedie"), RESIDUALS),
    "cvxpy": (BASIC, (1e-12, 1e-14)),
}


@dataclass(frozen=True)
class Timing:
    """Seconds to bring the objective, and the answer's own duality gap, within TARGET; inf if that never happened."""

    objective: float
    gap: float
    capped: float = 0.0  # If the peer was cut short, the time that it had used.

    def __str__(self) -> str:
        if self.gap < np.inf:
            return milliseconds(self.gap)
        return f">{milliseconds(self.capped)}" if self.capped else "short"


class Trial:
    """One case's data, our own answer and time, and the judging of any answer."""

    def __init__(self, case: Case, seed: int) -> None:
        self.case, self.arguments = case, case.arguments(seed)
        self.problem = oracle.Problem(lam=1.0, **self.arguments)
        self.lambdas = case.lambdas(self.problem)
        self.problems = [self.problem.replace(lam=lam) for lam in self.lambdas]
        self.scale = null_scale(self.problem)
        self.seconds, fits = fastest(self.run, seconds=0.5)
        answers = [(fit.coef, fit.intercept) for fit in fits]
        self.bounds = self.dual_bounds(answers)
        self.gap = self.excess(answers, self.bounds)

    def run(self) -> list[Any]:
        problem = oracle.Problem(lam=self.lambdas[0], **self.arguments)
        return oracle.path(problem, self.lambdas) if self.case.path else [oracle.solve(problem)]

    def dual_bounds(self, answers: list[Any]) -> list[float]:
        return [dual_bound(problem, *answer) for problem, answer in zip(self.problems, answers, strict=True)]

    def excess(self, answers: list[Any], bounds: list[float]) -> float:
        values = [problem.objective(*answer) for problem, answer in zip(self.problems, answers, strict=True)]
        return float(np.max(np.subtract(values, bounds))) / self.scale

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the data as raw numbers, by columns, and return the part of a request that describes them."""
        problem, X = self.problem, self.arguments["X"]
        arrays = {"X": X.data, "indices": X.indices, "indptr": X.indptr} if self.case.density < 1 else {"X": X}
        for name, array in (arrays | {"y": self.arguments["y"], "lambdas": self.lambdas}).items():
            array.T.tofile(folder / name)
        options = {name: getattr(problem, name) for name in ("n", "p", "family", "alpha", "intercept", "grouped")}
        return options | {"folder": str(folder), "sparse": self.case.density < 1}

    def load(self, file: Path) -> tuple[float, list[Any]] | None:
        """A peer's time and answers, unless it failed to give them all."""
        shape = (len(self.lambdas), self.problem.p + 1, *self.problem.coef_shape[1:])
        numbers = np.fromfile(file) if file.exists() else np.empty(0)
        file.unlink(missing_ok=True)
        if len(numbers) != 1 + np.prod(shape) or not np.isfinite(numbers).all():
            return None
        return float(numbers[0]), [(fit[1:], fit[0]) for fit in numbers[1:].reshape(shape)]


def time_peer(name: str, worker: Any, trial: Trial, request: dict[str, Any], patience: float) -> Timing | None:
    """Tighten the peer's tolerance until its answer is accurate. None if the peer cannot pose the problem."""
    objective, limit = np.inf, 2 * patience + 0.5
    for tol in PEERS[name][1]:
        print(json.dumps(request | {"tol": tol, "limit": limit}), file=worker.stdin, flush=True)
        status = worker.stdout.readline().strip()
        if status not in ("done", "capped", "declined"):
            raise RuntimeError(f"the process that times {name} failed")
        result = trial.load(Path(request["folder"], "answer"))
        if status == "declined":
            return None
        if status == "capped":
            return Timing(objective, np.inf, patience)
        if result is None:
            continue
        seconds, answers = result
        if trial.excess(answers, trial.bounds) <= TARGET:
            objective = min(objective, seconds)
            if name == "cvxpy" or trial.excess(answers, trial.dual_bounds(answers)) <= TARGET:
                return Timing(objective, seconds)
        if seconds > patience or name == "cvxpy":
            return Timing(objective, np.inf, seconds)
    return Timing(objective, np.inf)


def time_peers(trial: Trial, workers: dict[str, Any]) -> dict[str, Timing]:
    timings, patience = {}, min(10 * trial.seconds + 0.05, 5.0)
    with tempfile.TemporaryDirectory() as folder:
        request = trial.save(Path(folder))
        for name, worker in workers.items():
            allowed = min(100 * trial.seconds, 2.0) if name == "cvxpy" else patience
            if trial.case.family in PEERS[name][0] and (timing := time_peer(name, worker, trial, request, allowed)):
                timings[name] = timing
                patience = min(patience, HOPELESS * timing.gap)
    return timings


def commands(adelie: str | None) -> Iterator[tuple[str, list[Any]]]:
    for name in PEERS:
        if name == "glmnet" and shutil.which("Rscript"):
            yield name, ["Rscript", HERE / "speed_glmnet.R"]
        elif name == "adelie" and adelie:
            yield name, [adelie, HERE / "speed_peers.py", name]
        elif name != "glmnet" and find_spec(name):
            yield name, [sys.executable, HERE / "speed_peers.py", name]
        else:
            print(f"{name} is not installed, and is left out", file=sys.stderr)


def milliseconds(seconds: float) -> str:
    return f"{float(f'{1000 * seconds:.3g}'):g}"


def speedups(trial: Trial, timings: dict[str, Timing]) -> dict[str, float]:
    """Peers' times over ours. A peer that was cut short counts with the time that it had used."""
    rivals = [timing for name, timing in timings.items() if name != "cvxpy"]
    capped = [timing.capped for timing in rivals if timing.capped]
    objective = min([timing.objective for timing in rivals] + capped, default=np.inf)
    gap = min([timing.gap for timing in rivals] + capped, default=np.inf)
    times = {"gap": gap if gap < np.inf else objective, "objective": objective}
    if "cvxpy" in timings:
        times["cvxpy"] = timings["cvxpy"].capped or timings["cvxpy"].gap
    return {name: seconds / trial.seconds for name, seconds in times.items() if seconds < np.inf}


def row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def summary(results: dict[Case, dict[str, float]]) -> Iterator[str]:
    yield row("cases", "over the fastest peer", "worst case", "by objective alone", "worst case", "over cvxpy")
    yield row(*["---"] * 6)
    for title, basic in (("Gaussian, binomial and Poisson", True), ("other families", False)):
        chosen, cells = [ratios for case, ratios in results.items() if (case.family in BASIC) == basic], []
        for name in ("gap", "objective", "cvxpy"):
            ratios = [ratios[name] for ratios in chosen if name in ratios]
            cells += [f"{geometric_mean(ratios):.1f}x", f"{min(ratios):.2f}x"] if ratios else ["", ""]
        yield row(f"{len(chosen)} {title}", *cells[:-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the cases whose names match this regular expression")
    parser.add_argument("--seed", type=int, default=0, help="draw other data for the simulated cases")
    parser.add_argument("--adelie", default=os.environ.get("ENET_ORACLE_PYTHON_ADELIE"), help="a Python with adelie")
    parser.add_argument("--cache", help="keep the peers' times in this file, and reuse them while tuning")
    parser.add_argument("--write", type=Path, help="replace what follows '## Results' in this page with the tables")
    options = parser.parse_args()
    lines = [row("case", "ours", "our gap", *PEERS, "speed-up", "by objective"), row(*["---"] * (len(PEERS) + 5))]
    print(*lines, sep="\n")
    results = {}
    with ExitStack() as stack:
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        workers = {
            name: stack.enter_context(subprocess.Popen(argv, **pipes)) for name, argv in commands(options.adelie)
        }
        cache: Any = stack.enter_context(shelve.open(options.cache)) if options.cache else {}
        for case in (case for case in CASES if re.search(options.only, case.name)):
            trial, key = Trial(case, options.seed), f"{case.name} {options.seed}"
            if not trial.gap <= TARGET:
                raise SystemExit(f"our own gap on {case.name} is {trial.gap:.1e}")
            timings = cache[key] = cache.get(key) or time_peers(trial, workers)
            ratios = results[case] = speedups(trial, timings)
            cells = [timings.get(name, "") for name in PEERS]
            cells += [f"{ratios[name]:.2f}x" if name in ratios else "" for name in ("gap", "objective")]
            lines.append(row(case.name, milliseconds(trial.seconds), f"{abs(trial.gap):.0e}", *cells))
            print(lines[-1], flush=True)
    print("", *summary(results), sep="\n")
    if options.write:
        before, heading, _ = options.write.read_text(encoding="utf-8").partition("## Results\n")
        write_text(options.write, "\n".join([before + heading, *summary(results), "", *lines, ""]))


if __name__ == "__main__":
    main()
