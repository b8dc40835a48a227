"""A file, a member of a zip, an upload or standard input, as bytes or text that can be read more than once."""

import io
import json
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import IO, Any

from .table import MAX_RECORD_CHARACTERS

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

_UNREADABLE = re.compile("[\0\udc80-\udcff]")  # surrogateescape leaves the latter where bytes did not decode
_FENCE = re.compile(r"```\w*\s*")
_SAMPLE_CHARACTERS, _SAMPLE_LINES = 200_000, 500


class Source:
    """`name` is for messages, and its suffix helps to tell the format. Nothing is opened until it is needed."""

    def __init__(self, name: str, opener: Opener, encoding: str | None = None) -> None:
        self.name, self.open, self.chosen_encoding = name, opener, encoding
        self.suffix = PurePath(name).suffix.lower()

    @classmethod
    def of_path(cls, path: str | Path, encoding: str | None = None) -> Source:
        """A file, or standard input as "-"."""
        if str(path) == "-":
            return cls("standard input", _copy_of(nullcontext(sys.stdin.buffer)), encoding)
        path = Path(path)
        return cls(str(path), _copy_of(path.open("rb")) if path.is_fifo() else lambda: path.open("rb"), encoding)

    @classmethod
    def of_bytes(cls, content: bytes, name: str, encoding: str | None = None) -> Source:
        return cls(name, partial(io.BytesIO, content), encoding)

    def afresh(self) -> Source:
        """Without the sample that this one holds, which a folder of many files could not afford."""
        return Source(self.name, self.open, self.chosen_encoding)

    @cached_property
    def magic(self) -> bytes:
        with self.open() as stream:
            return stream.read(4)

    def pieces(self, size: int) -> Iterator[tuple[int, str]]:
        encoding = self.chosen_encoding or json.detect_encoding(self.magic)  # what the byte-order mark says, or UTF-8
        is_fenced = self.magic.startswith(b"```")  # copied from a chat or a read-me
        with self.open() as stream:
            for number, piece in decode(stream, self.name, encoding, size):
                if "\0" in piece or not piece.isascii():
                    piece = checked_line(piece, self.name, number, encoding)
                yield number, "\n" if is_fenced and _FENCE.fullmatch(piece) else piece

    def lines(self) -> Iterator[str]:
        for number, line in self.pieces(MAX_RECORD_CHARACTERS + 1):
            if len(line) > MAX_RECORD_CHARACTERS:
                raise too_long(self.place(number))
            yield line

    @cached_property
    def sample(self) -> list[str]:
        """The first lines, from which the layout is told."""
        lines, length = [], 0
        for _, line in self.pieces(_SAMPLE_CHARACTERS):
            lines.append(line)
            length += len(line)
            if length >= _SAMPLE_CHARACTERS or len(lines) >= _SAMPLE_LINES:
                break
        return lines

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"


def decode(stream: IO[bytes], name: str, encoding: str, size: int) -> Iterator[tuple[int, str]]:
    """Numbered lines with their endings as "\\n"; a line longer than `size` comes in several pieces."""
    number = 1
    try:
        with io.TextIOWrapper(stream, encoding, errors="surrogateescape") as text:
            while piece := text.readline(size):
                yield number, piece
                number += piece[-1] == "\n"
    except UnicodeError:
        raise _wrong_encoding(name, number, encoding) from None
    except LookupError:
        raise ValueError(f"--encoding {encoding} is not a known text encoding.") from None


def checked_line(line: str, name: str, number: int, encoding: str) -> str:
    """A line from `decode`, unless it holds what is no text."""
    if found := _UNREADABLE.search(line):
        if found[0] == "\0":
            raise ValueError(f"{name}, line {number}: a NUL byte, so the file is binary or needs --encoding.")
        raise _wrong_encoding(name, number, encoding)
    return line.removeprefix("\ufeff")  # joined files have a mark at each joint


def too_long(place: str, limit: int = MAX_RECORD_CHARACTERS) -> ValueError:
    return ValueError(f"{place}: a record may have at most {limit:,} characters.")


def _wrong_encoding(name: str, number: int, encoding: str) -> ValueError:
    return ValueError(
        f"{name}, line {number}: this is not {encoding} text. Save the file as UTF-8, or name its encoding with "
        "--encoding (Excel on Windows often writes cp1252)."
    )


def _copy_of(pipe: AbstractContextManager[IO[bytes]]) -> Opener:
    """The copy has no name, so nothing is left of it however the process ends, and it is never opened again."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as its opener
    with pipe as stream:
        shutil.copyfileobj(stream, copy)
    size = copy.tell()

    def opener() -> IO[bytes]:
        return io.BufferedReader(_View(copy, size))

    weakref.finalize(opener, copy.close)
    return opener


class _View(io.RawIOBase):
    """One reader's own position in a file that several read."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self.file, self.size, self.position = file, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = self.file.seek(offset + (0, self.position, self.size)[whence])
        return self.position

    def readinto(self, buffer: Any) -> int:
        self.file.seek(self.position)
        content = self.file.read(len(buffer))
        buffer[: len(content)] = content
        self.position += len(content)
        return len(content)
