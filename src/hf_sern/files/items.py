"""A table's rows as turns or narratives, read alike for labelling and for training."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from hf_sern.models.engine_turns import MAX_NARRATIVE_CHARACTERS, MAX_TURN_CHARACTERS, checked_text, read_turn
from hf_sern.tasks import Task

from .cells import cell_key, cell_text, is_blank, speaker_identity
from .columns import plain_name
from .table import Options, Row, Table

_OF_DATES = re.compile("date|creat|sent|posted|publish|receiv")  # a number under another name counts seconds
_NAME_KEYS = ("nickname", "name", "display_name", "displayName", "username", "screen_name", "role", "id")


class Item(NamedTuple):
    """A turn or a narrative."""

    place: str
    text: str
    group: str = ""  # the dialog, or the person
    speaker: str | None = None
    silent: bool = False  # a system or tool message, or a chat app's notice
    position: float | None = None
    time: Any = None  # as the file has it
    baseline: str = ""
    id: str = ""
    parent: str = ""  # the id of the post that this one answers

    def as_message(self) -> dict[str, Any]:
        message = {"speaker": self.speaker and speaker_identity(self.speaker), "text": self.text}
        return message | {"role": "system"} if self.silent else message


def roles_of(task: Task) -> dict[str, bool]:
    """The roles whose columns a task reads, and whether each is required."""
    own = ["speaker", "dialog", "position", "parent"] if task.reads_dialogs else ["person"]
    own += ["dialog", "position", "baseline"] if task.reads_people else []
    return {"text": True} | dict.fromkeys((*own, "time", "date", "id"), False)


class ItemReader:
    """Knows which columns of one table are read. `columns` has the column of each role that has one."""

    def __init__(self, table: Table, task: Task, options: Options, roles: Mapping[str, bool] | None = None) -> None:
        self.task, self.options = task, options
        self.columns = columns = table.find_columns(roles_of(task) | dict(roles or {}), _without_clashes(options))
        self.group_role = (
            "dialog" if task.reads_dialogs or columns.keys() & {"dialog", "person"} == {"dialog"} else "person"
        )
        self.group_column = columns.get(self.group_role)
        self.time_columns = list(dict.fromkeys(columns[role] for role in ("date", "time") if role in columns))
        self.counts_days = bool(_OF_DATES.search(plain_name(columns.get("time", "date"))))
        self.has_threads = not self.group_column and {"id", "parent"} <= columns.keys()
        self.id_may_be_dialog = (
            task.reads_dialogs
            and not (self.group_column or self.has_threads)
            and {"id", "speaker"} <= columns.keys()
            and options.get("dialog_column") is options.get("id_column") is None
        )
        self._limit = MAX_TURN_CHARACTERS if task.reads_dialogs else MAX_NARRATIVE_CHARACTERS
        # What the engine needs of a chat message. The role says who speaks, unless a name does, and marks what is no
        # part of the dialog. Beside a better column for the speaker, a role is a job title.
        self._message: dict[str, str] = {key: key for key in ("tool_calls", "function_call") if key in table.columns}
        self._has_calls, self._name = bool(self._message), None
        speaker, text = plain_name(columns.get("speaker")), plain_name(columns.get("text"))
        if speaker == "role" or (speaker, text) == ("from", "value"):
            self._message["role"] = columns["speaker"]
            if not options.get("speaker_column"):
                self._name = next((column for column in table.columns if plain_name(column) == "name"), None)

    @property
    def used_columns(self) -> list[str]:
        return list(dict.fromkeys([*self.columns.values(), *self._message.values(), *filter(None, [self._name])]))

    def read(self, row: Row) -> Item:
        (values, place, spoken), columns = row, self.columns
        text, silent = values[columns["text"]] if "text" in columns else "", not spoken
        if self._has_calls or not isinstance(text, str) or len(text) > self._limit:
            text, silent = self._text(text, row)
        elif self._message:
            silent |= _is_silent(cell_text(values[self._message["role"]]))
        speaker = self._speaker(values) if "speaker" in columns else None
        group = self._group(row, self.group_column) if self.group_column else ""
        position = self._position(values[columns["position"]], place) if "position" in columns else None
        time = self._time(values) if self.time_columns else None
        if self.task.reads_dialogs and not (self.has_threads or self.id_may_be_dialog):
            return Item(place, text, group, speaker, silent, position, time)
        baseline, own, parent = (
            cell_key(values[columns[role]]) if role in columns else "" for role in ("baseline", "id", "parent")
        )
        return Item(place, text, group, speaker, silent, position, time, baseline.casefold(), own, parent)

    def _text(self, cell: Any, row: Row) -> tuple[str, bool]:
        text = cell if isinstance(cell, str | list | dict | bytes) else cell_text(cell)  # a message such as 42
        message = {key: row.values[column] for key, column in self._message.items()}
        try:
            if not self.task.reads_dialogs:
                return checked_text(text, row.place, self._limit), not row.spoken
            turn = read_turn(message | {"text": text, "role": cell_text(message.get("role"))}, row.place, 0)
        except TypeError as error:  # how they refuse a cell that is no text, which here is the file's fault
            raise ValueError(str(error)) from None
        return turn.text, turn.identity is None or not row.spoken

    def _speaker(self, values: dict[str, Any]) -> str | None:
        cell = values[self._name if self._name and not is_blank(values[self._name]) else self.columns["speaker"]]
        if isinstance(cell, dict):  # an author's whole profile
            cell = next((cell[key] for key in _NAME_KEYS if cell.get(key)), cell)
        return cell_text(cell) or None

    def _group(self, row: Row, column: str) -> str:
        group, role = cell_key(row.values[column]), self.group_role
        if not group and (self.task.reads_dialogs or self.task.reads_people):
            raise ValueError(
                f"{row.place}: the {role} in {column!r} is empty. Fill it in on every row, or pass "
                f"--{role}_column '' to read the file as one {role}."
            )
        return group

    def _position(self, cell: Any, place: str) -> float | None:
        try:
            if math.isfinite(number := float(cell_text(cell))):
                return number
        except ValueError:
            pass
        if self.options.get("position_column"):  # one that merely has a usual name, such as "question", may hold words
            raise ValueError(f"{place}: the position {cell!r} is not a number.")
        return None

    def _time(self, values: dict[str, Any]) -> Any:
        """A date and a clock in two columns make one time. A time that has a date of its own needs no other."""
        if len(self.time_columns) == 1:
            return values[self.time_columns[0]]
        day, clock = (cell_text(values[column]) for column in self.time_columns)
        if day and ":" in clock and sum(map(str.isdigit, clock.partition(".")[0])) <= 6:
            return f"{day.removesuffix(' 00:00:00')} {clock}"
        return clock if sum(map(str.isdigit, clock)) > 6 or not day else day


@lru_cache(256)
def _is_silent(role: str) -> bool:
    return read_turn({"role": role, "text": ""}, "a row", 0).identity is None


def _without_clashes(options: Options) -> Options:
    """Whoever names one column for the order does not want another, with a usual name, to overrule it."""
    if options.get("position_column") == "":  # the rows as they stand
        unused = ["time", "date"]
    elif options.get("time_column") or options.get("date_column"):
        unused = ["position"]
    else:
        return options
    return dict(options) | {f"{role}_column": "" for role in unused if options.get(f"{role}_column") is None}
