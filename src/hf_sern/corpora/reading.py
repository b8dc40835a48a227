"""Paths, text and digests. These live apart from the builders, in whose modules `datasets` replaces `Path`."""

import csv
import hashlib
import io
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

Readable = Path | zipfile.Path


def local_path(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser()


def visible_files(folder: Path, pattern: str = "*") -> list[Path]:
    """Leaves out what macOS (`._x`) and Office (`~$x`) put beside real files."""
    return sorted(path for path in folder.glob(pattern) if path.is_file() and not path.name.startswith((".", "~$")))


def read_text(path: Readable, encoding: str | None = None, errors: str = "strict") -> str:
    try:
        return path.read_bytes().decode(encoding or "utf-8-sig", errors)
    except (UnicodeDecodeError, LookupError) as error:
        raise ValueError(f"{path} is not {encoding or 'UTF-8'} text: {error}") from None


def read_lines(path: Readable) -> Iterator[tuple[int, str]]:
    """The lines that hold something, with their numbers."""
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), 1):
        if line.strip():
            yield number, line.rstrip("\n")


def published_rows(path: Path, columns: Sequence[str], errors: str = "strict") -> Iterator[tuple[str, list[str]]]:
    """The place and the named cells of each row of a CSV file as its publisher wrote it."""
    rows = csv.DictReader(io.StringIO(read_text(path, errors=errors), newline=""), strict=True)
    try:
        if missing := [column for column in columns if column not in (rows.fieldnames or ())]:
            raise ValueError(f"{path} is not the published file: it has no column {', '.join(missing)}.")
        for row in rows:
            if None in row or None in row.values():
                raise csv.Error("the row and the header differ in length")
            yield f"{path}, line {rows.line_num}", [row[column] for column in columns]
    except csv.Error as error:
        raise ValueError(f"{path}, line {rows.line_num}: {error}.") from None


def look_up[T](value: str, known: Mapping[str, T], what: str, place: str) -> T:
    try:
        return known[value.strip().lower()]
    except KeyError:
        raise ValueError(f"{place}: the {what} {value!r} is none of {', '.join(known)}.") from None


def whole_number(value: str, what: str, place: str) -> int:
    try:
        return int(value)
    except ValueError:
        raise ValueError(f"{place}: the {what} {value!r} is not a whole number.") from None


def digest(files: Iterable[Path], root: Path) -> str:
    """Changes when a file's content, or its name below `root`, does."""
    total = hashlib.sha256()
    for path in sorted(set(files)):
        with path.open("rb") as file:
            total.update(os.fsencode(path.relative_to(root)) + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


@cache
def code_digest() -> str:
    """Covers the code that turns files into rows, so that an upgrade never meets an older version's cache."""
    package = Path(__file__).parents[1]
    shared = [*package.glob("files/**/*.py"), package / "models" / "engine_turns.py"]
    return digest([*package.glob("corpora/**/*.py"), *package.glob("corpora/**/*.txt"), *shared], package)
