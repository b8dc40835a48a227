"""The tables that `predict` shows on a terminal."""

from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import Any

from .inputs import DIALOG, MIND, Item
from .spool import Result
from .terminal import Field, TablePrinter

_EXCERPT = 300  # characters of a narrative
_NAME_WIDTH = 24


def result_printer(pipe: Any, group_width: int, speaker_width: int) -> TablePrinter:
    """For the rows of `result_line`. A width of 0 leaves that column out."""
    group = {DIALOG: "dialog", MIND: "person"}.get(pipe.task_name, "id")
    fields = {
        "group": Field(group, min(group_width, _NAME_WIDTH)),
        "speaker": Field("speaker", min(speaker_width, _NAME_WIDTH)),
        "label": _label_field("label", pipe.labels),
        "score": Field("score", 5),
        "text": Field("text"),
    }
    return TablePrinter({key: field for key, field in fields.items() if field.width != 0}, pipe.labels)


def result_line(group: str, item: Item, result: Result) -> dict[str, Any]:
    is_turn = "speaker" in result
    lines = [item.text if is_turn else _excerpt(item.text)]
    if "warning" in result:
        lines.append(f"! {result['warning']}")
    if attention := result.get("attention", [])[:-1]:
        strongest = max(attention, key=itemgetter("weight"))
        lines.append(f"> attends to turn {strongest['turn'] + 1} ({strongest['weight']:.0%})")
    if sentences := result.get("sentences"):
        strongest = max(sentences, key=itemgetter("weight"))
        lines.append(f"> attends to: {_excerpt(strongest['text'])} ({strongest['weight']:.0%})")
    score = None if result["score"] is None else f"{result['score']:.0%}".rjust(5)
    return result | {"group": group, "score": score, "text": "\n".join(lines)}


def summary_printer(labels: list[str], group_width: int, speaker_width: int) -> TablePrinter:
    fields = {
        "group": Field("dialog", min(group_width, _NAME_WIDTH)),
        "speaker": Field("speaker", min(speaker_width, _NAME_WIDTH)),
        "turns": Field("turns", 5),
        **{key: _label_field(key.replace("_", " "), labels) for key in ("first", "last", "most_negative")},
        "shares": Field("shares"),
    }
    return TablePrinter({key: field for key, field in fields.items() if field.width != 0}, labels)


def summary_line(row: Mapping[str, Any]) -> dict[str, Any]:
    shares = sorted((row["shares"] or {}).items(), key=itemgetter(1), reverse=True)
    parts = [f"{label} {share:.0%}" for label, share in shares if share]
    parts += [f"{row['unread']} unread"] if row["unread"] else []
    return {**row, "group": group_name(row.get("file"), row["dialog"]), "shares": "\n".join(parts)}


def group_name(file: str | None, group: str | None) -> str:
    return ": ".join(filter(None, (file, group)))


def _label_field(heading: str, labels: Iterable[str]) -> Field:
    return Field(heading, min(max(map(len, labels)), _NAME_WIDTH), is_label=True)


def _excerpt(text: str) -> str:
    return " ".join(text[:_EXCERPT].split()) + "…" * (len(text) > _EXCERPT)
