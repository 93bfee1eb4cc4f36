"""What a newcomer meets first: the import, and the examples and links in the manual."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import oracle

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def loaded_by(script, folder):
    command = [sys.executable, "-c", f"import sys; {script}; print(*sys.modules)"]
    modules = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout.split()
    return {"cvxpy", "sympy", "hypothesis", "pytest", "pandas", "sklearn"}.intersection(modules)


def test_solving_and_judging_load_none_of_the_heavy_libraries(tmp_path):
    build = "import oracle; problem = oracle.Problem([[1], [2], [4]], [1, 2, 3], 0.1)"
    use = "fit = oracle.solve(problem); oracle.assert_optimal(problem, fit.coef, fit.intercept); oracle.reference"
    assert not loaded_by(build, tmp_path)
    assert loaded_by(f"{build}; {use}", tmp_path) == loaded_by("import scipy.linalg", tmp_path)  # It may load pytest.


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
