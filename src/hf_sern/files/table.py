"""What every reader returns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .columns import find_columns

MAX_COLUMNS = 16_384
MAX_NESTING = 100
MAX_RECORD_CHARACTERS = 50_000_000

Options = Mapping[str, Any]  # such as text_column and encoding, as flags or keywords give them


class Row(NamedTuple):
    values: dict[str, Any]  # has every column of its table
    place: str  # "chats.csv, line 7"
    spoken: bool = True  # False for a chat app's own notices, such as "Ana left"


@dataclass
class Table:
    """A file's rows, streamed each time that it is iterated."""

    name: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]
    notes: list[str] = field(default_factory=list)  # what was passed over, to be shown to the user
    kind: str = "a table"  # to follow "Read chats.csv as"
    is_whole: bool = False  # the format itself says that the rows belong together, as a chat's or a diary's do
    in_order: bool = False  # and that they stand in the order in which they were written
    types: dict[str, Any] = field(default_factory=dict)  # the Arrow types of the columns, or their names, where known

    def __iter__(self) -> Iterator[Row]:
        return self.rows()

    def find_columns(self, roles: Mapping[str, bool], options: Options) -> dict[str, str]:
        """`columns.find_columns`, with the file's name in its errors."""
        try:
            return find_columns(self.columns, roles, options)
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None
