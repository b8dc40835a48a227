"""From a grid of cells, as CSV and Excel hold it, to a header and rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from .cells import is_blank
from .columns import is_usual_name, plain_name
from .table import MAX_COLUMNS, Row, Table

NumberedCells = tuple[int, Sequence[Any]]
_HEADER_WITHIN = 30  # filled rows


class Header(NamedTuple):
    number: int
    cells: Sequence[Any]
    text_at: int | None  # where the text column is, if its name was recognised
    known_names: int
    rows_above: int
    delimiter: str


def find_header(grids: Mapping[str, Iterable[NumberedCells]], text_column: str | None) -> Header | None:
    """The first row that names the text column, in a file split by each possible delimiter. None if it is empty."""
    rows = [row for delimiter, grid in grids.items() for row in _possible_headers(grid, delimiter, text_column)]
    rows.sort(key=lambda row: (row.number, -row.known_names, -_filled(row.cells)))
    naming_text = [row for row in rows if row.text_at is not None]
    if not naming_text:
        return max(rows, key=lambda row: (row.known_names, _filled(row.cells) > 1), default=None)
    first = naming_text[0]
    if first.known_names == 1:  # which may be a title such as "Transcript"
        for row in naming_text:
            widens = row.rows_above == first.rows_above + 1 and _filled(row.cells) > _filled(first.cells) == 1
            if row.known_names > 1 or widens:
                return row
    return first


def _possible_headers(grid: Iterable[NumberedCells], delimiter: str, text_column: str | None) -> Iterator[Header]:
    widest = 0
    for above, (number, cells) in enumerate(islice((row for row in grid if _filled(row[1])), _HEADER_WITHIN)):
        names = {at: cell for at, cell in enumerate(cells) if isinstance(cell, str) and 0 < len(cell) < 200}
        texts = [at for at, name in names.items() if _names_text(name, text_column)]
        known = len({plain_name(name) for at, name in names.items() if at in texts or is_usual_name(name)})
        # A message that happens to read "text" must not turn the rows above it into a title.
        if _filled(cells) > widest or (texts and (known > 1 or widest == 1 or text_column)):
            yield Header(number, cells, texts[0] if texts else None, known, above, delimiter)
        widest = max(widest, _filled(cells))


def grid_table(name: str, unit: str, grid: Callable[[], Iterable[NumberedCells]], header: Header, empty: Any) -> Table:
    """The rows below `header`. `unit` is what the user's editor counts, "line" or "row"; `empty` fills short rows."""
    if len(header.cells) > MAX_COLUMNS:
        raise ValueError(f"{name}, {unit} {header.number}: a table may have at most {MAX_COLUMNS:,} columns.")
    named = {at: str(cell).strip() for at, cell in enumerate(header.cells) if not is_blank(cell)}
    if repeated := [column for column, count in Counter(named.values()).items() if count > 1]:
        raise ValueError(f"{name}, {unit} {header.number}: two columns are called {repeated[0]!r}. Rename one.")

    def body() -> Iterator[NumberedCells]:
        for number, cells in grid():
            header_again = cells == header.cells and len(named) > 1  # where two files were joined
            if number > header.number and not header_again and not all(map(is_blank, cells)):
                yield number, cells

    # A column without a name is kept if it holds anything, as the index that pandas writes does.
    if nameless := set(range(len(header.cells))) - set(named):
        used = {at for _, cells in body() for at in nameless if at < len(cells) and not is_blank(cells[at])}
        named = dict(sorted((named | {at: f"Unnamed: {at}" for at in used}).items()))

    def rows() -> Iterator[Row]:
        width, columns = len(header.cells), list(named.values())
        for number, cells in body():
            place = f"{name}, {unit} {number}"
            if len(cells) == width == len(columns):
                yield Row(dict(zip(columns, cells, strict=True)), place)
                continue
            if len(cells) <= (header.text_at or 0) or _filled(cells[width:]):
                raise ValueError(
                    f"{place}: the header has {width} cells and this row has {len(cells)}. Put quotes around text "
                    "that holds the delimiter or a line break, or name the delimiter with --delimiter."
                )
            yield Row({column: cells[at] if at < len(cells) else empty for at, column in named.items()}, place)

    title = f"{name}: the header is {unit} {header.number}, and what stands above it was taken as a title."
    return Table(name, list(named.values()), rows, [title] if header.rows_above else [])


def _names_text(name: str, text_column: str | None) -> bool:
    if text_column:
        return plain_name(name) == plain_name(text_column)
    return is_usual_name(name, "text")


def _filled(cells: Sequence[Any]) -> int:
    return sum(not is_blank(cell) for cell in cells)
