"""Which rows make a dialog or a person. The command line, `annotate`, `read` and training all ask this."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from typing import NamedTuple

from hf_sern.models.engine_turns import MAX_SPEAKERS
from hf_sern.tasks import Task

from .cells import speaker_identity, without_case
from .items import Item, ItemReader
from .ordering import Ordering, Rows
from .spool import Spool
from .table import Options, Row, Table
from .times import DAY_FIRST

# Comments and reviews: at least so many rows, with such shares of the authors, and of the rows, appearing once.
_CROWD_ROWS, _CROWD_AUTHORS, _CROWD_SHARE = 10, 0.75, 0.4
_IDS_OF_DIALOGS = 0.7  # ids for each row, at most; with more, a few rows were merely repeated
_REDDIT_KIND = re.compile(r"^t\d_")


class Group(NamedTuple):
    """A dialog, or a person's narratives."""

    name: str  # empty where the file has none for it
    rows: Rows  # counted from 0, in reading order


class Grouping:
    """`add` each row of a table, then `settle` its `groups`.

    `roles` are more columns to find. With a `spool`, which tables may share, only a few numbers a row stay in memory.
    """

    def __init__(
        self,
        table: Table,
        task: Task,
        options: Options,
        roles: Mapping[str, bool] | None = None,
        spool: Spool[tuple] | None = None,
        alone: bool = False,
    ) -> None:
        self.name, self.kind, self.is_whole, self.notes = table.name, table.kind, table.is_whole, list(table.notes)
        self.reader = ItemReader(table, task, options, roles)
        self.ordering = Ordering(self.reader, table.in_order, lambda row: self.item(row).place)
        self.groups: list[Group] = []
        self.stand_alone = alone  # each row is a dialog, or a person, of its own
        self._items: Spool[tuple] | list[tuple] = [] if spool is None else spool
        self._first, self._size = len(self._items), 0
        self._rows: dict[str, array[int]] = {}
        self._speakers: Counter[str | None] = Counter()
        self._silent, self._reordered = 0, False
        self._grouped_by = None if table.is_whole else self.reader.group_column

    @classmethod
    def of(cls, table: Table, task: Task, options: Options) -> Grouping:
        grouping = cls(table, task, options)
        for row in table:
            grouping.add(row)
        grouping.settle()
        return grouping

    def add(self, row: Row) -> Item:
        item = self.reader.read(row)
        if (rows := self._rows.get(item.group)) is None:
            rows = self._rows[item.group] = array("i")
        rows.append(self._size)
        self._size += 1
        self._items.append(tuple(item))
        self.ordering.add(item)
        if item.silent:
            self._silent += 1
        else:
            self._speakers[item.speaker] += 1
        return item

    def __len__(self) -> int:
        return self._size

    def item(self, row: int) -> Item:
        return Item._make(self._items[self._first + row])

    def items(self, group: Group) -> Iterator[Item]:
        return map(self.item, group.rows)

    def date_doubt(self) -> str | None:
        """What to say wherever dates are shown or counted by."""
        if not self.ordering.dates_are_guessed:
            return None
        order = self.ordering.date_order
        return (
            f"{self.name}: day and month cannot be told apart. The dates were read with the "
            f"{'day' if order == DAY_FIRST else 'month'} first; --date_order dmy or mdy settles it."
        )

    def settle(self) -> None:
        """Group and order the rows, or refuse them if that is ambiguous."""
        named = self._named_groups()
        self.stand_alone |= not self.reader.group_column and list(named) == [""] and not self._is_marked()
        if self.stand_alone:
            self.ordering.settle_dates([range(len(self))], matters=False)
            self.groups = [Group("", (row,)) for row in range(len(self))]
        else:
            self.groups = list(map(Group, named, self.ordering.sort(list(named.values())), strict=True))
            self._reordered = any(now < before for group in self.groups for before, now in pairwise(group.rows))
        self._rows.clear()
        self._check_speakers()
        if unread := self.ordering.unread_times if self.ordering.has_times and not self.stand_alone else []:
            item = self.item(unread[0])
            self.notes.append(
                f"{item.place}: {item.time!r} is no time ({len(unread):,} such in all), so the row stays beside "
                "the one above it."
            )

    def summary(self) -> str:
        """How the rows were read, to follow the file's name."""
        reader, is_dialog = self.reader, self.reader.task.reads_dialogs
        rows = _counted(len(self) - self._silent, *(("turn", "turns") if is_dialog else ("narrative", "narratives")))
        if self.stand_alone:
            whole = "as one dialog" if is_dialog else "as one person's"
            how = f"{rows}, each on its own"
            if len(self) > 1 and (is_dialog or reader.task.reads_people):
                how += f" (--{reader.group_role}_column '' reads them {whole})"
        else:
            groups = _counted(len(self.groups), *(("dialog", "dialogs") if is_dialog else ("person", "people")))
            how = f"{rows} {'in' if is_dialog else 'of'} {groups}"
            how += f" by {self._grouped_by!r}" if self._grouped_by else ""
        if self._reordered:
            columns = [reader.columns["position"]] if self.ordering.has_positions else reader.time_columns
            how += f", in the order of {' and '.join(map(repr, columns)) or 'the replies'}"
        if is_dialog and "speaker" not in reader.columns and len(self.groups) < len(self):
            how += "; two speakers alternate (--speaker_column names the real ones)"
        notices = _counted(self._silent, "notice or system message", "notices and system messages")
        return f"{self.kind}: {how}" + (f"; no label for {notices}" if self._silent else "")

    def _named_groups(self) -> Mapping[str, Rows]:
        if self.reader.has_threads and (threads := self._threads()):
            self._grouped_by = self.reader.columns["parent"]
            return threads
        if self.reader.id_may_be_dialog and (runs := self._runs_of_one_id()):
            self._grouped_by = self.reader.columns["id"]
            return runs
        groups: dict[str, Rows] = {}
        spellings: dict[str, str] = {}
        for name, rows in self._rows.items():
            first = spellings.setdefault(without_case(name), name)
            if first != name and self.reader.group_role == "dialog":
                raise ValueError(
                    f"{first!r} ({self.item(groups[first][0]).place}) and {name!r} ({self.item(rows[0]).place}) may be "
                    "one dialog or two. Spell them alike, or make them differ in more than case and full stops."
                )
            groups[first] = rows if first == name else sorted([*groups[first], *rows])
        return groups

    def _runs_of_one_id(self) -> dict[str, Rows]:
        """An id that neighbouring rows share, and that never comes back, is a dialog's and not a row's."""
        runs: dict[str, Rows] = {}
        for own, rows in groupby(range(len(self)), lambda row: self.item(row).id):
            if not own or own in runs:
                return {}
            runs[own] = array("i", rows)
        return runs if 1 < len(runs) <= _IDS_OF_DIALOGS * len(self) else {}

    def _threads(self) -> dict[str, Rows]:
        """Posts under the id of the one that they all go back to, each after the post that it answers."""
        items = map(self.item, range(len(self)))
        posts = [(_REDDIT_KIND.sub("", item.id), _REDDIT_KIND.sub("", item.parent)) for item in items]
        parents = {own: parent for own, parent in posts if own and parent not in ("", "0", "-1", own)}
        roots: dict[str, tuple[str, int]] = {}
        threads: dict[str, list[tuple[int, int]]] = {}
        for row, (own, _) in enumerate(posts if parents else ()):
            if not own:
                raise ValueError(f"{self.item(row).place}: the id is empty, so the row's thread is unknown.")
            path: dict[str, None] = {}
            post = own
            while post in parents and post not in roots and post not in path:
                path[post], post = None, parents[post]
            root, depth = roots.get(post, (post, 0))
            roots |= {step: (root, depth + below) for below, step in enumerate(reversed(path), 1)}
            threads.setdefault(root, []).append((roots.get(own, (root, 0))[1], row))
        return {root: [row for _, row in sorted(members)] for root, members in threads.items()}

    def _is_marked(self) -> bool:
        """Whether anything says that the rows, which have no dialog or person column, belong together."""
        reader = self.reader
        if self.is_whole or self.ordering.has_positions or reader.options.get(f"{reader.group_role}_column") == "":
            return True
        if not reader.task.reads_dialogs:
            baselines = {self.item(row).baseline for row in range(len(self) if "baseline" in reader.columns else 0)}
            return self.ordering.has_times or len(baselines - {""}) == 1
        turns: Counter[str] = Counter()
        for speaker, count in self._speakers.items():
            if speaker:
                turns[speaker_identity(speaker)] += count
        once = sum(count == 1 for count in turns.values())
        is_crowd = turns.total() >= _CROWD_ROWS and once >= max(
            _CROWD_AUTHORS * len(turns), _CROWD_SHARE * turns.total()
        )
        return bool(turns) and not is_crowd

    def _check_speakers(self) -> None:
        if self._speakers[None] and len(self._speakers) > 1 and not self.stand_alone:
            self.notes.append(
                f"{self.name}: {self._speakers[None]:,} turns name no speaker, and were read as strangers' turns."
            )
        for group in self.groups if len(self._speakers) > MAX_SPEAKERS else ():
            items = self.items(group) if len(group.rows) > MAX_SPEAKERS else ()
            if len({speaker_identity(item.speaker or "") for item in items if not item.silent}) > MAX_SPEAKERS:
                raise ValueError(
                    f"{self.item(group.rows[0]).place}: the dialog that starts here has more than {MAX_SPEAKERS:,} "
                    "speakers, which is the limit. If the file holds many dialogs, name their column with "
                    "--dialog_column."
                )


def _counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
