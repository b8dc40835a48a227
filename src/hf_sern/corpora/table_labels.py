"""What a table's column of labels holds: one label, several or a number."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hf_sern.files import cell_key
from hf_sern.models.engine_heads import MAIN_KEYS, NUMBER, ONE_LABEL, SEVERAL_LABELS, Head

from .schema import RATINGS, SENTIMENTS, Target

MAX_LABELS = 1_000
MAX_WHOLE_CLASSES = 10  # more whole numbers than this are ratings
NONE = "none"  # among several labels, it says that no label applies
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,2})?")
_LIST = re.compile(r"\[.*\]")  # as pandas writes a list into a CSV file

Value = str | list[str] | None


class Cell(NamedTuple):
    value: Value
    place: str
    split: str | None


class Column(NamedTuple):
    """How to read the cells of one head."""

    head: Head
    separators: str = ";"
    empty_is_none: bool = False

    def target(self, value: Value) -> Target:
        if self.head.problem_type == SEVERAL_LABELS:
            return _parts(value, self.separators) if value is not None else [] if self.empty_is_none else None
        return _number(value) if self.head.problem_type == NUMBER and isinstance(value, str) else value


def cell_value(cell: object) -> Value:
    """Labels lose their case and stray spaces."""
    if isinstance(cell, list | tuple):
        return [name for each in cell if (name := cell_key(each).lower())]
    return cell_key(cell).lower() or None


def named_columns(option: str | None) -> dict[str, str | None]:
    """`urgency,topics:multi_label_classification` to each column and its problem type, if that is given."""
    columns: dict[str, str | None] = {}
    for entry in filter(None, map(str.strip, (option or "").split(","))):
        name, _, kind = entry.rpartition(":")
        columns |= {name: kind} if kind in MAIN_KEYS else {entry: None}
    return columns


def read_column(cells: Sequence[Cell], problem_type: str | None, baselines: Sequence[Cell] = ()) -> Column:
    """`cells` come split by split. The test split decides nothing, and the labels that only it has come last."""
    given = [cell for cell in cells if cell.value is not None]
    deciding = [cell for cell in cells if cell.split != "test"] or cells
    values = [cell.value for cell in deciding if cell.value is not None]
    separators = _separators(values)
    kind = problem_type or _problem_type(values, separators)
    for value, place, _ in given:
        if kind != SEVERAL_LABELS and isinstance(value, list):
            raise ValueError(f"{place}: the label is a list, which needs --problem_type {SEVERAL_LABELS}.")
        if kind == NUMBER and not _NUMBER.fullmatch(str(value)):
            raise ValueError(
                f"{place}: the rating {value!r} is no number. For labels, pass --problem_type {ONE_LABEL}."
            )
    if kind == NUMBER:
        numbers = [_number(str(value)) for value in values]
        return Column(Head(NUMBER, bounds=[min(numbers), max(numbers)] if numbers else None))
    labels: list[str] = []
    for split in dict.fromkeys(cell.split for cell in cells):
        written = (cell.value for cell in (*given, *baselines) if cell.split == split and cell.value is not None)
        found = {name for each in written for name in (_parts(each, separators) if kind != ONE_LABEL else [str(each)])}
        if kind == ONE_LABEL and found and not labels and found <= set(SENTIMENTS):
            found = set(SENTIMENTS)
        labels += sorted(found - set(labels), key=RATINGS.index if found <= set(RATINGS) else str)
    if not 0 < len(labels) <= MAX_LABELS:
        raise ValueError(
            f"The table has {len(labels):,} different labels; from 1 to {MAX_LABELS:,} are possible. "
            "Name the right column with label_column."
        )
    if kind == ONE_LABEL:
        return Column(Head(kind, labels))
    if set(labels) <= {"0", "1"} and any(len(_parts(each, separators, keep_repeats=True)) > 2 for each in values):
        raise ValueError(f"{given[0].place}: the labels are lists of 0 and 1. List the names of those that apply.")
    # Where nothing else says "no label applies", an empty cell does, unless most rows are yet to be labelled.
    empty_is_none = all(_parts(each, separators) for each in values) and 2 * len(values) >= len(deciding)
    return Column(Head(kind, labels), separators, empty_is_none)


def _problem_type(values: Sequence[str | list[str]], separators: str) -> str:
    texts = [value for value in values if isinstance(value, str)]
    numbers = [_number(text) for text in texts if _NUMBER.fullmatch(text)]
    if 2 * len(numbers) > len(values) and (len(set(numbers)) > MAX_WHOLE_CLASSES or any(each % 1 for each in numbers)):
        return NUMBER
    is_list = (_LIST.fullmatch(text) or set(text) & set(separators) for text in set(texts))
    return SEVERAL_LABELS if len(texts) < len(values) or any(is_list) else ONE_LABEL


def _separators(values: Sequence[str | list[str]]) -> str:
    """A comma or a bar may be part of a name. It separates labels if it joins some that also stand alone."""
    texts = {value for value in values if isinstance(value, str)}
    joins = (mark for mark in ",|" for text in texts if mark in text and set(_parts(text, mark)) <= texts)
    return ";" + "".join(sorted(set(joins)))


def _parts(value: str | list[str], separators: str, keep_repeats: bool = False) -> list[str]:
    if isinstance(value, str) and _LIST.fullmatch(value):
        value = ["".join(found) for found in re.findall(r"""'([^']*)'|"([^"]*)"|([^\s,;'"][^,;]*)""", value[1:-1])]
    names = [part.strip() for part in (re.split(f"[{separators}]", value) if isinstance(value, str) else value)]
    return [name for name in (names if keep_repeats else dict.fromkeys(names)) if name not in ("", NONE)]


def _number(text: str) -> float:
    return float(text.replace(",", ".").replace("−", "-"))
