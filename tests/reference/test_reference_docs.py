"""The pages on the mathematics and the witnesses: their examples run, and the functions that they name exist."""

import doctest
import pkgutil
import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
HOMES = {"Model": "model.", "Subproblem": "subproblem."}


@pytest.mark.parametrize("page", ["mathematics.md", "witnesses.md"])
def test_examples(page):
    results = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert results.attempted > results.failed == 0


def test_each_function_that_the_mathematics_names_exists():
    names = re.findall(r"`(\w+(?:\.\w+)+)`", (DOCS / "mathematics.md").read_text(encoding="utf-8"))
    functions = {name for name in names if not name.endswith(".py")}
    assert len(functions) > 20
    for name in functions:
        first = name.partition(".")[0]
        prefix = {"oracle": "", "Problem": "oracle."}.get(first, "oracle.reference." + HOMES.get(first, ""))
        assert pkgutil.resolve_name(prefix + name)
