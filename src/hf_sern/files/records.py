"""From nested records, as JSON and Parquet hold them, to one row a turn."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .columns import is_usual_name, plain_name
from .source import Source
from .table import MAX_COLUMNS, Row, Table

PlacedRecord = tuple[Any, str]
_LISTS_OF_TURNS = {"messages", "turns", "utterances", "narratives", "conversations", "conversation"}
_LISTS_OF_TURNS |= {"dialog", "dialogs", "dialogue", "dialogues", "chat"}


def records_table(name: str, records: Callable[[], Iterable[PlacedRecord]], text_column: str | None) -> Table:
    def flat() -> Iterator[tuple[dict[str, Any], str]]:
        numbers = count(1)
        for record, place in records():
            yield from _flatten(record, place, numbers, text_column)

    columns: dict[str, None] = {}
    empty, first_empty = 0, ""
    for values, place in flat():  # any record may bring a new key
        if not values:
            empty, first_empty = empty + 1, first_empty or place
        columns |= dict.fromkeys(values)
        if len(columns) > MAX_COLUMNS:
            raise ValueError(f"{place}: a table may have at most {MAX_COLUMNS:,} columns.")
    if not columns:
        raise ValueError(f"{name} is empty.")
    notes = [f"{first_empty}: left out a record with no turns ({empty:,} in all)."] if empty else []
    return Table(name, list(columns), lambda: (Row(columns | row, place) for row, place in flat() if row), notes)


def read_parquet(source: Source, text_column: str | None) -> Table:
    types: dict[str, pa.DataType] = {}

    def records() -> Iterator[PlacedRecord]:
        try:
            with pq.ParquetFile(source.path, buffer_size=1 << 20, pre_buffer=False) as file:
                types.update((field.name, field.type) for field in file.schema_arrow)
                if len(types) < len(file.schema_arrow):
                    raise ValueError(f"{source.name} has two columns of the same name. Rename one.")
                rows = (row for batch in file.iter_batches(1024) for row in batch.to_pylist())
                yield from ((row, f"{source.name}, row {number}") for number, row in enumerate(rows, 1))
        except (pa.ArrowException, OSError) as error:
            raise ValueError(f"{source.name} cannot be read as Parquet: {error}") from None

    table = records_table(source.name, records, text_column)
    table.types = types if list(types) == table.columns else {}  # unpacking lists of turns changes the columns
    return table


def _flatten(
    record: Any, place: str, numbers: Iterator[int], text_column: str | None
) -> Iterator[tuple[dict[str, Any], str]]:
    """A turn gives itself. A dialog gives its turns, each with the dialog's other fields and a dialog number."""
    if not isinstance(record, dict):
        record = {"messages" if isinstance(record, list) else "text": record}
    key = _turns_key(record, place, text_column)
    if key is None:
        yield _as_meta_meant(record) if {"sender_name", "timestamp_ms"} <= record.keys() else record, place
        return

    turns = record[key]
    shared = {name: value for name, value in record.items() if name != key}
    if not turns:
        yield {}, place
    bare_texts = all(isinstance(turn, str) for turn in turns)  # then a list as long beside them has a value a turn
    beside = [name for name, value in shared.items() if bare_texts and type(value) is list and len(value) == len(turns)]
    if bare_texts:
        turns = [{text_column or "text": turn} for turn in turns]
    own_keys = {name for turn in turns for name in (turn if isinstance(turn, dict) else ["text"])}
    dialog = None
    for at, turn in enumerate(turns):
        fields = shared | {name: shared[name][at] for name in beside}
        for values, inner in _flatten(turn, f"{place}, item {at + 1}", numbers, text_column):
            if not values:
                yield values, inner
                continue
            row = {f"record_{name}" if name in own_keys or name in values else name: fields[name] for name in fields}
            row |= values
            if not any(_has_role(name, "dialog") for name in row):
                dialog = dialog or next(numbers)
                row = {"dialog_id": dialog} | row
            yield row, inner


def _turns_key(record: dict[str, Any], place: str, text_column: str | None) -> str | None:
    lists = [key for key, value in record.items() if isinstance(value, list)]
    if not lists or isinstance(record.get(text_column or ""), str):
        return None
    keys = [key for key in lists if plain_name(key) in _LISTS_OF_TURNS]
    is_message = "timestamp_ms" in record  # one of only photos has no text
    if not keys and not is_message and not any(key == text_column or _has_role(key, "text") for key in record):
        keys = [key for key in lists if record[key] and isinstance(record[key][0], dict)]  # {"data": [...]}
    if not keys and not any(_has_role(key, "speaker") for key in record if key not in lists):
        texts = [key for key in lists if record[key] and all(isinstance(item, str) for item in record[key])]
        keys = [key for key in texts if key == text_column or _has_role(key, "text")]  # {"text": ["Hi", "Bye"]}
    if len(keys) > 1:
        raise ValueError(f"{place}: {keys} could each be the list of turns. Keep one of them.")
    return keys[0] if keys else None


def _as_meta_meant(message: dict[str, Any]) -> dict[str, Any]:
    """Messenger and Instagram export each byte of UTF-8 as a character of its own."""
    with suppress(UnicodeError):  # a copy that has been repaired already
        texts = {key: value for key, value in message.items() if isinstance(value, str)}
        return message | {key: text.encode("latin-1").decode() for key, text in texts.items()}
    return message


_has_role = lru_cache(4096)(is_usual_name)
