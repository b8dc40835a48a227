"""What people see on a terminal: messages, progress and tables, with users' escape codes made harmless."""

import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text
from tqdm import tqdm

from hf_sern.report.palette import swatches

# Control characters, and those that reverse the direction of the text after them.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {
    "sky": "bright_cyan",
    "orange": "dark_orange",
    "green": "green",
    "purple": "magenta",
    "blue": "dodger_blue1",
    "yellow": "yellow",
    "vermillion": "red",
    "grey": "default",
}


def printable(text: str) -> str:
    """`text` with whatever a terminal would act on spelled out, as in \\x1b."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def shown_width(text: str) -> int:
    return cell_len(printable(text))


def tell(message: str) -> None:
    print("hf-sern:", printable(" ".join(message.split("\n"))), file=sys.stderr)


def progress(verb: str, total: int | None = None) -> tqdm:
    """A bar on stderr that appears only once the work has proved long. A log gets it twice a minute."""
    delay, interval = (2, 0.2) if sys.stderr.isatty() else (30, 30)
    return tqdm(desc=verb, total=total, unit=" rows", delay=delay, mininterval=interval, leave=False)


class Field(NamedTuple):
    heading: str
    width: int | None = None  # None shares out what is left of the line
    is_label: bool = False


class TablePrinter:
    """Prints rows as they come. The widths are fixed, so nothing waits for the last row."""

    def __init__(self, fields: Mapping[str, Field], labels: Iterable[str]) -> None:
        self.fields = fields
        self.console = Console()
        self.styles = {label: f"bold {_COLOURS[swatch.colour]}" for label, swatch in swatches(labels).items()}
        self.has_header = False

    def print(self, rows: Iterable[Mapping[str, Any]]) -> None:
        table = Table(box=None, pad_edge=False, expand=True, show_header=not self.has_header, header_style="underline")
        for field in self.fields.values():
            width = field.width and max(field.width, len(field.heading))
            table.add_column(Text(printable(field.heading)), width=width, ratio=None if width else 1, overflow="fold")
        for row in rows:
            table.add_row(*(self._cell(row.get(key), field) for key, field in self.fields.items()))
        self.console.print(table)
        self.has_header = True

    def _cell(self, value: Any, field: Field) -> Text:
        text = "" if value is None else printable(str(value))
        return Text(text, style=self.styles.get(text, "") if field.is_label else "")
