"""Day One's JSON export: a journal's entries in Markdown, with their times in UTC."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from hf_sern.files.source import Source
from hf_sern.files.table import Row

from .app import App, Record, first_of, has_keys, records

_PHOTO = re.compile(r"!\[[^\[\]]*\]\(dayone-moment:[^()]*\)\n*")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


def _rows(source: Source) -> Iterator[Row]:
    for journal in records(source):
        for entry in journal.parts("entries"):
            text = _ESCAPE.sub(r"\1", _PHOTO.sub("", entry.text("text"))).strip()
            yield Row({"uuid": entry.text("uuid"), "date": _local_time(entry), "text": text}, entry.place, bool(text))


def _local_time(entry: Record) -> str:
    """An evening's entry belongs to that day, where it was written. In a zone unknown here it stays in UTC."""
    written, zone = entry.text("creationDate"), entry.text("timeZone")
    try:
        return datetime.fromisoformat(written).astimezone(ZoneInfo(zone)).isoformat()
    except ValueError, LookupError, OSError, OverflowError:
        return written


def _recognises(first: Any) -> bool:
    return has_keys(first_of(first, "entries"), "creationDate")


APP = App("a Day One journal", _recognises, _rows, in_order=False)
