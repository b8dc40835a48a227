"""From users' files to their results, for the command line and the server."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from hf_sern.models.engine_heads import Result
from hf_sern.tasks import TASKS

from .cells import speaker_identity
from .columns import result_columns
from .folders import open_tables
from .grouping import Group, Grouping
from .items import Item
from .labelling import Labeller, as_person, label
from .source import Source
from .spool import Spool
from .table import Options

MAX_PAGE_ROWS = 50_000


class File(NamedTuple):
    grouping: Grouping
    columns: list[str]
    types: dict[str, Any]
    start: int  # of its first row among all files' rows


class Prediction:
    """Reads and checks every row before it labels any, so a mistake in the last row costs little.

    Args:
        engine: An engine or a pipeline, of any task.
        explain: Whether results get the turns, or sentences, that were attended to.
        for_page: Whether to refuse more rows than a page holds.
        tell: Is told how each file was read, and what was passed over.

    >>> prediction = Prediction(load_engine())
    >>> prediction.read([Source.of_bytes(b"Ana: I got the job!", "chat.txt")], {})
    >>> prediction.label()
    >>> [(row["speaker"], row["label"]) for row in prediction.rows()]
    [('Ana', 'joy')]
    """

    def __init__(
        self,
        engine: Labeller,
        explain: bool = False,
        for_page: bool = False,
        tell: Callable[[str], object] = lambda note: None,
    ) -> None:
        self.engine, self.task, self.tell = engine, TASKS[engine.task_name], tell
        self.explain, self.for_page = explain, for_page
        self.files: list[File] = []
        self._cells: Spool[dict[str, Any]] = Spool()
        self._items: Spool[tuple] = Spool()
        self._results: Spool[Result] = Spool()  # in reading order
        self._result_of_row = array("i")

    def __len__(self) -> int:
        return len(self._cells)

    def read(
        self, inputs: Iterable[str | Path | Source], options: Options, advance: Callable[[], object] = lambda: None
    ) -> None:
        """`options` are those of `hf_sern.read`. `advance` is called for each row."""
        for table in open_tables(inputs, options, not self.task.reads_dialogs, self.tell):
            grouping = Grouping(table, self.task, options, spool=self._items)
            self.files.append(File(grouping, table.columns, table.types, len(self)))
            for row in table:
                if self.for_page and len(self) >= MAX_PAGE_ROWS:
                    raise ValueError(f"A page holds at most {MAX_PAGE_ROWS:,} rows. Write .csv, .jsonl or .parquet.")
                grouping.add(row)
                self._cells.append(row.values)
                advance()
            grouping.settle()
            for group in grouping.groups if "baseline" in grouping.reader.columns else ():
                as_person(list(grouping.items(group)), self.engine.labels)
            for note in [f"Read {table.name} as {grouping.summary()}.", *grouping.notes] if len(grouping) else ():
                self.tell(note)
        if not self:
            raise ValueError(f"{self.files[0].grouping.name} has no rows.")

    def label(self, advance: Callable[[], object] = lambda: None) -> None:
        rows = (file.start + row for file in self.files for group in file.grouping.groups for row in group.rows)
        results = label(self.engine, (file.grouping for file in self.files), self.explain)
        self._result_of_row, warned = array("i", [0]) * len(self), 0
        for number, (row, result) in enumerate(zip(rows, results, strict=True)):
            self._result_of_row[row] = number
            self._results.append(result)
            warned += "warning" in result
            advance()
        if warned:
            self.tell(f"{warned:,} of {len(self):,} results carry a warning: do not rely on them.")

    def added_columns(self) -> dict[str, str]:
        """The column of each key that `rows` adds to the user's own."""
        keys = [*self.engine.result_keys, *["attention" if self.task.reads_dialogs else "sentences"] * self.explain]
        theirs = [column for file in self.files for column in file.columns]
        # Files that name nobody get A and B in the column where the others have their speakers.
        unnamed = [column for file in filter(self._needs_speaker, self.files) for column in file.columns]
        # A diary of dated files already says in `file` where each row is from.
        in_tables = [column for file in self.files if not file.grouping.is_whole for column in file.columns]
        names = result_columns(in_tables, ["file"] * (len(self.files) > 1))
        return names | result_columns(unnamed, ["speaker"] * bool(unnamed)) | result_columns(theirs, keys)

    def columns(self) -> list[str]:
        added = self.added_columns()
        theirs = (column for file in self.files for column in file.columns)
        return list(dict.fromkeys(chain([added["file"]] if "file" in added else [], theirs, added.values())))

    def rows(self) -> Iterator[dict[str, Any]]:
        """The user's rows as they were, with the results beside them."""
        added = self.added_columns()
        for file in self.files:
            name = {added["file"]: file.grouping.name} if "file" in added else {}
            names = {key: added[key] for key in added if key != "speaker" or self._needs_speaker(file)}
            for row in range(file.start, file.start + len(file.grouping)):
                values, result = self._cells[row], self._results[self._result_of_row[row]]
                for key, value in result.items():
                    if key in names:
                        values[names[key]] = value
                yield name | values if name else values

    def groups(self) -> Iterator[tuple[File, Group]]:
        return ((file, group) for file in self.files for group in file.grouping.groups)

    def results(self, file: File, group: Group) -> Iterator[Result]:
        """A dialog's or a person's results in reading order, each with its `text`, and its `time` if it has one."""
        spellings: dict[str, str] = {}
        for row in group.rows:
            item, result = self.answer(file, row)
            if item.speaker:
                result["speaker"] = spellings.setdefault(speaker_identity(item.speaker), item.speaker)
            yield result

    def answer(self, file: File, row: int) -> tuple[Item, Result]:
        item, result = file.grouping.item(row), self._results[self._result_of_row[file.start + row]]
        result["text"] = item.text
        if time := file.grouping.ordering.time_of(item):
            result["time"] = time
        return item, result

    def name(self, file: File, group: Group) -> str:
        """What to call a dialog or a person. Empty if there is only one, and the file has no name for it."""
        return ": ".join(filter(None, (file.grouping.name * (len(self.files) > 1), group.name)))

    def for_report(self) -> tuple[list[Any], list[str] | None]:
        """The `results` and the `names` that `hf_sern.report` takes."""
        self.tell_date_doubts()
        if self.task.reads_dialogs:
            dialogs = [list(self.results(*pair)) for pair in self.groups()]
            names = [
                _short_place(file.grouping.item(group.rows[0])) if file.grouping.stand_alone else self.name(file, group)
                for file, group in self.groups()
            ]
            return dialogs, names if all(names) else None
        results, names = [], []
        for file, group in self.groups():
            person = {"person": name} if (name := self.name(file, group)) and not file.grouping.stand_alone else {}
            for item, result in (self.answer(file, row) for row in group.rows):
                if not item.silent:
                    results.append(result | person)
                    names.append(item.id or result.get("time", "")[:10] or _short_place(item))
        return results, names

    def tell_date_doubts(self) -> None:
        for doubt in filter(None, (file.grouping.date_doubt() for file in self.files)):
            self.tell(doubt)

    def _needs_speaker(self, file: File) -> bool:
        return (
            self.task.reads_dialogs and "speaker" not in file.grouping.reader.columns and not file.grouping.stand_alone
        )


def _short_place(item: Item) -> str:
    return PurePath(item.place).name
