"""Choosing the reader for a file, and the files of a folder."""

import re
from functools import partial
from pathlib import Path

from .delimited import delimited_header, read_delimited
from .excel import read_excel
from .json_values import OPENS_AS_JSON, json_records
from .records import read_parquet, records_table
from .source import Source
from .table import Table
from .transcript import is_transcript, read_lines, read_text, read_transcript

_BY_MAGIC = {b"PAR1": "parquet", b"PK\3\4": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}  # the last is .xls, to be refused
_BY_SUFFIX = {".csv": "csv", ".tsv": "csv", ".xlsx": "xlsx", ".xlsm": "xlsx", ".xls": "xlsx", ".parquet": "parquet"}
_BY_SUFFIX |= {".json": "json", ".jsonl": "json", ".ndjson": "json"}
_REMEDIES = {".zip": "Unzip it, and name the chat's file."}
_REMEDIES |= dict.fromkeys((".html", ".htm", ".pdf", ".docx", ".doc", ".rtf"), "Save or export it as plain text.")
_TITLES = ("Transcript", "Transcription", "Story", "Essay", "Review", "Narrative")  # each could also name a column


def open_table(
    path: str | Path,
    *,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    format: str | None = None,
    text_column: str | None = None,
    narratives: bool = False,
) -> Table:
    """Open a file, or standard input as "-". For a folder, open each of `list_files(folder)`.

    `format` is told from the name and the content unless given. `text_column` helps to find a header whose names
    are unusual. With `narratives`, plain text is one row and not a transcript.
    """
    source = Source(path, encoding)
    match format or _detect_format(source, delimiter, text_column, narratives):
        case "csv":
            return read_delimited(source, delimiter, text_column)
        case "tsv":
            return read_delimited(source, delimiter or "\t", text_column)
        case "xlsx":
            return read_excel(source, sheet, text_column)
        case "json" | "jsonl":
            return records_table(source.name, partial(json_records, source), text_column)
        case "parquet":
            return read_parquet(source, text_column)
        case "transcript":
            return read_transcript(source)
        case "lines":
            table = read_lines(source)
            table.notes += [] if format else [f"{source.name} names no speakers, so each line was read as a turn."]
            return table
        case "text":
            return read_text(source)
    raise ValueError(f"Unknown format {format!r}. Choose csv, tsv, xlsx, json, parquet, transcript, lines or text.")


def list_files(path: str | Path) -> tuple[list[Path], list[Path]]:
    """The files to read under a folder, by name, and those of other kinds. A file gives itself."""
    path = Path(path)
    if str(path) != "-":
        path.stat()  # a missing file is reported before any other is read
    if not path.is_dir():
        return [path], []
    files = sorted(
        (
            file
            for file in path.rglob("*")
            if file.is_file() and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        ),
        key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file)),  # 2.txt before 10.txt
    )
    suffixes = [*_BY_SUFFIX, ".txt"]
    readable = [file for file in files if file.suffix.lower() in suffixes]
    if not readable:
        raise ValueError(f"The folder {path} holds no file that ends in {', '.join(suffixes)}.")
    return readable, [file for file in files if file.suffix.lower() not in suffixes]


def _detect_format(source: Source, delimiter: str | None, text_column: str | None, narratives: bool) -> str:
    if source.suffix in _REMEDIES:
        raise ValueError(f"{source.name}: {source.suffix} files are not read. {_REMEDIES[source.suffix]}")
    if known := _BY_MAGIC.get(source.magic) or _BY_SUFFIX.get(source.suffix):
        return known
    if OPENS_AS_JSON.match("".join(source.sample())):
        return "json"
    header = delimited_header(source, delimiter, text_column)
    if header is None:
        raise ValueError(f"{source.name} is empty.")
    # Prose has commas too, so only a header that is unmistakable makes plain text a table.
    on_top = header.rows_above == 0 and (len(header.cells) > 1 or not (source.suffix or header.cells[0] in _TITLES))
    on_top &= not any(cell.startswith(" ") for cell in header.cells)
    if delimiter or (header.text_at is not None and (text_column or on_top or header.known_names > 1)):
        return "csv"
    if narratives:
        return "text"
    return "transcript" if is_transcript(source) else "lines"
