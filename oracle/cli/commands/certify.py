"""`enet-oracle certify`: run the conformance suite on a solver."""

import argparse

from oracle.cli import running


def add_arguments(parser: argparse.ArgumentParser) -> None:
    running.add_solver_arguments(parser)
    parser.add_argument(
        "-k", "--select", action="append", metavar="PATTERN", help="only checks with this in their ids; may be repeated"
    )
    running.add_report_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from oracle import reports
    from oracle.certification import certify

    subject = running.subject(args)
    reports.require_writable(args.output)
    report = certify(subject, isolate=args.isolate, timeout=args.timeout, select=args.select, shrink=args.shrink)
    return running.conclude(report, args.output)
