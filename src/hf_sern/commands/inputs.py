"""From the files and column flags of a command line to what a pipeline reads."""

import math
import unicodedata
from argparse import Namespace
from pathlib import Path
from typing import Any, NamedTuple

from hf_sern.files import Row, Table, cell_key, list_files
from hf_sern.files.messages import MessageReader, cell_text, speaker_identity
from hf_sern.models.engine_turns import MAX_NARRATIVE_CHARACTERS, checked_text

from .terminal import tell

DIALOG, SENTIMENT, MIND = "dialog-emotion", "narrative-sentiment", "state-of-mind"
_ROLES = {
    DIALOG: {"text": True, "speaker": False, "dialog": False, "position": False},
    SENTIMENT: {"text": True, "id": False},
    MIND: {"text": True, "baseline": True, "person": False, "dialog": False, "position": False},
}  # True where the column is required


class Item(NamedTuple):
    """A turn or a narrative."""

    place: str
    text: str
    group: str = ""  # the dialog, or the person
    position: float | None = None
    speaker: str | None = None
    silent: bool = False  # a system or tool message
    baseline: str = ""

    @property
    def identity(self) -> str | None:
        return self.speaker and speaker_identity(self.speaker)

    def as_message(self) -> dict[str, Any]:
        return {"speaker": self.identity, "text": self.text, "role": "system" if self.silent else None}


def input_paths(names: list[str]) -> list[Path]:
    paths = []
    for name in names:
        readable, others = list_files(name)
        paths += readable
        if others:
            tell(f"{name}: left out {len(others):,} files of other kinds, such as {others[0].name}.")
    return list(dict.fromkeys(paths))


def reader_options(args: Namespace) -> dict[str, Any]:
    """The arguments of `open_table` among the flags."""
    return {name: getattr(args, name) for name in ("format", "delimiter", "encoding", "sheet", "text_column")}


class ItemReader:
    """Knows which columns of one table a task reads."""

    def __init__(self, table: Table, task: str, args: Namespace) -> None:
        self.table, self.task = table, task
        self.columns = {role: name for role, name in table.find_columns(_ROLES[task], vars(args)).items() if name}
        self.group_role = "person" if "person" in self.columns else "dialog"
        self.position_is_chosen = bool(args.position_column)
        speaker_is_chosen = bool(getattr(args, "speaker_column", None))
        self.messages = MessageReader(table, self.columns["text"], self.columns.get("speaker"), speaker_is_chosen)

    def read(self, row: Row) -> Item:
        cells = {role: row.values[column] for role, column in self.columns.items()}
        text = cell_text(cells["text"])
        if self.task == SENTIMENT:
            return Item(row.place, checked_text(text, row.place, MAX_NARRATIVE_CHARACTERS), cell_key(cells.get("id")))

        group = unicodedata.normalize("NFC", cell_key(cells.get(self.group_role)))
        if self.group_role in cells and not group:
            raise ValueError(
                f"{row.place}: {self.columns[self.group_role]!r} is empty, so the row's {self.group_role} is unknown. "
                f"Fill it in on every row, or pass --{self.group_role}_column '' to read the file as one."
            )
        position = self._position(cells.get("position"), row.place)
        if self.task == MIND:
            text = checked_text(text, row.place, MAX_NARRATIVE_CHARACTERS)
            return Item(row.place, text, group, position, baseline=cell_key(cells["baseline"]).casefold())

        text, speaker, silent = self.messages.read(row)
        return Item(row.place, text, group, position, speaker, silent)

    def _position(self, cell: Any, place: str) -> float | None:
        try:
            if math.isfinite(number := float(cell_key(cell))):
                return number
        except ValueError:
            pass
        if self.position_is_chosen:  # a column that merely has a usual name, such as "question", may hold words
            raise ValueError(f"{place}: the position {cell!r} is not a number.")
        return None
