"""From what a user names, be it files, folders or zips, to tables."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from .apps import JSON_APPS
from .apps.app import Folder
from .archives import open_members
from .diaries import date_in_front_matter, date_in_name, dated_files, read_diary
from .formats import SUFFIXES, as_text_if_word, is_archive, open_table
from .source import Source
from .table import Options, Table
from .times import TimeReader

_ENTRY_SUFFIXES = (".txt", ".md", ".markdown", ".docx")
_MAX_DEPTH = 8  # of the folders in which an app's export is looked for
_WHATSAPP_CHAT = re.compile(r"_chat\.txt|.*WhatsApp.*\.txt")


def open_tables(
    inputs: Iterable[str | Path | Source],
    options: Options,
    narratives: bool = False,
    tell: Callable[[str], object] = lambda note: None,
) -> Iterator[Table]:
    """The tables in files, folders and zips; "-" is standard input. Read each before asking for the next.

    Args:
        inputs: Paths, or sources such as `Source.of_bytes(upload, "chat.txt")`.
        options: Any of `format`, `delimiter`, `encoding`, `sheet` and `text_column`.
        narratives: Whether plain text is a narrative or a diary, and not a transcript.
        tell: Is told what was left out.

    Returns:
        A table for each file. An app's export of several files is one table, and so are a diary's dated files.

    >>> [table.columns for table in open_tables([Source.of_bytes(b"Ana: Hi", "chat.txt")], {})]
    [['speaker', 'text']]
    """
    return _Opener(options, narratives, tell).tables(inputs)


def list_files(folder: Path) -> list[Path]:
    """The files in a folder and below it that are not hidden."""
    paths = (path for path in folder.rglob("*") if _is_visible(path.relative_to(folder).as_posix()) and path.is_file())
    return sorted(paths, key=lambda path: _natural(path.as_posix()))


class _Opener:
    def __init__(self, options: Options, narratives: bool, tell: Callable[[str], object]) -> None:
        self.options, self.narratives, self.tell = options, narratives, tell
        self.entries: list[tuple[str, str, Source]] = []  # the dated files of a diary
        self.times = TimeReader()

    def tables(self, inputs: Iterable[str | Path | Source]) -> Iterator[Table]:
        inputs = list(dict.fromkeys(each if isinstance(each, Source) else Path(each) for each in inputs))
        for each in inputs:
            if isinstance(each, Path) and str(each) != "-":
                each.stat()  # a missing file is reported before any other is read
        encoding = self.options.get("encoding")
        for each in inputs:
            if isinstance(each, Path) and str(each) != "-" and each.is_dir():
                files = {path.relative_to(each).as_posix(): Source.of_path(path, encoding) for path in list_files(each)}
                yield from self._folder(str(each), files, (*SUFFIXES, ".zip"))
            else:
                yield from self._file(each if isinstance(each, Source) else Source.of_path(each, encoding))
        yield from self._diary(str(inputs[0]) if len(inputs) == 1 and isinstance(inputs[0], Path) else "the files")

    def _file(self, source: Source) -> Iterator[Table]:
        if is_archive(source):
            yield from self._zip(source)
            return
        if self.narratives and source.suffix in _ENTRY_SUFFIXES and not self.options.get("format"):
            source = as_text_if_word(source.afresh())
            if date := self._date_of_entry(source):
                self.entries.append((date, source.name, source.afresh()))
                return
        yield open_table(source.afresh(), self.options, self.narratives)

    def _date_of_entry(self, source: Source) -> str | None:
        """None if the file is not one entry. The name of a file with several merely says when they begin."""
        headings = [row.values["date"] for row in islice(read_diary(source) or (), 2)]
        if len(headings) > 1:
            return None
        date = date_in_name(source, self.times) or date_in_front_matter(source, self.times)
        return date or next(filter(self.times.read, headings), None)

    def _zip(self, source: Source) -> Iterator[Table]:
        outside, self.entries = self.entries, []
        with open_members(source, SUFFIXES) as members:
            files = {path: members[path] for path in sorted(filter(_is_visible, members), key=_natural)}
            chats = list(filter(_WHATSAPP_CHAT.fullmatch, files))
            if len(chats) == 1:  # the rest was sent in the chat
                files = {chats[0]: files[chats[0]]}
            yield from self._folder(source.name, files, SUFFIXES)
            yield from self._diary(source.name)
        self.entries = outside

    def _folder(self, name: str, files: Folder, suffixes: tuple[str, ...]) -> Iterator[Table]:
        readable, others = 0, []
        for found in self._exports(name, files, _MAX_DEPTH):
            if isinstance(found, Table):
                yield found
            elif found.suffix in suffixes:
                yield from self._file(found)
            else:
                others.append(found.name)
                continue
            readable += 1
        if not readable:
            raise ValueError(f"{name} holds no file that ends in {', '.join(suffixes)}.")
        if others:
            self.tell(
                f"{name}: left out {len(others):,} files of other kinds, such as {PurePosixPath(others[0]).name}."
            )

    def _exports(self, name: str, files: Folder, depth: int) -> Iterator[Table | Source]:
        """Apps' exports as tables, and the files that belong to none."""
        for app in () if self.options.get("format") else JSON_APPS:
            if (rows := app.folder_rows(files)) is not None:
                yield app.table(name, rows)
                return
        below: dict[str, dict[str, Source]] = {}
        for path, source in files.items():
            folder, _, rest = path.partition("/")
            if rest and depth:
                below.setdefault(folder, {})[rest] = source
            else:
                yield source
        for folder, inside in below.items():
            yield from self._exports(f"{name}/{folder}", inside, depth - 1)

    def _diary(self, name: str) -> Iterator[Table]:
        if self.entries:
            yield dated_files(self.entries[0][1] if len(self.entries) == 1 else name, self.entries)


def _is_visible(path: str) -> bool:
    """Leaves out what macOS and Office put beside real files."""
    return not any(part.startswith((".", "~$", "__MACOSX")) for part in path.split("/"))


def _natural(path: str) -> str:
    """2.txt before 10.txt."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)
