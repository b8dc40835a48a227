"""Imports point one way, and labelling needs no PyTorch."""

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import hf_sern

PACKAGE = Path(hf_sern.__file__).parent
# Each may import those that stand on earlier lines, and those before it on its own line.
LAYERS = [
    "models stopping",
    "tasks hub",
    "runtime files corpora",
    "report evaluation training",
    "server commands",
    "hooks registration __init__",
]
RANKS = {name: rank for rank, name in enumerate(" ".join(LAYERS).split())}
HEAVY = {"torch", "transformers", "datasets"}


def imports(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def wrong_way(part, imported):
    ours = [name for name in imported if name.startswith("hf_sern.") and name != "hf_sern.__version__"]
    return [name for name in ours if RANKS.get(name.split(".")[1], len(RANKS)) > RANKS[part]]


def test_imports_point_one_way():
    found = {
        path.name: wrong_way(path.relative_to(PACKAGE).parts[0].removesuffix(".py"), imports(path))
        for path in PACKAGE.rglob("*.py")
    }
    assert {name: wrong for name, wrong in found.items() if wrong} == {}
    assert wrong_way("runtime", imports(PACKAGE / "commands/train.py"))  # the check can fail


def test_the_engine_needs_no_pytorch():
    for path in PACKAGE.glob("models/engine_*.py"):
        parts = [name.split(".") for name in imports(path)]
        assert [
            each for each in parts if each[0] in HEAVY or (each[0] == "hf_sern" and not each[2].startswith("engine_"))
        ] == []


def test_the_dependencies_are_what_the_package_imports():
    project = tomllib.loads((PACKAGE.parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    required = [each for each in map(Requirement, project["dependencies"]) if not each.marker]
    modules = {name.partition(".")[0] for path in PACKAGE.parent.rglob("*.py") for name in imports(path)}
    modules -= {*sys.stdlib_module_names, "hf_sern", "pyspark", "starlette"}  # an extra, and FastAPI's base
    distributions = packages_distributions()
    assert {canonicalize_name(distributions[name][0]) for name in modules} == {each.name for each in required}


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1]


@pytest.mark.parametrize("task", ["dialog", "narrative", "mind"])
def test_labelling_with_a_bundled_model_loads_no_training_stack_and_exports_nothing(task):
    chat = PACKAGE.parents[1] / "examples/chat.txt"
    run = f"assert hf_sern_cli.main(['predict', {str(chat)!r}, '--task', {task!r}]) == 0"
    assert python(f"import sys, hf_sern_cli; {run}; print(sys.modules.keys() & {HEAVY | {'onnx'}})") == "set()"


@pytest.mark.parametrize("first", ["import transformers, hf_sern", "import hf_sern.models.modeling_sern"])
def test_the_tasks_are_registered_whatever_is_imported_first(first):
    check = "from transformers.pipelines import get_supported_tasks; print('dialog-emotion' in get_supported_tasks())"
    assert python(f"{first}; {check}") == "True"


def test_every_public_name_loads():
    assert all(callable(getattr(hf_sern, name)) for name in hf_sern.__all__)
    assert f"## {hf_sern.__version__}\n" in (PACKAGE.parents[1] / "CHANGELOG.md").read_text(encoding="utf-8")
