"""`enet-oracle explore`: hunt for inputs that break a solver."""

import argparse

from oracle.cli import running


def add_arguments(parser: argparse.ArgumentParser) -> None:
    running.add_solver_arguments(parser)
    parser.add_argument("--seconds", type=float, help="how long to hunt (default: 60, unless --examples is given)")
    parser.add_argument("--examples", type=int, metavar="N", help="stop after this many checks")
    parser.add_argument("--seed", type=int, default=0, help="another seed draws other checks (default: %(default)s)")
    running.add_report_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from oracle import reports
    from oracle.certification import explore

    subject = running.subject(args)
    reports.require_writable(args.output)
    report = explore(
        subject,
        args.seconds,
        examples=args.examples,
        seed=args.seed,
        isolate=args.isolate,
        timeout=args.timeout,
        shrink=args.shrink,
    )
    return running.conclude(report, args.output)
