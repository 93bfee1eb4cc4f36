"""`enet-oracle list`: the adapters, and how to get the libraries that are missing."""

import argparse

from oracle.adapters.registry import adapters
from oracle.writing.text import table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "To certify one: enet-oracle certify ADAPTER. If it is in another environment, add --python PATH."


def run(args: argparse.Namespace) -> int:
    rows = [("adapter", "installed", "solver")]
    missing = {}
    for name, adapter in adapters().items():
        version = adapter.version()
        rows.append((name, "no" if version is None else version, adapter.summary))
        if version is None:
            missing[name] = adapter.install
    print(table(rows, left=3))
    if missing:
        print("\nTo get the rest:")
    for name, install in missing.items():
        print(f"  {name}: {install}")
    return 0
