"""Turn the pipelines' results into one self-contained HTML page."""

import html
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hf_sern.report.dialogs import ATTENDED_TURNS, Dialog
from hf_sern.report.evaluation import Evaluation
from hf_sern.report.narratives import shaded_sentences
from hf_sern.report.palette import swatches
from hf_sern.report.shapes import Result, as_groups, as_names, is_read, is_turn
from hf_sern.report.valence import is_negative

if TYPE_CHECKING:
    from jinja2 import Template

_TEMPLATES = Path(__file__).with_name("templates")
# Half an emoji, as cut-off chat exports hold, cannot be saved as UTF-8; browsers drop NUL unseen.
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


class Report(str):
    """A whole HTML page. It shows inline in a notebook."""

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(self.encode())

    def __repr__(self) -> str:
        return f"<Report of {len(self):,} characters: write it with .save(path)>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Report" sandbox="allow-scripts" srcdoc="{html.escape(self)}" '
            'style="width:100%;height:720px;border:0;resize:vertical"></iframe>'
        )


def report(
    results: Result | Iterable[Any], *, title: str | None = None, names: Iterable[object] | None = None
) -> Report:
    """An HTML page of whatever a pipeline returned.

    `names` has one name for each dialog, for each narrative of a list, or for each person's list of narratives.

        report(emotions(dialog, explain=True), title="Monday's chat").save("chat.html")
    """
    groups, nested = as_groups(results)
    everything = [result for group in groups for result in group]
    evaluation = Evaluation(groups)
    labels = sorted({label for result in everything for label in result["scores"] or ()} | set(evaluation.uses))
    has_narratives = bool(everything) and not is_turn(everything[0])
    view = _narratives(groups, nested, names) if has_narratives else _dialogs(groups, names)
    page = _template().render(
        view,
        title=title or ("Narrative report" if has_narratives else "Emotion report"),
        total=len(everything),
        warned=sum(bool(result.get("warning")) for result in everything),
        label_counts=Counter(result["label"] for result in everything if is_read(result)).most_common(),
        swatches=swatches(labels),
        negative_labels=list(filter(is_negative, labels)),
        explained=any("attention" in result or "sentences" in result for result in everything),
        evaluation=evaluation,
    )
    return Report(_UNWRITABLE.sub("\ufffd", page))


def _dialogs(groups: list[list[Result]], names: Iterable[object] | None) -> dict[str, Any]:
    headings = as_names(names, [f"Dialog {number + 1}" for number in range(len(groups))], "dialog")
    dialogs = [Dialog(number, headings[number], group) for number, group in enumerate(groups)]
    return {"dialogs": dialogs, "people": [], "named": names is not None}


def _narratives(groups: list[list[Result]], nested: bool, names: Iterable[object] | None) -> dict[str, Any]:
    headings = [[str(item.get("id", f"Narrative {index + 1}")) for index, item in enumerate(group)] for group in groups]
    if nested:
        people = as_names(names, [f"Person {number + 1}" for number in range(len(groups))], "person")
    else:
        people, headings = [""], [as_names(names, headings[0], "narrative")]
    return {"dialogs": [], "people": list(zip(people, headings, groups, strict=True))}


@cache
def _template() -> "Template":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # here, to keep `import hf_sern` quick

    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = (_TEMPLATES / "page.js").read_text(encoding="utf-8")
    environment.filters.update(
        percent="{:.0%}".format,
        fraction="{:.3f}".format,
        counted=lambda number, one, many="": f"{number:,} {one if number == 1 else many or one + 's'}",
        excerpt=lambda text, length: str(text)[:length] + "…" * (len(str(text)) > length),
    )
    environment.globals.update(
        style=(_TEMPLATES / "page.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        shaded_sentences=shaded_sentences,
        ATTENDED_TURNS=ATTENDED_TURNS,
    )
    return environment.get_template("page.html")
