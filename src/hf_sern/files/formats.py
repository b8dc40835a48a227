"""Choosing the reader for one file."""

from .apps import JSON_APPS, TABLE_APPS, TEXT_APPS, App, dayone
from .archives import ZIP_MAGIC, member_names
from .blocks import filled_sample
from .delimited import delimited_header, read_delimited
from .diaries import read_diary
from .excel import read_excel
from .json_values import OPENS_AS_JSON, first_record, json_records
from .records import read_parquet, records_table
from .source import Source
from .table import Options, Table
from .transcript import is_transcript, read_lines, read_text, read_transcript
from .word import word_text

FORMATS = ("csv", "tsv", "xlsx", "json", "jsonl", "parquet", "transcript", "lines", "text")
TEXT_SUFFIXES = (".txt", ".md", ".markdown", ".docx", ".vtt", ".srt", ".sbv")
_BY_MAGIC = {b"PAR1": "parquet", ZIP_MAGIC: "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}  # the last is .xls, to be refused
_BY_SUFFIX = {".csv": "csv", ".tsv": "csv", ".xlsx": "xlsx", ".xlsm": "xlsx", ".xls": "xlsx", ".parquet": "parquet"}
_BY_SUFFIX |= {".json": "json", ".jsonl": "json", ".ndjson": "json"}
SUFFIXES = (*_BY_SUFFIX, *TEXT_SUFFIXES)
_REMEDIES = dict.fromkeys((".pdf", ".doc", ".rtf", ".odt", ".pages"), "Save or export it as plain text or .docx.")
_REMEDIES |= dict.fromkeys((".html", ".htm"), "Export it as JSON or plain text.")
_REMEDIES |= dict.fromkeys((".ods", ".numbers"), "Save it as .xlsx or CSV.")
_REMEDIES |= dict.fromkeys((".ass", ".ssa", ".ttml"), "Save it as .srt or .vtt.")
_REMEDIES |= dict.fromkeys((".gz", ".bz2", ".xz", ".7z", ".rar", ".tar"), "Unpack it first.")
_DIARY_TASKS = "--task state-of-mind or narrative-sentiment reads its entries."
_TITLES = ("Transcript", "Transcription", "Story", "Essay", "Review", "Narrative", "Diary", "Journal", "Notes")


def open_table(source: Source, options: Options, narratives: bool = False) -> Table:
    """One file's rows. With `narratives`, plain text is a narrative or a diary, and not a transcript.

    Of the `options`, `format` is told from the name and the content unless given, and `text_column` helps to find a
    header whose names are unusual.
    """
    format, delimiter, text_column = map(options.get, ("format", "delimiter", "text_column"))
    source = as_text_if_word(source)
    match format or _detect_format(source, delimiter, text_column):
        case "csv":
            table = read_delimited(source, delimiter, text_column)
            return (None if format or delimiter else _export(source, TABLE_APPS, table)) or table
        case "tsv":
            return read_delimited(source, delimiter or "\t", text_column)
        case "xlsx":
            return read_excel(source, options.get("sheet"), text_column)
        case "json" | "jsonl":
            export = None if format else _export(source, JSON_APPS, first_record(source))
            if export and export.kind == dayone.APP.kind and not narratives:
                raise ValueError(f"{source.name} is {export.kind}, which holds no dialog. {_DIARY_TASKS}")
            if export and text_column in (None, *export.columns):
                return export
            return records_table(source.name, json_records(source), text_column)
        case "parquet":
            return read_parquet(source, text_column)
        case "transcript":
            return _export(source, TEXT_APPS, filled_sample(source)) or read_transcript(source)
        case "lines":
            return read_lines(source)
        case "text":
            return read_text(source)
        case None if narratives:
            return read_diary(source) or read_text(source)
        case None:
            export = _export(source, TEXT_APPS, filled_sample(source))
            return export or (read_transcript(source) if is_transcript(source) else _lines(source))
    raise ValueError(f"Unknown format {format!r}. Choose one of {', '.join(FORMATS)}.")


def _lines(source: Source) -> Table:
    table = read_lines(source)
    if read_diary(source):
        table.notes.append(f"{source.name} looks like a diary. {_DIARY_TASKS}")
    return table


def as_text_if_word(source: Source) -> Source:
    if source.magic == ZIP_MAGIC and (source.suffix == ".docx" or _has_part(source, "word/")):
        return word_text(source)
    return source


def is_archive(source: Source) -> bool:
    """A zip of other files, as opposed to a document that is stored as one."""
    if source.suffix == ".zip":
        return True
    is_named = source.suffix in (*SUFFIXES, *_REMEDIES)
    return not is_named and source.magic == ZIP_MAGIC and not _has_part(source, "[Content_Types].xml")


def _has_part(source: Source, start: str) -> bool:
    return source.suffix not in _BY_SUFFIX and any(name.startswith(start) for name in member_names(source))


def _export(source: Source, apps: tuple[App, ...], sign: object) -> Table | None:
    app = next((app for app in apps if sign and app.recognises(sign)), None)
    return app.table(source.name, app.rows(source)) if app else None


def _detect_format(source: Source, delimiter: str | None, text_column: str | None) -> str | None:
    """None for plain text."""
    if source.suffix in _REMEDIES:
        raise ValueError(f"{source.name}: {source.suffix} files are not read. {_REMEDIES[source.suffix]}")
    if known := _BY_MAGIC.get(source.magic) or _BY_SUFFIX.get(source.suffix):
        return known
    if OPENS_AS_JSON.match("".join(source.sample)):
        return "json"
    header = delimited_header(source, delimiter, text_column)
    if header is None:
        raise ValueError(f"{source.name} is empty.")
    # Prose has commas too, so only a header that is unmistakable makes plain text a table.
    on_top = header.rows_above == 0 and (len(header.cells) > 1 or not (source.suffix or header.cells[0] in _TITLES))
    on_top &= not any(cell.startswith(" ") for cell in header.cells)
    is_table = delimiter or (header.text_at is not None and (text_column or on_top or header.known_names > 1))
    return "csv" if is_table else None
