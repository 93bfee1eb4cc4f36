"""`enet-oracle replay`: run a saved failure again."""

import argparse

from oracle.cli import running
from oracle.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a saved failure, from the failures/ folder of a report")
    running.add_solver_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from oracle import reports
    from oracle.adapters.registry import BUILT_IN
    from oracle.certification import replay
    from oracle.writing.text import one_line

    failure = reports.load_failure(args.file)
    if args.solver is None and args.command is None:
        # The file may be a stranger's. It may choose among our own adapters, and nothing else that would run.
        name, *options = failure.target or ("",)
        if name not in [adapter.name for adapter in BUILT_IN] or options not in ([], ["--defaults"]):
            command = reports.replay_command(args.file, failure.target)
            raise InputError(f"name the solver, since code that a file names is never run unasked: {command}")
        args.solver, args.defaults = name, args.defaults or bool(options)
    report = replay(failure.check, running.subject(args), isolate=args.isolate, timeout=args.timeout)
    if report.counts["skip"]:
        raise InputError(f"the solver cannot take this input: {one_line(report.results[0].message)}")
    return running.conclude(report, None)
