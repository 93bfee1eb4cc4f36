"""The commands in the pages about files print what the pages show."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from file_commands import run

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLES = DOCS / "examples" / "glmnet-mismatch"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "examples"))


def follow(page):
    """Run each command of the page. In what it shows, ... stands for anything, and line breaks do not matter."""
    text = (DOCS / page).read_text(encoding="utf-8")
    sessions = re.findall(r"^\$ enet-oracle (.*)\n((?:(?!\$ |```).*\n)*)", text, re.MULTILINE)
    assert len(sessions) == text.count("$ enet-oracle") > 0
    for command, shown in sessions:
        outcome = run(command)
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
        assert re.fullmatch(pattern, outcome.text), f"{command}\n{outcome.out}{outcome.err}"
        assert outcome.code == ("fail" in shown.lower())


@pytest.mark.parametrize("page", ["files.md", "glmnet-mismatch.md"])
def test_the_page_is_true(page):
    follow(page)


@pytest.mark.slow
def test_the_guide_is_true_of_fresh_output_from_r_and_scikit_learn():
    for file in Path().glob("*.csv"):
        file.unlink()
    subprocess.run(["Rscript", "make.R"], check=True)
    subprocess.run([sys.executable, "make.py"], check=True)
    follow("glmnet-mismatch.md")
