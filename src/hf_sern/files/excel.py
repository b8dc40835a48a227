"""Excel workbooks (.xlsx)."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from .grid import NumberedCells, find_header, grid_table
from .source import Source
from .table import Table

MAX_UNPACKED_BYTES = 2_000_000_000


def read_excel(source: Source, sheet: str | None, text_column: str | None) -> Table:
    with _workbook(source) as book:
        titles = [each.title for each in book.worksheets]
        visible = [each.title for each in book.worksheets if each.sheet_state == "visible"]
    wanted = visible if sheet is None else [title for title in titles if title.casefold() == sheet.casefold()]
    if not wanted:
        raise ValueError(f"{source.name} has no sheet {sheet!r}. Choose one of {titles} with --sheet.")

    headers = {title: header for title in wanted if (header := find_header({"": _grid(source, title)}, text_column))}
    choices = [title for title, header in headers.items() if header.text_at is not None] or list(headers)
    if not choices:
        raise ValueError(f"{source.name} is empty.")
    if len(choices) > 1:
        raise ValueError(f"{source.name} has several sheets of data. Choose one of {choices} with --sheet.")

    title = choices[0]
    name = source.name if len(titles) == 1 else f"{source.name}, sheet {title}"
    # A sheet's rows end at their last value, so they are brought to one width: no cell can be out of place here.
    width = max(len(cells) for _, cells in _grid(source, title))
    grid = partial(_grid, source, title, width)
    header = headers[title]._replace(cells=_padded(list(headers[title].cells), width))
    table = grid_table(name, "row", grid, header, empty=None)
    if others := [other for other in headers if other != title]:
        table.notes.append(f"{source.name}: read the sheet {title!r} and not {others}; --sheet chooses another.")
    return table


@contextmanager
def _workbook(source: Source, computed: bool = False) -> Iterator[Any]:
    try:
        with source.path.open("rb") as stream:
            if sum(part.file_size for part in zipfile.ZipFile(stream).infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
            with warnings.catch_warnings(action="ignore"):  # about styles, which we do not need
                book = openpyxl.load_workbook(stream, read_only=True, data_only=computed)
            yield book
    except (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, ValueError, OSError) as error:
        raise ValueError(
            f"{source.name} cannot be read as an Excel workbook ({error}). Save it as .xlsx or CSV, with no password."
        ) from None


def _cells(source: Source, title: str, computed: bool) -> Iterator[tuple[int, Any]]:
    with _workbook(source, computed) as book:
        book[title].reset_dimensions()  # some programs declare too small a range, which would hide rows
        yield from enumerate(book[title].iter_rows(), 1)


def _grid(source: Source, title: str, width: int = 0) -> Iterator[NumberedCells]:
    computed_rows = _cells(source, title, computed=True)  # opened only once a formula is met
    for number, cells in _cells(source, title, computed=False):
        if any(cell.data_type == "f" for cell in cells):
            computed = next(row for at, row in computed_rows if at == number)
            # A message such as "=)" is stored as a formula without a value: its text is what was typed.
            cells = [
                typed if result.value is None or result.data_type == "e" else result
                for typed, result in zip(cells, computed, strict=True)
            ]
        yield number, _padded([_value(cell) for cell in cells], width)


def _value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return unescape(cell.value).replace("\r\n", "\n")
    if type(cell.value) is int and len(cell.number_format) > 1 and not cell.number_format.strip("0"):
        return str(cell.value).zfill(len(cell.number_format))  # shown to the user as 007
    return cell.value


def _padded(cells: list[Any], width: int) -> list[Any]:
    return cells + [None] * (width - len(cells))
