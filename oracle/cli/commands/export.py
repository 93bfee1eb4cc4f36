"""`enet-oracle export`: write the catalogue and its proved answers as JSON."""

import argparse
import sys
from pathlib import Path

from oracle.cli.delivery import deliver
from oracle.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="default: standard output")
    parser.add_argument("--family", action="append", help="only this family; may be repeated")
    parser.add_argument("-k", dest="text", default="", help="only the vectors whose id contains this")
    parser.add_argument("--ordinary", action="store_true", help="leave out the hard cases")
    parser.add_argument("--schema", action="store_true", help="write the vectors' JSON Schema instead")


def run(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from oracle.core.families import FAMILIES
    from oracle.reports import export
    from oracle.writing.text import plural

    if args.schema:
        deliver(export.schema(), args.output)
        return 0
    families = args.family or FAMILIES
    if unknown := [family for family in families if family not in FAMILIES]:
        raise InputError(f"--family is {unknown[0]!r:.60}, but must be one of {', '.join(FAMILIES)}")
    checks = [
        check
        for check in export.exportable()
        if check.problem.family in families and args.text in check.id and not (args.ordinary and check.hard)
    ]
    if not checks:
        raise InputError("no vector matches that selection")
    deliver(export.to_vectors(tqdm(checks, unit="vector", disable=None, leave=False)), args.output)
    if args.output:
        print(f"Wrote {plural(len(checks), 'vector')} to {args.output}", file=sys.stderr)
    return 0
