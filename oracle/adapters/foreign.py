"""Run an adapter in another Python environment, which has its library, numpy and scipy, but not enet-oracle."""

import os
from pathlib import Path

from oracle.solvers.contract import Solver
from oracle.solvers.remote import described

PACKAGE = Path(__file__).parents[1]

# Our package alone is lent to the other interpreter. Putting its parent on sys.path would lend all of site-packages.
PROGRAM = """
import sys
del sys.path[0]  # The working directory, whose files could shadow the library.
if sys.version_info < (3, 11):
    sys.exit("adapters need Python 3.11 or later, but this is " + sys.version.split()[0])
from importlib import util
package, name, accuracy = sys.argv[1:]
if not util.find_spec("numpy"):
    sys.exit("this environment has no numpy, and so not the library either")
spec = util.spec_from_file_location("oracle", package + "/__init__.py", submodule_search_locations=[package])
sys.modules["oracle"] = util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["oracle"])
from oracle.adapters import load
from oracle.solvers.remote_server import serve
serve(lambda: load(name, defaults=accuracy == "defaults"))
"""


def foreign_solver(name: str, defaults: bool, python: str | os.PathLike[str]) -> Solver:
    """`python` is an interpreter or its environment's folder. Its links are not followed: they lead out of a venv."""
    python = os.path.join(python, "bin", "python") if os.path.isdir(python) else os.fspath(python)
    words = [python, "-E", "-c", PROGRAM, str(PACKAGE), name, "defaults" if defaults else "tight"]
    return described(words, f"{name} under {python}")
