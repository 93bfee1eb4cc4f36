"""What `certify`, `explore` and `replay` share: naming a solver, and showing a run."""

import argparse
from typing import TYPE_CHECKING

from oracle.cli.delivery import wants_colour
from oracle.core.errors import InputError

if TYPE_CHECKING:
    from oracle.certification import Subject
    from oracle.reports import Report


def add_solver_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "solver", nargs="?", metavar="SOLVER", help="an adapter (see `enet-oracle list`), pkg.module:fit or file.py:fit"
    )
    parser.add_argument("--command", help="instead of SOLVER: a program that speaks the JSON-lines protocol")
    parser.add_argument("--python", metavar="PATH", help="run the adapter in this interpreter's environment")
    parser.add_argument("--defaults", action="store_true", help="run the adapter at its library's own tolerances")
    parser.add_argument(
        "--timeout", type=float, metavar="SECONDS", help="for each call (default: 40, and less after a time-out)"
    )
    parser.add_argument(
        "--no-isolate", dest="isolate", action="store_false", help="run the solver in this process, for a debugger"
    )


def add_report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FOLDER", default="enet-oracle-report", help="for the report (default: %(default)s)"
    )
    parser.add_argument("--no-shrink", dest="shrink", action="store_false", help="leave failing inputs as they are")


def subject(args: argparse.Namespace) -> "Subject":
    from oracle import adapters
    from oracle.certification import Subject, subject_of

    if (args.solver is None) == (args.command is None):
        raise InputError('name one solver: an adapter such as sklearn, pkg.module:fit, file.py:fit or --command "..."')
    if args.defaults or args.python:
        if args.command is not None or ":" in args.solver:
            raise InputError("--defaults and --python apply only to adapters, which `enet-oracle list` shows")
        options = (*(["--defaults"] if args.defaults else []), *(["--python", args.python] if args.python else []))
        return Subject(adapters.load(args.solver, defaults=args.defaults, python=args.python), (args.solver, *options))
    if args.command is not None:
        from oracle.solvers.remote import command_solver

        return Subject(command_solver(args.command), ("--command", args.command))
    return subject_of(args.solver)


def conclude(report: "Report", folder: str | None) -> int:
    """Write the report, print its summary and give the exit code."""
    from oracle import reports

    if folder is not None:
        reports.write(report, folder)
    print(reports.summary(report, folder, colour=wants_colour()))
    return 0 if report.passed else 1
