"""What a newcomer meets first: the import, and the examples and links in the manual."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import oracle

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_solving_and_judging_load_none_of_the_heavy_libraries(tmp_path):
    script = (
        "import sys, oracle; problem = oracle.Problem([[1], [2], [4]], [1, 2, 3], 0.1); fit = oracle.solve(problem);"
        "oracle.assert_optimal(problem, fit.coef, fit.intercept); oracle.reference.fit(problem); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert not {"cvxpy", "sympy", "hypothesis", "pytest", "pandas", "sklearn"} & set(loaded.stdout.split())


def test_every_public_name_exists():
    assert all(getattr(oracle, name) is not None for name in oracle.__all__)
    assert not hasattr(oracle, "solver")


@pytest.mark.parametrize("page", ["README.md", "docs/problems.md", "docs/scale.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {"__name__": "example"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
