"""Standard input, a line at a time and without waiting for the next."""

import sys
from collections.abc import Iterator

from .json_values import OPENS_AS_JSON, json_line
from .openings import split_line
from .source import checked_line, decode, too_long
from .table import MAX_RECORD_CHARACTERS, Row

_NAME = "standard input"


def live_rows(encoding: str | None, format: str | None, narratives: bool) -> Iterator[Row | ValueError]:
    """For each line a row, or what is wrong with it. A line is a JSON object, `Name: text` or bare text.

    `format` allows only one of these.
    """
    if format not in (None, "json", "jsonl", "transcript", "lines"):
        raise ValueError(f"--live reads the formats jsonl, transcript and lines, not {format}.")
    encoding, answered = encoding or "utf-8", 0
    for number, line in decode(sys.stdin.buffer, _NAME, encoding, MAX_RECORD_CHARACTERS + 1):
        if number == answered or not line.strip():  # the former is the rest of a line that was too long
            continue
        answered = number
        try:
            yield _row(checked_line(line, _NAME, number, encoding), number, format, narratives)
        except ValueError as error:
            yield error


def _row(line: str, number: int, format: str | None, narratives: bool) -> Row:
    place = f"{_NAME}, line {number}"
    if len(line) > MAX_RECORD_CHARACTERS:
        raise too_long(place)
    line = line.strip()
    is_json = OPENS_AS_JSON.match(line) and (line.startswith("{") or line.endswith("]"))
    if format in ("json", "jsonl") or (format is None and is_json):
        record = json_line(_NAME, number, line)
        if not isinstance(record, dict | str):
            raise ValueError(f"{place}: --live takes one turn a line, as a JSON object.")
        return Row(record if isinstance(record, dict) else {"text": record}, place)
    if format != "lines" and not narratives and (parts := split_line(line)):
        time, speaker, text, _ = parts
        return Row(({"time": time} if time else {}) | {"speaker": speaker, "text": text}, place)
    return Row({"text": line}, place)
