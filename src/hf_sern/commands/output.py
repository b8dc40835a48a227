"""Result files: written whole or not at all, never over an input, and with users' text kept as text."""

import csv
import json
import math
import os
import re
import shutil
import sys
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, time
from itertools import batched
from json.encoder import encode_basestring_ascii
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from hf_sern.stopping import scratch_folder

if TYPE_CHECKING:
    import pyarrow as pa

SUFFIXES = (".csv", ".jsonl", ".parquet", ".html")
_FORMULA = re.compile(r"[\t\r]|\s*[=+@＝＋－＠]|\s*-(?!\d+([.,]\d+)?([eE][+-]?\d+)?\Z)")  # -1.5 is only a number
_BEYOND_ASCII = re.compile(r'[^\0-~][^"\\]*')  # and on to the text's end, since each match costs a call
_PARQUET_BATCH = 4096


@dataclass
class Output:
    """Rows to write. A row may lack some of the columns."""

    columns: Sequence[str]
    rows: Callable[[], Iterable[Mapping[str, Any]]]  # called once for each pass
    spread: Mapping[str, Sequence[str]] = field(default_factory=dict)  # dict columns that CSV gives a column a key
    types: Mapping[str, pa.DataType | str] = field(default_factory=dict)  # for Parquet, where they are already known


def check_output(path: str | Path, inputs: Iterable[str | Path] = ()) -> Path:
    """Refuse, before any work is done, a path that cannot or must not be written. "-" is standard input."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(f"The output {path} must end in one of {', '.join(SUFFIXES)}.")
    if not path.resolve().parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.exists() and not path.is_file():
        raise ValueError(f"Cannot write {path}: it is a folder or a device.")
    if not all(os.access(each, os.W_OK) for each in (path.resolve().parent, path) if each.exists()):
        raise PermissionError(f"Cannot write {path}: it, or its folder, is read-only.")
    if path.exists() and any(_is_same_file(path, each) for each in inputs):
        raise ValueError(f"The output {path} is also an input, and would be overwritten. Choose another name.")
    return path


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if the block ends without an error."""
    target = path.resolve()
    with scratch_folder(beside=target.parent) as folder:
        draft = folder / target.name
        yield draft
        if target.exists():
            shutil.copymode(target, draft)  # a private file stays private
        draft.replace(target)


def write_page(path: Path, page: object) -> None:
    with whole_file(path) as draft:
        draft.write_bytes(str(page).encode())


def write_output(path: Path, output: Output) -> None:
    """Write CSV, JSON Lines or Parquet, as the suffix says."""
    write = {".csv": _write_csv, ".jsonl": _write_jsonl, ".parquet": _write_parquet}[path.suffix.lower()]
    with whole_file(path) as draft:
        write(draft, output)


def to_json(value: Any, ascii_only: bool = True) -> str:
    """Strict JSON. In ASCII it is safe on any terminal and in any locale."""
    try:
        text = orjson.dumps(value, _to_text, orjson.OPT_PASSTHROUGH_DATETIME).decode()
    except orjson.JSONEncodeError:  # it takes no number past 64 bits, and no key but text
        return json.dumps(_finite(value), default=_to_text, separators=(",", ":"), ensure_ascii=ascii_only)
    if not ascii_only or (text.isascii() and "\x7f" not in text):
        return text
    return _BEYOND_ASCII.sub(lambda found: encode_basestring_ascii(found[0])[1:-1], text)


def _write_jsonl(path: Path, output: Output) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(to_json(row) + "\n" for row in output.rows())


def _write_csv(path: Path, output: Output) -> None:
    parts = [(column, key) for column in output.columns for key in output.spread.get(column, [""])]
    with path.open("w", encoding="utf-8-sig", newline="") as stream:  # Excel needs the mark to read UTF-8
        writer = csv.writer(stream)
        writer.writerow(_csv_cell(f"{column}.{key}" if key else column) for column, key in parts)
        plan = [(column, output.spread.get(column)) for column in output.columns]
        for row in output.rows():
            cells: list[Any] = []
            for column, keys in plan:
                if keys:
                    cells += map((row.get(column) or {}).get, keys)
                else:
                    cells.append(_csv_cell(row.get(column)))
            writer.writerow(cells)


def _csv_cell(value: Any) -> Any:
    if not isinstance(value, str):
        if value is None or isinstance(value, (int, float)):
            return value if value == value else None
        value = _to_text(value)
    return "'" + value if _FORMULA.match(value) else value


def _write_parquet(path: Path, output: Output) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {column: output.types.get(column, pa.null()) for column in output.columns}
    unknown = types.keys() - output.types.keys()
    for batch in batched(output.rows() if unknown else (), _PARQUET_BATCH, strict=False):
        for column in unknown:
            types[column] = _widen(types[column], [row.get(column) for row in batch])
    schema = pa.schema({column: pa.string() if kind == pa.null() else kind for column, kind in types.items()})
    texts = [column for column, kind in types.items() if kind == pa.string()]
    with pq.ParquetWriter(path, schema) as writer:
        for batch in batched(output.rows(), _PARQUET_BATCH, strict=False):
            rows = [{**row, **{key: _to_text(row[key]) for key in texts if row.get(key) is not None}} for row in batch]
            writer.write_table(pa.Table.from_pylist(rows, schema))


def _widen(kind: pa.DataType, values: list[Any]) -> pa.DataType:
    """A type that holds `values` as well as what `kind` holds. Text holds anything."""
    import pyarrow as pa

    classes = set(map(type, values)) - {type(None)}
    if kind == pa.string() or (len(classes) > 1 and classes != {int, float}):
        return pa.string()
    try:
        schemas = [pa.schema({"column": each}) for each in (kind, pa.array(values).type)]
        wider = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException, OverflowError:
        return pa.string()
    return pa.string() if "struct<>" in str(wider) else wider  # Parquet has no empty struct


def _to_text(value: Any) -> str:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return to_json(value, ascii_only=False) if isinstance(value, dict | list | tuple) else str(value)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _is_same_file(path: Path, other: str | Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()) if str(other) == "-" else Path(other).stat())
    except OSError:  # no such input, or a standard input that is no file
        return False
