"""Runs the ```python blocks of the README, the docs and the model cards, a page at a time."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("model_cards/*/README.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def run_examples(page):
    text, module = page.read_text(encoding="utf-8"), ModuleType("example")
    sys.modules["example"], scope = module, vars(module)  # as in a script, where pickle finds a function's globals
    for block in BLOCK.finditer(text):
        lines_above = "\n" * text.count("\n", 0, block.start(1))  # so that a traceback points into the page
        exec(compile(lines_above + block[1], str(page), "exec"), scope)
    return scope


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page)


@pytest.mark.parametrize("fixture", ["sern_folder", "han_folder", "mind_folder"])
def test_the_example_of_a_generated_card_runs_in_its_folder(fixture, request, monkeypatch, capsys):
    folder = request.getfixturevalue(fixture)
    monkeypatch.chdir(folder)
    assert run_examples(folder / "README.md")["pipe"].model.name_or_path == "."
    assert "'label': " in capsys.readouterr().out
