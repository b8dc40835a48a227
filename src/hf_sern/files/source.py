"""A file or standard input, as text that can be read more than once."""

import io
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from .table import MAX_RECORD_CHARACTERS

_UNDECODED = re.compile("[\udc80-\udcff]")  # surrogateescape leaves these where bytes did not decode


def decode(stream: BinaryIO, name: str, encoding: str, size: int) -> Iterator[tuple[int, str]]:
    """Numbered lines with their endings as "\\n"; a line longer than `size` comes in several pieces."""
    number = 1
    try:
        with io.TextIOWrapper(stream, encoding, errors="surrogateescape") as text:
            while piece := text.readline(size):
                if "\0" in piece:
                    raise ValueError(f"{name}, line {number}: a NUL byte, so the file is binary or needs --encoding.")
                if _UNDECODED.search(piece):
                    raise UnicodeError
                yield number, piece.removeprefix("\ufeff")  # joined files have a mark at each joint
                number += piece.endswith("\n")
    except UnicodeError:
        raise ValueError(
            f"{name}, line {number}: this is not {encoding} text. Save the file as UTF-8, or name its encoding with "
            "--encoding (Excel on Windows often writes cp1252)."
        ) from None
    except LookupError:
        raise ValueError(f"--encoding {encoding} is not a known text encoding.") from None


class Source:
    def __init__(self, path: str | Path, encoding: str | None = None) -> None:
        from_stdin = str(path) == "-"
        self.name = "standard input" if from_stdin else str(path)
        self.path = Path(path)
        self.suffix = self.path.suffix.lower()
        if from_stdin or self.path.is_fifo():
            self._copy = tempfile.NamedTemporaryFile()  # noqa: SIM115 - lives as long as this source
            with nullcontext(sys.stdin.buffer) if from_stdin else self.path.open("rb") as stream:
                shutil.copyfileobj(stream, self._copy)
            self._copy.flush()
            self.path = Path(self._copy.name)
        with self.path.open("rb") as stream:
            self.magic = stream.read(4)
        self.encoding = encoding or json.detect_encoding(self.magic)  # what the byte-order mark says, or UTF-8

    def pieces(self, size: int) -> Iterator[tuple[int, str]]:
        with self.path.open("rb") as stream:
            yield from decode(stream, self.name, self.encoding, size)

    def lines(self) -> Iterator[str]:
        for number, line in self.pieces(MAX_RECORD_CHARACTERS + 1):
            if len(line) > MAX_RECORD_CHARACTERS:
                raise too_long(self.place(number))
            yield line

    def sample(self, size: int = 200_000) -> list[str]:
        """The first lines, from which the layout is told."""
        lines, length = [], 0
        for _, line in self.pieces(size):
            lines.append(line)
            length += len(line)
            if length >= size or len(lines) >= 500:
                break
        return lines

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"


def too_long(place: str) -> ValueError:
    return ValueError(f"{place}: a record may have at most {MAX_RECORD_CHARACTERS:,} characters.")
