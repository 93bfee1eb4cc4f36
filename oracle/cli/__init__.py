"""The `enet-oracle` command. Exit codes: 0 passed, 1 did not pass, 2 could not run.

`commands` has a module for each command. The modules beside it hold the options and output that commands share.
"""

import argparse
import io
import os
import re
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module

from oracle.core.errors import InputError, NotConverged
from oracle.writing.text import printable

COMMANDS = {
    "certify": "run the conformance suite on a solver",
    "explore": "hunt for inputs that break a solver",
    "replay": "run a saved failure again",
    "list": "show the built-in adapters and which are installed",
    "report": "render a saved run",
    "compare": "put saved runs side by side",
    "export": "write the catalogue and its proved answers as JSON",
    "check": "judge coefficients against a data file",
    "solve": "fit a data file",
    "lambda-max": "print the smallest lambda at which the fit is null",
    "path": "fit a data file along a path of lambdas",
}
_OPTION = re.compile(r"--[\w-]+")
_NEGATIVE = re.compile(r"-(\.?\d|inf)", re.IGNORECASE)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="enet-oracle", description="A test oracle for elastic-net GLM solvers.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if words[:1] == [name]:
            module = import_module(f"oracle.cli.commands.{name.replace('-', '_')}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    args = parser.parse_args(_with_negatives_attached(words))
    if "run" in args:
        return _run(args)
    if not args.version:
        parser.error("choose a command")
    from importlib.metadata import version

    print(version("enet-oracle"))
    return 0


def _with_negatives_attached(words: list[str]) -> list[str]:
    """`--lower -inf` as `--lower=-inf`, since argparse would take -inf, -1e-3 and -1,0 for options."""
    attached: list[str] = []
    for word in words:
        if attached and _OPTION.fullmatch(attached[-1]) and _NEGATIVE.match(word):
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached


def _run(args: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name that the terminal cannot encode must not end the run.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(args.run(args))
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, NotConverged, OSError) as error:
        _complain(str(error))
    except KeyboardInterrupt:
        _complain("interrupted")
    except Exception:  # Python would exit with 1, which is a verdict.
        _complain(f"internal error\n{traceback.format_exc()}")
    return 2


def _complain(message: str) -> None:
    print(f"enet-oracle: {printable(message)}", file=sys.stderr)
