"""`enet-oracle report`: render a saved run."""

import argparse
import sys

from oracle.cli.delivery import add_output_arguments, chosen_format, deliver, wants_colour

FORMATS = ("text", "markdown", "html", "junit")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "saved", metavar="RUN", nargs="?", default="enet-oracle-report", help="a report's folder or its report.json"
    )
    add_output_arguments(parser, FORMATS)
    parser.add_argument("--folder", help="first write the report in every format, with its saved failures, here")
    parser.epilog = "The exit code is the run's: 0 if it passed, 1 if not, and 2 if it cannot be read."


def run(args: argparse.Namespace) -> int:
    from oracle import reports
    from oracle.reports.saved import failure_files, report_file

    form, source = chosen_format(args, FORMATS), report_file(args.saved)
    report = reports.load(source)
    if args.folder:
        reports.write(report, args.folder)
    folder = args.folder or source.parent
    if not all(file.exists() for file in failure_files(report, folder).values()):
        print("enet-oracle: the saved failures are not beside this run; --folder writes them again", file=sys.stderr)
        folder = None
    colour = args.output is None and wants_colour()
    renderers = {
        "text": lambda: reports.summary(report, folder, colour=colour) + "\n",
        "markdown": lambda: reports.to_markdown(report, folder),
        "html": lambda: reports.to_html(report, folder),
        "junit": lambda: reports.to_junit(report),
    }
    deliver(renderers[form](), args.output, [source])
    return 0 if report.passed else 1
