"""JSON and JSON Lines, one record at a time, so that neither has to fit in memory."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .source import Source, too_long
from .table import MAX_NESTING

PlacedRecord = tuple[Any, str]

MAX_JSON_CHARACTERS = 250_000_000  # in one record, which an app's export of a whole account may be
OPENS_AS_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"])')
_CHUNK = 1 << 16
_HALF = re.compile("[\ud800-\udfff]")
_SPACE = re.compile(r"\s*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def json_records(source: Source) -> Iterator[PlacedRecord]:
    """The items of a file that is one array; otherwise its top-level values, however they are laid out."""
    cursor = _Cursor(source.name, source.pieces(_CHUNK))
    if cursor.peek() == "[" and not _is_json_lines(source):
        cursor.take("[")
        while cursor.peek() != "]":
            yield cursor.record()
            if cursor.peek() != "]":
                cursor.take(",")
        cursor.take("]")
        if cursor.peek():
            raise ValueError(f"{source.place(cursor.line)}: this is not valid JSON (more follows the closing ']').")
    while cursor.peek():
        yield cursor.record()


def first_record(source: Source) -> Any:
    """What tells one app's export from another's. None for an empty array."""
    return next(json_records(source), (None, ""))[0]


def json_line(name: str, number: int, line: str) -> Any:
    cursor = _Cursor(name, iter([(number, line)]), number)
    cursor.peek()
    value, place = cursor.record()
    if cursor.peek():
        raise ValueError(f"{place}: this is not valid JSON (more follows the first value).")
    return value


def _is_json_lines(source: Source) -> bool:
    """Whether the first line is a whole array and more follows it: one dialog a line."""
    last = ""
    first_line = None
    for number, piece in source.pieces(_CHUNK):
        if piece := piece.strip():
            if first_line not in (None, number):
                return last == "]" and piece[0] in "[{"
            first_line, last = number, piece[-1]
    return False


class _Cursor:
    """Feeds the standard decoder from a buffer that holds little more than one record."""

    def __init__(self, name: str, pieces: Iterator[tuple[int, str]], line: int = 1) -> None:
        self.name, self.pieces = name, pieces
        self.decoder = json.JSONDecoder(object_pairs_hook=_object)
        self.buffer, self.at, self.line = "", 0, line

    def peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while True:
            self._move_to(_SPACE.match(self.buffer, self.at).end())  # type: ignore[union-attr]
            if self.at < len(self.buffer) or not self._read_more():
                return self.buffer[self.at : self.at + 1]

    def take(self, expected: str) -> None:
        if self.peek() != expected:
            raise ValueError(f"{self._place()}: this is not valid JSON (expecting {expected!r} or ']').")
        self.at += 1

    def record(self) -> PlacedRecord:
        place = self._place()
        while True:
            try:
                value, end = self.decoder.raw_decode(self.buffer, self.at)
            except json.JSONDecodeError as error:
                line = self.line + self.buffer.count("\n", self.at, error.pos)
                if "\n" in self.buffer[error.pos :] or not self._read_more():  # so not merely cut off by the buffer
                    raise ValueError(f"{self.name}, line {line}: this is not valid JSON ({error.msg}).") from None
            except RecursionError:
                raise _too_deep(place) from None
            except ValueError as error:
                raise ValueError(f"{place}: {error}") from None
            else:
                break
        raw = self.buffer[self.at : end]
        self._move_to(end)
        if raw.count("[") + raw.count("{") > MAX_NESTING and _depth(value) > MAX_NESTING:
            raise _too_deep(place)
        if _SURROGATE_ESCAPE.search(raw) and _HALF.search(json.dumps(value, ensure_ascii=False)):
            raise ValueError(f"{place}: a \\u escape is half of an emoji or other character. Remove or complete it.")
        return value, place

    def _place(self) -> str:
        return f"{self.name}, line {self.line}"

    def _move_to(self, end: int) -> None:
        self.line += self.buffer.count("\n", self.at, end)
        self.at = end

    def _read_more(self) -> bool:
        parts = [self.buffer[self.at :]]
        if len(parts[0]) > MAX_JSON_CHARACTERS:
            raise too_long(self._place(), MAX_JSON_CHARACTERS)
        missing = max(_CHUNK, min(len(parts[0]), MAX_JSON_CHARACTERS - len(parts[0])))  # doubling keeps it linear
        for _, piece in self.pieces:
            parts.append(piece)
            if (missing := missing - len(piece)) <= 0:
                break
        self.buffer, self.at = "".join(parts), 0
        return len(parts) > 1


def _too_deep(place: str) -> ValueError:
    return ValueError(f"{place}: JSON may be nested at most {MAX_NESTING} levels deep.")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("an object has the same key twice, so one value would be lost.")
    return fields


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        level = [child for each in level for child in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth
