"""A table's rows as chat messages, read alike for labelling and for training."""

import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from hf_sern.models.engine_turns import read_turn

from .columns import plain_name
from .table import Row, Table, cell_key, is_blank

_NAME_KEYS = ("nickname", "name", "display_name", "displayName", "username", "role", "id")


class Message(NamedTuple):
    text: str
    speaker: str | None
    silent: bool  # a system or tool message, or a chat app's notice


class MessageReader:
    def __init__(self, table: Table, text: str, speaker: str | None, speaker_is_chosen: bool) -> None:
        self.columns = {"text": text} | {key: key for key in ("tool_calls", "function_call") if key in table.columns}
        if speaker is None:
            return
        self.columns["speaker"] = speaker
        # The role says who speaks, unless a name does, and marks what is no part of the dialog. Beside a better column
        # for the speaker, a role is a job title.
        if plain_name(speaker) == "role" or (plain_name(speaker), plain_name(text)) == ("from", "value"):
            self.columns["role"] = speaker
            names = [column for column in table.columns if plain_name(column) == "name"]
            if names and not speaker_is_chosen:
                self.columns["name"] = names[0]

    def read(self, row: Row) -> Message:
        cells = {key: row.values[column] for key, column in self.columns.items()}
        speaker = _name(cells.get("speaker" if is_blank(cells.get("name")) else "name"))
        role = cell_key(cells.get("role")) if row.spoken else "system"
        turn = read_turn(cells | {"speaker": speaker, "text": cell_text(cells["text"]), "role": role}, row.place, 0)
        return Message(turn.text, speaker, turn.identity is None)


def cell_text(cell: Any) -> Any:
    """A number or a date as text. What is no single value stays, to be read in parts or refused."""
    return cell if isinstance(cell, str | list | dict | bytes) else cell_key(cell)


def speaker_identity(name: str) -> str:
    """The same for "Ana" and "ana", as people type them."""
    return unicodedata.normalize("NFKC", name).casefold()


def _name(cell: Any) -> str | None:
    if isinstance(cell, Mapping):  # an author's whole profile, as in Discord's exports
        cell = next((cell[key] for key in _NAME_KEYS if cell.get(key)), cell)
    return cell_key(cell) or None
