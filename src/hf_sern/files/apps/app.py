"""What every app's reader offers, and what they share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from hf_sern.files.json_values import json_records
from hf_sern.files.records import rows_table
from hf_sern.files.source import Source
from hf_sern.files.table import Row, Table

Folder = Mapping[str, Source]  # a folder's or a zip's files by their paths in it, with "/" between the parts


@dataclass(frozen=True)
class App:
    kind: str  # to follow "Read chat.txt as"
    # Is given a JSON file's first record, a text's first lines that are not empty, or a CSV file's table.
    recognises: Callable[[Any], bool]
    rows: Callable[[Source], Iterable[Row]]
    # For an export of several files: the rows of a folder if it is one, and otherwise None.
    folder_rows: Callable[[Folder], Iterable[Row] | None] = lambda folder: None
    in_order: bool = True  # False if the rows must be sorted by their times

    def table(self, name: str, rows: Iterable[Row]) -> Table:
        return replace(rows_table(name, rows), kind=self.kind, in_order=self.in_order, is_whole=True)


def message(
    place: str, time: str | None, speaker: str | None, text: str, spoken: bool = True, **dialog: str | None
) -> Row:
    """A chat's row. One without text, such as a photo, is no turn."""
    text = text.strip()
    return Row({**dialog, "time": time, "speaker": speaker, "text": text}, place, spoken and bool(text))


class Record(NamedTuple):
    """A JSON object that names its place when a field is not of the type that the app writes."""

    fields: dict[str, Any]
    place: str

    @classmethod
    def of(cls, value: Any, place: str) -> Record:
        if not isinstance(value, dict):
            raise _unlike(place, "an item")
        return cls(value, place)

    def get[Value](self, key: str, default: Value) -> Value:
        """The field, which has the type of `default` unless it is missing or null."""
        value = self.fields.get(key)
        if value is not None and not isinstance(value, type(default)):
            raise _unlike(self.place, repr(key))
        return default if value is None else value

    def text(self, *keys: str) -> str:
        """The first of these fields that has a value. An id may be a number."""
        for key in keys:
            if value := str(self.fields[key]) if type(self.fields.get(key)) in (int, float) else self.get(key, ""):
                return value
        return ""

    def number(self, key: str) -> float:
        try:
            return float(self.text(key) or 0)
        except ValueError:
            raise _unlike(self.place, repr(key)) from None

    def part(self, key: str) -> Record:
        return Record(self.get(key, {}), self.place)

    def parts(self, key: str) -> Iterator[Record]:
        items: list[Any] = self.get(key, [])
        return (Record.of(item, f"{self.place}, item {number}") for number, item in enumerate(items, 1))


def records(source: Source) -> Iterator[Record]:
    return (Record.of(value, place) for value, place in json_records(source))


def has_keys(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and all(key in value for key in keys)


def first_of(value: Any, key: str) -> Any:
    """The first item of the list under `key`, if there is one."""
    return next(iter(value[key]), None) if has_keys(value, key) and isinstance(value[key], list) else None


def _unlike(place: str, what: str) -> ValueError:
    return ValueError(f"{place}: {what} is not as the app writes it. Export it again, or pass --format json.")
