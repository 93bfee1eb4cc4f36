"""Certify every adapter, then write reports/scoreboard.md and docs/scoreboard.svg. docs/scoreboard.md explains them."""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from scoreboard_summary import summary

import oracle
from oracle import reports
from oracle.adapters.registry import BUILT_IN
from oracle.certification import Subject
from oracle.core.storage import write_text
from oracle.reports.scoreboard import to_svg, to_text
from oracle.solvers.capabilities import capabilities

ROOT = Path(__file__).parents[1]
ENVIRONMENTS = {"adelie": "adelie", "glmstar": "glmstar", "old": "scikit-learn 1.5.2 and glum 3.1.3"}
SECONDS, SECONDS_TO_COMPILE = 20.0, 200.0  # The limit for one call. skglm's first calls wait for Numba.
SLOWEST = ("skglm", "glmnet", "statsmodels", "cvxpy", "reference")  # Started first, so that the jobs end together.


@dataclass(frozen=True)
class Entrant:
    name: str
    adapter: str
    environment: str


ENTRANTS = (
    *(Entrant(adapter.name, adapter.name, adapter.name) for adapter in BUILT_IN),
    Entrant("old-sklearn", "sklearn", "old"),
    Entrant("old-glum", "glum", "old"),
)


def subject(entrant: Entrant, python: str | None, defaults: bool) -> Subject:
    words = (entrant.adapter, *(["--python", python] if python else []), *(["--defaults"] if defaults else []))
    return Subject(oracle.adapters.load(entrant.adapter, defaults=defaults, python=python), words)


def certify(entrant: Entrant, python: str | None, runs: Path) -> str:
    """The whole catalogue at tight settings, then plain fits of its first family at the library's defaults."""
    timeout = SECONDS_TO_COMPILE if entrant.adapter == "skglm" else SECONDS
    tight = subject(entrant, python, defaults=False)
    report = oracle.certify(tight, timeout=timeout, shrink=False)
    reports.write(report, runs / entrant.name)
    plain_fits = f"optimal/{capabilities(tight.solver).families[0]}/"
    loose = oracle.certify(subject(entrant, python, defaults=True), timeout=timeout, select=plain_fits, shrink=False)
    reports.write(loose, runs / f"{entrant.name}-defaults")
    return f"{entrant.name}: {report.reason} ({report.seconds + loose.seconds:.0f} s)"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, contents in ENVIRONMENTS.items():
        variable = f"ENET_ORACLE_PYTHON_{name.upper()}"
        about = f"the interpreter that has {contents} (default: ${variable})"
        parser.add_argument(f"--{name}", metavar="PATH", default=os.environ.get(variable), help=about)
    names = [entrant.name for entrant in ENTRANTS]
    about = "certify only these, and take the others from their saved runs"
    parser.add_argument("--only", nargs="*", metavar="NAME", choices=names, default=names, help=about)
    about = "where each full report is saved (default: %(default)s)"
    parser.add_argument("--runs", type=Path, default=Path("enet-oracle-report/scoreboard"), help=about)
    parser.add_argument("--jobs", type=int, default=2, help="solvers to certify at once (default: 2)")
    args = parser.parse_args()
    for entrant in ENTRANTS:
        if entrant.name in args.only and entrant.environment in ENVIRONMENTS and not getattr(args, entrant.environment):
            parser.error(f"{entrant.name} needs its own environment: give --{entrant.environment} PATH")
    return args


def main() -> None:
    args = parse()
    chosen = sorted((entrant for entrant in ENTRANTS if entrant.name in args.only), key=lambda e: e.name not in SLOWEST)
    interpreters = [vars(args).get(entrant.environment) for entrant in chosen]
    with ProcessPoolExecutor(args.jobs) as pool:
        for line in pool.map(certify, chosen, interpreters, [args.runs] * len(chosen)):
            print(line, file=sys.stderr)
    tight = {entrant.name: reports.load(args.runs / entrant.name) for entrant in ENTRANTS}
    loose = {entrant.name: reports.load(args.runs / f"{entrant.name}-defaults") for entrant in ENTRANTS}
    write_text(ROOT / "reports" / "scoreboard.md", summary(tight, loose))
    write_text(ROOT / "docs" / "scoreboard.svg", to_svg(list(tight.values())))
    print(to_text(list(tight.values())), end="")


if __name__ == "__main__":
    try:
        main()
    except oracle.InputError as error:
        sys.exit(f"scoreboard: {error}")
