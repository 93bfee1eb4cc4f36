"""`enet-oracle compare`: put saved runs side by side."""

import argparse

from oracle.cli.delivery import add_output_arguments, chosen_format, deliver
from oracle.core.errors import InputError

FORMATS = ("text", "markdown", "html", "svg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("saved", metavar="RUN", nargs="+", help="a report's folder or its report.json; oldest first")
    parser.add_argument(
        "--changes",
        action=argparse.BooleanOptionalAction,
        help="list regressions and fixes between two runs (default: if they name the same solver)",
    )
    add_output_arguments(parser, FORMATS)
    parser.epilog = "With changes, the exit code is 1 if the later run is worse. A scoreboard alone exits with 0."


def run(args: argparse.Namespace) -> int:
    from oracle.reports import scoreboard
    from oracle.reports.changes import changes
    from oracle.reports.saved import load, report_file

    if args.changes and len(args.saved) != 2:
        raise InputError(f"--changes needs two runs, the earlier and the later, but got {len(args.saved)}")
    form, sources = chosen_format(args, FORMATS), [report_file(path) for path in args.saved]
    runs = [load(source) for source in sources]
    one_solver = len(runs) == 2 and runs[0].solver == runs[1].solver
    changed = changes(*runs) if (one_solver if args.changes is None else args.changes) else None
    renderers = {"text": scoreboard.to_text, "markdown": scoreboard.to_markdown, "html": scoreboard.to_html}
    deliver(scoreboard.to_svg(runs) if form == "svg" else renderers[form](runs, changed), args.output, sources)
    if changed and args.output:
        print(changed.verdict)
    return 1 if changed and changed.worse else 0
