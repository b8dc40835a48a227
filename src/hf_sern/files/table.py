"""What every reader returns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .columns import find_columns

MAX_COLUMNS = 16_384
MAX_NESTING = 100
MAX_RECORD_CHARACTERS = 50_000_000


class Row(NamedTuple):
    values: dict[str, Any]  # has every column of its table
    place: str  # "chats.csv, line 7"
    spoken: bool = True  # False for a chat app's own notices, such as "Ana left"


@dataclass
class Table:
    """A file's rows, streamed from disk each time that it is iterated."""

    name: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]
    notes: list[str] = field(default_factory=list)  # what was passed over, to be shown to the user
    types: dict[str, Any] = field(default_factory=dict)  # the Arrow types of the columns, where the file has them

    def __iter__(self) -> Iterator[Row]:
        return self.rows()

    def find_columns(self, roles: Mapping[str, bool], options: Mapping[str, Any]) -> dict[str, Any]:
        """`columns.find_columns`, with the file's name in its errors."""
        try:
            return find_columns(self.columns, roles, options)
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None


def is_blank(cell: Any) -> bool:
    return cell is None or cell != cell or (isinstance(cell, str) and not cell.strip())  # NaN differs from itself


def cell_key(cell: Any) -> str:
    """A cell as an id or a name. The number 7, 7.0 and " 7" agree; "007" stays apart from them."""
    if is_blank(cell):
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def unclear_order(place: str) -> ValueError:
    return ValueError(
        f"{place}: the numbering of the rows goes back and repeats, so their order is unclear. Name the column that "
        "tells dialogs apart with --dialog_column (for people, --person_column), or pass --position_column '' to read "
        "the rows as they stand."
    )
