"""The tables that a terminal gets, with users' escape codes made harmless."""

from collections.abc import Iterable, Mapping
from itertools import batched, islice
from operator import itemgetter
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hf_sern.files.items import Item
from hf_sern.files.labelling import Labeller
from hf_sern.files.prediction import Prediction
from hf_sern.models.engine_heads import NUMBER, SEVERAL_LABELS, Result
from hf_sern.report.palette import swatches
from hf_sern.tasks import TASKS

from .output import Output
from .terminal import printable

_EXCERPT = 300  # characters of a narrative
_NAME_WIDTH = 24
_NUMBER_WIDTH = 5
_PRINTED_AT_ONCE = 200
_MEASURED_ROWS = 2000  # later names that are longer wrap
_COLOURS = {
    "sky": "bright_cyan",
    "orange": "dark_orange",
    "green": "green",
    "purple": "magenta",
    "blue": "dodger_blue1",
    "yellow": "yellow",
    "vermillion": "red",
    "grey": "default",
}


class Field(NamedTuple):
    heading: str
    width: int | None = None  # None shares out what is left of the line, and 0 leaves the column out
    is_label: bool = False


class TablePrinter:
    """Prints rows as they come. The widths are fixed, so nothing waits for the last row."""

    def __init__(self, fields: Mapping[str, Field], labels: Iterable[str]) -> None:
        self.fields = {key: field for key, field in fields.items() if field.width != 0}
        self.console = Console()
        self.styles = {label: f"bold {_COLOURS[swatch.colour]}" for label, swatch in swatches(labels).items()}
        self.has_header = False

    def print(self, rows: Iterable[Mapping[str, Any]]) -> None:
        for chunk in batched(rows, _PRINTED_AT_ONCE, strict=False):
            table = Table(
                box=None, pad_edge=False, expand=True, show_header=not self.has_header, header_style="underline"
            )
            for field in self.fields.values():
                width = field.width and max(min(field.width, _NAME_WIDTH), len(field.heading))
                table.add_column(
                    Text(printable(field.heading)), width=width, ratio=None if width else 1, overflow="fold"
                )
            for row in chunk:
                table.add_row(*(self._cell(row.get(key), field) for key, field in self.fields.items()))
            self.console.print(table)
            self.has_header = True

    def _cell(self, value: Any, field: Field) -> Text:
        text = printable(_shown(value))
        return Text(text, style=self.styles.get(text, "") if field.is_label else "")


class ResultView:
    """A line for each text: a column for each label or number, and below the text whatever is longer."""

    def __init__(self, engine: Labeller, widths: Mapping[str, int]) -> None:
        self.task = TASKS[engine.task_name]
        heads = {engine.result_keys[0]: engine.main_head, **engine.heads}
        self.lists = [key for key, head in engine.heads.items() if head.problem_type == SEVERAL_LABELS]
        self.lists += ["labels"] * ("labels" in engine.result_keys)
        fields = {f"own {heading}": Field(heading, width) for heading, width in widths.items()}
        for key, head in heads.items():
            if key not in self.lists:
                width = _NUMBER_WIDTH if head.problem_type == NUMBER else _width(head.labels)
                fields[key] = Field(key, width, is_label=True)
            if key == "label":
                fields["score"] = Field("score", _NUMBER_WIDTH)
        self.printer = TablePrinter(fields | {"text": Field("text")}, engine.labels)

    def print(self, answers: Iterable[tuple[str, Item, Result]]) -> None:
        self.printer.print(self._line(*answer) for answer in answers)

    def _line(self, group: str, item: Item, result: Result) -> dict[str, Any]:
        lines = [item.text if self.task.reads_dialogs else _excerpt(item.text)]
        lines += [f"~ {key}: {_shown(result[key])}" for key in self.lists if result[key]]
        if "warning" in result:
            lines.append(f"! {result['warning']}")
        if attention := result.get("attention", [])[:-1]:
            strongest = max(attention, key=itemgetter("weight"))
            lines.append(f"> attends to turn {strongest['turn'] + 1} ({strongest['weight']:.0%})")
        if sentences := result.get("sentences"):
            strongest = max(sentences, key=itemgetter("weight"))
            lines.append(f"> attends to: {_excerpt(strongest['text'])} ({strongest['weight']:.0%})")
        score = None if result.get("score") is None else f"{result['score']:.0%}".rjust(_NUMBER_WIDTH)
        own = {f"own {key}": value for key, value in _own_cells(group, item, result).items()}
        return result | own | {"score": score, "text": "\n".join(lines)}


def show_results(prediction: Prediction) -> None:
    def answers() -> Iterable[tuple[str, Item, Result]]:
        for file in prediction.files:
            groups = {row: group for group in file.grouping.groups for row in group.rows}
            for row in range(len(file.grouping)):
                item, result = prediction.answer(file, row)
                if file.grouping.stand_alone and not item.speaker:
                    result.pop("speaker", None)
                yield prediction.name(file, groups[row]) or item.id * (not prediction.task.reads_dialogs), item, result

    sample = [_own_cells(*answer) for answer in islice(answers(), _MEASURED_ROWS)]
    shown = ["dialog", "speaker"] if prediction.task.reads_dialogs else ["name", "date"]
    if not prediction.task.reads_dialogs:
        prediction.tell_date_doubts()
    ResultView(prediction.engine, {key: _width(cells[key] for cells in sample) for key in shown}).print(answers())


def show_summary(prediction: Prediction, output: Output) -> None:
    """Short cells get columns. Shares and the telling text stand below one another in the last."""
    sample = list(islice(output.rows(), _MEASURED_ROWS))
    texts = [key for key in output.columns if key.endswith("text")]
    hidden = {"score", "scores", "place", "unread", "first", "most_negative", "lowest_valence", "lowest_time", "time"}
    long = [
        key for key in output.columns if key not in hidden and any(isinstance(row[key], dict | list) for row in sample)
    ]
    short = [key for key in output.columns if key not in {*hidden, *texts, *long}]
    fields = {key: Field(key, _width(_shown(row[key]) for row in sample), key in ("last", "label")) for key in short}

    def line(row: Mapping[str, Any]) -> dict[str, Any]:
        lines = [_excerpt(row[key]) for key in texts if row[key]] + [
            f"~ {_shown(row[key])}" for key in long if row[key]
        ]
        lines += [f"! {row['unread']} unread"] if row.get("unread") else []
        return {**row, "lowest": "\n".join(lines)}

    TablePrinter(fields | {"lowest": Field("lowest")}, prediction.engine.labels).print(map(line, output.rows()))


def _own_cells(group: str, item: Item, result: Result) -> dict[str, str]:
    speaker = item.speaker or ("" if item.silent else result.get("speaker", ""))
    return {"dialog": group, "name": group, "speaker": speaker, "date": result.get("time", "")[:10]}


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        shares = sorted(value.items(), key=itemgetter(1), reverse=True)
        return ", ".join(f"{label} {share:.0%}" for label, share in shares if share)
    if isinstance(value, float):
        return f"{value:{_NUMBER_WIDTH}.2f}"
    return ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)


def _width(texts: Iterable[str]) -> int:
    return max((cell_len(printable(text)) for text in texts), default=0)


def _excerpt(text: str) -> str:
    return " ".join(text[:_EXCERPT].split()) + "…" * (len(text) > _EXCERPT)
