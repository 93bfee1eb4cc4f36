"""setuptools leaves out, without a word, any subpackage or data file that pyproject.toml does not name."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
FOLDERS = {package: ROOT / folder for package, folder in SETUP["package-dir"].items()}
SUMMARIES = (".md", ".svg")  # The scoreboard's summary is kept in reports/, for readers of the repository.


def files_in(folder):
    """Those that are not caches, and not behind the symlinks by which oracle/ reaches the other folders."""
    found = (path for path in folder.rglob("*") if path.is_file() and path.resolve() == path)
    return {path for path in found if not any(part.startswith((".", "__pycache__")) for part in relative(path))}


def relative(path):
    return path.relative_to(ROOT).parts


def test_every_package_is_listed():
    packages = {
        ".".join([package, *file.parent.relative_to(folder).parts])
        for package, folder in FOLDERS.items()
        for file in files_in(folder)
        if file.suffix == ".py"
    }
    assert sorted(packages) == SETUP["packages"]


def test_every_data_file_is_listed():
    for folder in FOLDERS.values():
        data = {file for file in files_in(folder) if file.suffix not in (".py", *SUMMARIES)}
        listed = {file for pattern in SETUP["package-data"]["*"] for file in folder.glob(pattern)}
        assert data - listed == set()
