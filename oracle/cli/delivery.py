"""Where a command's output goes, and in which format."""

import argparse
import os
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from oracle.core.errors import InputError
from oracle.core.storage import write_text

EXTENSIONS = {".txt": "text", ".md": "markdown", ".html": "html", ".xml": "junit", ".svg": "svg"}


def add_output_arguments(parser: argparse.ArgumentParser, formats: Collection[str]) -> None:
    parser.add_argument("--format", choices=formats, help="default: as the output's extension says, or text")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="default: standard output")


def chosen_format(args: argparse.Namespace, formats: Collection[str]) -> str:
    if args.format or args.output is None:
        return str(args.format or "text")
    if (implied := EXTENSIONS.get(args.output.suffix.lower())) not in formats:
        raise InputError(f"the name {args.output} does not say which format to write: add --format {'|'.join(formats)}")
    return str(implied)


def require_output(path: Path | None, option: str, inputs: Iterable[Path], *extensions: str) -> None:
    """Refuse a file that would replace one that is being read or, if `extensions` are given, would be misnamed."""
    if path is None:
        return
    if path.is_dir():
        raise InputError(f"{option} must name a file, but {path} is a folder")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{option} would overwrite {path}, which is an input")
    if extensions and path.suffix.lower() not in ("", *extensions):
        raise InputError(f"{option} writes a {extensions[0]} file, but its name is {path.name}")


def deliver(text: str, output: Path | None, inputs: Iterable[Path] = ()) -> None:
    require_output(output, "--output", inputs)
    if output is None:
        sys.stdout.write(text)
    else:
        write_text(output, text)


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")
