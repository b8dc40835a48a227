"""From nested records, as JSON and Parquet hold them, to one row a turn."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import Any

from .columns import is_usual_name, plain_name
from .json_values import PlacedRecord
from .source import Source
from .spool import Spool
from .table import MAX_COLUMNS, Row, Table

_LISTS_OF_TURNS = {"messages", "turns", "utterances", "narratives", "conversations", "conversation"}
_LISTS_OF_TURNS |= {"dialog", "dialogs", "dialogue", "dialogues", "chat"}


def rows_table(name: str, rows: Iterable[Row]) -> Table:
    """A table of rows of which any may bring a new column. They are read once, and wait in a spool."""
    columns: dict[str, None] = {}
    spool: Spool[tuple[dict[str, Any], str, bool]] = Spool()
    empty, first_empty = 0, ""
    for values, place, spoken in rows:
        if not values:
            empty, first_empty = empty + 1, first_empty or place
            continue
        spool.append((values, place, spoken))
        if not values.keys() <= columns.keys():
            columns |= dict.fromkeys(values)
            if len(columns) > MAX_COLUMNS:
                raise ValueError(f"{place}: a table may have at most {MAX_COLUMNS:,} columns.")
    if not columns:
        raise ValueError(f"{name} is empty.")
    notes = [f"{first_empty}: left out a record with no turns ({empty:,} in all)."] if empty else []
    return Table(name, list(columns), lambda: (Row(columns | row[0], row[1], row[2]) for row in spool), notes)


def records_table(name: str, records: Iterable[PlacedRecord], text_column: str | None) -> Table:
    numbers = count(1)
    flat = (row for record, place in records for row in _flatten(record, place, numbers, text_column))
    return rows_table(name, (Row(values, place) for values, place in flat))


def read_parquet(source: Source, text_column: str | None) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types: dict[str, pa.DataType] = {}

    def records() -> Iterator[PlacedRecord]:
        try:
            with source.open() as stream, pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False) as file:
                types.update((field.name, field.type) for field in file.schema_arrow)
                if len(types) < len(file.schema_arrow):
                    raise ValueError("two columns have the same name. Rename one.")
                rows = (row for batch in file.iter_batches(1024, use_threads=False) for row in batch.to_pylist())
                yield from ((row, f"{source.name}, row {number}") for number, row in enumerate(rows, 1))
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise ValueError(f"{source.name} cannot be read as Parquet: {error}") from None

    table = records_table(source.name, records(), text_column)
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
        yield record, place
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
    if not keys and not any(key == text_column or _has_role(key, "text") for key in record):
        keys = [key for key in lists if record[key] and isinstance(record[key][0], dict)]  # {"data": [...]}
    if not keys and not any(_has_role(key, "speaker") for key in record if key not in lists):
        texts = [key for key in lists if record[key] and all(isinstance(item, str) for item in record[key])]
        keys = [key for key in texts if key == text_column or _has_role(key, "text")]  # {"text": ["Hi", "Bye"]}
    if len(keys) > 1:
        raise ValueError(f"{place}: {keys} could each be the list of turns. Keep one of them.")
    return keys[0] if keys else None


_has_role = lru_cache(4096)(is_usual_name)
