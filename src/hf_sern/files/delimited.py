"""CSV and TSV. Every cell stays the text that it is: 007, NA and 42 are not converted."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from .grid import Header, NumberedCells, find_header, grid_table
from .source import Source
from .table import MAX_RECORD_CHARACTERS, Table

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\0"  # a Source never yields it


def delimited_header(source: Source, delimiter: str | None, text_column: str | None) -> Header | None:
    delimiter = {"tab": "\t", "\\t": "\t"}.get(delimiter or "", delimiter)
    if delimiter and (len(delimiter) > 1 or delimiter in '"\r\n'):
        raise ValueError(f"--delimiter takes one character or 'tab', and no quote or line break; got {delimiter!r}.")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    sample = source.sample
    return find_header({each: _grid(source, sample, delimiter=each) for each in delimiter or _DELIMITERS}, text_column)


def read_delimited(source: Source, delimiter: str | None, text_column: str | None) -> Table:
    header = delimited_header(source, delimiter, text_column)
    if header is None:
        raise ValueError(f"{source.name} is empty.")
    dialect: dict[str, Any] = {
        "delimiter": header.delimiter if len(header.cells) > 1 else _NO_DELIMITER,
        "skipinitialspace": len(header.cells) > 1 and all(cell.startswith(" ") for cell in header.cells[1:]),
        "strict": True,
    }

    title_lines = header.number - 1

    def grid() -> Iterator[NumberedCells]:
        return _grid(source, source.lines(), skip=title_lines, **dialect)

    if dialect["delimiter"] == "\t" and _quotes_are_text(source, header, grid()):
        dialect["quoting"] = csv.QUOTE_NONE
    header = header._replace(cells=next(grid())[1])
    table = grid_table(source.name, "line", grid, header, empty="")
    table.types = dict.fromkeys(table.columns, "string")
    return table


def _grid(source: Source, lines: Iterable[str], skip: int = 0, **dialect: Any) -> Iterator[NumberedCells]:
    reader = csv.reader(islice(lines, skip, None), **dialect)
    start = skip + 1
    try:
        for cells in reader:
            yield start, cells
            start = skip + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{source.place(start)}: a quoted cell does not end properly ({error}). "
            'Put quotes around the whole cell, and write each quote inside it as "".'
        ) from None


def _quotes_are_text(source: Source, header: Header, quoted: Iterator[NumberedCells]) -> bool:
    """Spreadsheets quote TSV cells and most scripts do not, so a message may open with a quote that never closes."""
    lines = islice(source.lines(), header.number, None)
    if any(line.strip() and line.count("\t") != len(header.cells) - 1 for line in lines):
        return False
    try:
        return any("\n" in cell for _, cells in quoted for cell in cells)
    except ValueError:
        return True
