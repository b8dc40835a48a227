"""docs/api.md is whole and current, and every docstring's example gives what it shows."""

import doctest
import inspect
import re
import shutil
from importlib import import_module
from pathlib import Path

import api_reference
import pytest

import hf_sern

ROOT, PACKAGE = Path(__file__).parents[1], Path(hf_sern.__file__).parent
ENTRIES = {name: found for section in api_reference.PUBLIC for _, name, found in api_reference.entries(section)}
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def test_the_page_is_current():
    assert api_reference.PAGE.read_text(encoding="utf-8") == api_reference.reference(), "Run scripts/api_reference.py"


def test_it_has_every_name_that_is_exported_or_that_the_docs_import():
    pages = "\n".join(path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
    imported = " ".join(re.findall(r"^from hf_sern\S* import ([\w, ]+)", pages, re.MULTILINE)).replace(",", "").split()
    assert {*hf_sern.__all__, *imported} - ENTRIES.keys() == set()


@pytest.mark.parametrize("name", ENTRIES)
def test_a_public_name_explains_its_arguments_and_its_result(name):
    found, text = ENTRIES[name], inspect.cleandoc(ENTRIES[name].__doc__)
    assert "." in name or ">>> " in text
    if inspect.isclass(found):
        assert "Args:" in text
        return
    assert "Returns:" in text or inspect.signature(found).return_annotation is None
    assert [each.name for each in api_reference.parameters(found) if not re.search(rf"\b{each.name}\b.*: ", text)] == []


@pytest.fixture(scope="module")
def scope():
    names = {name: found for name, found in ENTRIES.items() if "." not in name}
    exec(api_reference.PREAMBLE, names)
    return names


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_of_a_module_give_what_they_show(name, scope, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    module, public = import_module(name), {found.__doc__ for found in ENTRIES.values()}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for examples in doctest.DocTestFinder().find(module, globs={"__name__": name}):
        # A reader of the page does not have the module's own names.
        examples.globs = dict(scope) if examples.docstring in public else scope | vars(module)
        runner.run(examples)
    assert runner.tries and not runner.failures
