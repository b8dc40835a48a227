"""Standard input, a line at a time and without waiting for the next."""

import sys
from collections.abc import Iterator

from .json_values import OPENS_AS_JSON, json_line
from .openings import split_line
from .source import decode, too_long
from .table import MAX_RECORD_CHARACTERS, Row

_NAME = "standard input"


def live_rows(encoding: str | None = None, format: str | None = None, narratives: bool = False) -> Iterator[Row]:
    """A row for each line that holds a JSON object, `Name: text` or bare text. `format` allows only one of these."""
    if format not in (None, "json", "jsonl", "transcript", "lines"):
        raise ValueError(f"--live reads the formats jsonl, transcript and lines, not {format}.")
    for number, line in decode(sys.stdin.buffer, _NAME, encoding or "utf-8", MAX_RECORD_CHARACTERS + 1):
        place = f"{_NAME}, line {number}"
        if len(line) > MAX_RECORD_CHARACTERS:
            raise too_long(place)
        if not (line := line.strip()):
            continue
        is_json = OPENS_AS_JSON.match(line) and (line.startswith("{") or line.endswith("]"))
        if format in ("json", "jsonl") or (format is None and is_json):
            record = json_line(_NAME, number, line)
            if not isinstance(record, dict | str):
                raise ValueError(f"{place}: --live takes one turn a line, as a JSON object.")
            yield Row(record if isinstance(record, dict) else {"text": record}, place)
        elif format != "lines" and not narratives and (parts := split_line(line)):
            time, speaker, text, _ = parts
            yield Row(({"time": time} if time else {}) | {"speaker": speaker, "text": text}, place)
        else:
            yield Row({"text": line}, place)
