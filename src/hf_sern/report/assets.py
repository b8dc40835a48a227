"""The page's styles and script, each joined from its small files."""

import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

_FOLDER = Path(__file__).parent
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_EXPORT = re.compile("^export ", re.MULTILINE)
_STYLES = ("base", "labels", "charts", "lists", "conversation", "evaluation", "narrow", "print")


@cache
def script() -> str:
    """The modules in one scope, each after those that it imports: an inline script cannot import another."""
    modules = {path.name: path.read_text(encoding="utf-8") for path in sorted((_FOLDER / "script").glob("*.js"))}
    order = TopologicalSorter({name: _IMPORT.findall(source) for name, source in modules.items()}).static_order()
    return "".join(_EXPORT.sub("", _IMPORT.sub("", modules[name])) for name in order)


@cache
def style() -> str:
    return "".join((_FOLDER / "style" / f"{name}.css").read_text(encoding="utf-8") for name in _STYLES)


@cache
def skeleton() -> str:
    return (_FOLDER / "page.html").read_text(encoding="utf-8")
