"""Zip files, of which Word's and Excel's are two kinds. Nothing is unpacked to disk."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from .source import Source

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_MEMBERS = 200_000
ZIP_MAGIC = b"PK\3\4"
# RuntimeError is how zipfile asks for a password, and the base of NotImplementedError.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, OverflowError)
_UTF8_NAME = 0x800


def check_unpacked_size(members: Iterable[zipfile.ZipInfo], limit: int) -> None:
    """zipfile unpacks no more than a member declares, and a little at a time only for these two methods."""
    members = list(members)
    if len(members) > MAX_MEMBERS:
        raise zipfile.BadZipFile(f"it holds more than {MAX_MEMBERS:,} files, which is the limit")
    if sum(member.file_size for member in members) > limit:
        raise zipfile.BadZipFile(f"it unpacks to more than {limit:,} bytes, which is the limit")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise zipfile.BadZipFile("it is compressed by another method than the usual Deflate")


def member_names(source: Source) -> list[str]:
    with _readable(source.name, ValueError), source.open() as stream, zipfile.ZipFile(stream) as archive:
        return archive.namelist()


@contextmanager
def open_members(source: Source, suffixes: tuple[str, ...]) -> Iterator[dict[str, Source]]:
    """Each file of a zip by its path. Only those with `suffixes` count towards the limit: photos are never read."""
    with source.open() as stream:
        with _readable(source.name, ValueError):
            archive = zipfile.ZipFile(stream)
            members = {_path(member): member for member in archive.infolist() if member.filename[-1:] not in "/"}
            check_unpacked_size(
                (member for path, member in members.items() if path.lower().endswith(suffixes)), MAX_UNPACKED_BYTES
            )
        yield {
            path: Source(f"{source.name}/{path}", partial(_open, source.name, archive, member), source.chosen_encoding)
            for path, member in members.items()
        }


@contextmanager
def _open(name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with _readable(name, ValueError):
        stream = archive.open(member)
    with _readable(name), stream:  # a ValueError from here on is the reader's own
        yield stream


@contextmanager
def _readable(name: str, *more: type[Exception]) -> Iterator[None]:
    causes: tuple[type[Exception], ...] = (*DAMAGE, *more)
    try:
        yield
    except causes as error:
        raise ValueError(f"{name} cannot be read as a zip file ({error}). Unzip it, and name the folder.") from None


def _path(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and some Windows programs write backslashes."""
    path = member.filename
    if not member.flag_bits & _UTF8_NAME:
        path = path.encode("cp437", "replace").decode(errors="replace")
    return path.replace("\\", "/").lstrip("/")
