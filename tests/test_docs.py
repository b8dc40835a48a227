"""Runs the ```python blocks of the README, the docs and the model cards, a page at a time, and follows their links."""

import re
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("model_cards/*/README.md")])
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
SHOWN = re.compile(r"^ *print\(.*\)  # (.*)", re.MULTILINE)  # a comment after a print is a line that it prints


def name(page):
    return page.relative_to(ROOT).as_posix()


def run_examples(page, capsys):
    """Returns the variables that they leave, and all that they print."""
    text, module, printed = page.read_text(encoding="utf-8"), ModuleType("example"), []
    sys.modules["example"], scope = module, vars(module)  # as in a script, where pickle finds a function's globals
    for block in BLOCK.finditer(text):
        lines_above = "\n" * text.count("\n", 0, block.start(1))  # so that a traceback points into the page
        exec(compile(lines_above + block[1], str(page), "exec"), scope)
        lines = capsys.readouterr().out.splitlines()
        for shown in SHOWN.findall(block[1]):
            assert shown in lines
        printed += lines
    return scope, "\n".join(printed)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))], ids=name)
def test_the_examples_of_a_page_print_what_they_show(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    run_examples(page, capsys)


def test_an_example_that_shows_a_wrong_output_fails(tmp_path, capsys):
    (tmp_path / "page.md").write_text("```python\nprint(1 + 1)  # 3\n```\n")
    with pytest.raises(AssertionError):
        run_examples(tmp_path / "page.md", capsys)


@pytest.mark.parametrize("fixture", ["sern_folder", "han_folder", "mind_folder"])
def test_the_example_of_a_generated_card_runs_in_its_folder(fixture, request, monkeypatch, capsys):
    folder = request.getfixturevalue(fixture)
    monkeypatch.chdir(folder)
    scope, printed = run_examples(folder / "README.md", capsys)
    assert scope["pipe"].model.name_or_path == "." and "'label': " in printed


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    if not (target := page.parent / path if path else page).exists():
        return False
    headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE) if anchor else [""]
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_of_a_page_lead_somewhere(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(link, page)] == []
