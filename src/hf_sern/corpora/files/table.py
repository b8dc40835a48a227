"""What every reader returns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hf_sern.models.columns import find_column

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

    def find_column(self, role: str, chosen: str | None = None, required: bool = False) -> str | None:
        """`models.columns.find_column`, with the file's name in its errors."""
        try:
            return find_column(self.columns, role, chosen, required)
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None


def is_blank(cell: Any) -> bool:
    return cell is None or cell != cell or (isinstance(cell, str) and not cell.strip())  # NaN differs from itself


def cell_key(cell: Any) -> str:
    """A cell as an id or a name. The number 7, 7.0 and " 7" agree; "007" stays apart from them."""
    if is_blank(cell):
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
