"""`enet-oracle report`: render a saved run."""

import argparse
import os
import sys
from collections.abc import Collection
from pathlib import Path

EXTENSIONS = {".txt": "text", ".md": "markdown", ".html": "html", ".xml": "junit", ".svg": "svg"}
FORMATS = ("text", "markdown", "html", "junit")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "saved", metavar="RUN", nargs="?", default="enet-oracle-report", help="a report's folder or its report.json"
    )
    add_output_arguments(parser, FORMATS)
    parser.add_argument("--folder", help="first write the report in every format, with its saved failures, here")
    parser.epilog = "The exit code is the run's: 0 if it passed, 1 if not, and 2 if it cannot be read."


def add_output_arguments(parser: argparse.ArgumentParser, formats: Collection[str]) -> None:
    parser.add_argument("--format", choices=formats, help="default: as the output's extension says, or text")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="default: standard output")


def chosen_format(args: argparse.Namespace, formats: Collection[str]) -> str:
    from oracle.core.errors import InputError

    if args.format or args.output is None:
        return str(args.format or "text")
    if (implied := EXTENSIONS.get(args.output.suffix.lower())) not in formats:
        raise InputError(f"the name {args.output} does not say which format to write: add --format {'|'.join(formats)}")
    return str(implied)


def deliver(text: str, output: Path | None, sources: Collection[Path] = ()) -> None:
    from oracle.core.errors import InputError
    from oracle.core.storage import write_text

    if output is None:
        sys.stdout.write(text)
    elif output.is_dir():
        raise InputError(f"{output} is a folder, but --output names a file")
    elif output.exists() and any(map(output.samefile, sources)):
        raise InputError(f"{output} is the saved run itself, and will not be replaced")
    else:
        write_text(output, text)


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
    colour = args.output is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    renderers = {
        "text": lambda: reports.summary(report, folder, colour=colour) + "\n",
        "markdown": lambda: reports.to_markdown(report, folder),
        "html": lambda: reports.to_html(report, folder),
        "junit": lambda: reports.to_junit(report),
    }
    deliver(renderers[form](), args.output, [source])
    return 0 if report.passed else 1
