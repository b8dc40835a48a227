"""Excel workbooks (.xlsx)."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .archives import DAMAGE, MAX_UNPACKED_BYTES, check_unpacked_size
from .grid import NumberedCells, find_header, grid_table
from .source import Source
from .spool import Spool
from .table import Table

_LAST_ROW = 1_048_576  # Excel's own


def read_excel(source: Source, sheet: str | None, text_column: str | None) -> Table:
    with _workbook(source) as book:
        titles = [each.title for each in book.worksheets]
        visible = [each.title for each in book.worksheets if each.sheet_state == "visible"]
        wanted = visible if sheet is None else [title for title in titles if title.casefold() == sheet.casefold()]
        found = {title: find_header({"": _grid(source, book, title)}, text_column) for title in wanted}
        headers = {title: header for title, header in found.items() if header}
        choices = [title for title, header in headers.items() if header.text_at is not None] or list(headers)
        rows = Spool(_grid(source, book, choices[0]) if len(choices) == 1 else ())
    if not wanted:
        raise ValueError(f"{source.name} has no sheet {sheet!r}. Choose one of {titles} with --sheet.")
    if not choices:
        raise ValueError(f"{source.name} is empty.")
    if len(choices) > 1:
        raise ValueError(f"{source.name} has several sheets of data. Choose one of {choices} with --sheet.")

    title = choices[0]
    name = source.name if len(titles) == 1 else f"{source.name}, sheet {title}"
    # A sheet's rows end at their last value, so they are brought to one width: no cell can be out of place here.
    width = max(len(cells) for _, cells in rows)

    def grid() -> Iterator[NumberedCells]:
        return ((number, [*cells, *[None] * (width - len(cells))]) for number, cells in rows)

    names = next(cells for number, cells in grid() if number == headers[title].number)
    table = grid_table(name, "row", grid, headers[title]._replace(cells=names), empty=None)
    if others := [other for other in headers if other != title]:
        table.notes.append(f"{source.name}: read the sheet {title!r} and not {others}; --sheet chooses another.")
    return table


@contextmanager
def _workbook(source: Source, computed: bool = False) -> Iterator[Any]:
    import openpyxl

    try:
        with source.open() as stream:
            check_unpacked_size(zipfile.ZipFile(stream).infolist(), MAX_UNPACKED_BYTES)
            with warnings.catch_warnings(action="ignore"):  # about styles, which we do not need
                book = openpyxl.load_workbook(stream, read_only=True, data_only=computed)
            yield book
    # openpyxl reports a wrong value in the XML as a TypeError.
    except (*DAMAGE, LookupError, SyntaxError, ValueError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{source.name} cannot be read as an Excel workbook ({error}). Save it as .xlsx or CSV, with no password."
        ) from None


def _cells(book: Any, title: str) -> Iterator[tuple[int, Any]]:
    book[title].reset_dimensions()  # some programs declare too small a range, which would hide rows
    for number, cells in enumerate(book[title].iter_rows(), 1):
        if number > _LAST_ROW:
            raise ValueError(f"it has more than {_LAST_ROW:,} rows")
        if cells:
            yield number, cells


def _computed_cells(source: Source, title: str) -> Iterator[tuple[int, Any]]:
    with _workbook(source, computed=True) as book:
        yield from _cells(book, title)


def _grid(source: Source, book: Any, title: str) -> Iterator[NumberedCells]:
    computed_rows = _computed_cells(source, title)  # opened only once a formula is met
    for number, cells in _cells(book, title):
        if any(cell.data_type == "f" for cell in cells):
            computed = next(row for at, row in computed_rows if at == number)
            # A message such as "=)" is stored as a formula without a value: its text is what was typed.
            cells = [
                typed if result.value is None or result.data_type == "e" else result
                for typed, result in zip(cells, computed, strict=True)
            ]
        yield number, [_value(cell) for cell in cells]


def _value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        text = cell.value
        if "_x" in text:  # an emoji is written as the two halves of its UTF-16 form, as in _xD83D__xDE0D_
            from openpyxl.utils.escape import unescape

            text = unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return text.replace("\r\n", "\n")
    if type(cell.value) is int and len(cell.number_format) > 1 and not cell.number_format.strip("0"):
        return str(cell.value).zfill(len(cell.number_format))  # shown to the user as 007
    return cell.value
