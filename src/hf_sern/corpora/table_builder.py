"""What users' dialog and narrative tables share: finding the files, the columns, the labels and the splits."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from hf_sern.files import Row, Table, cell_text, open_table
from hf_sern.files import Source as FileSource
from hf_sern.files.cells import without_case
from hf_sern.files.columns import find_column
from hf_sern.files.formats import SUFFIXES, TEXT_SUFFIXES
from hf_sern.files.grouping import Grouping
from hf_sern.files.items import Item
from hf_sern.files.reading import READER_OPTIONS
from hf_sern.files.table import Options
from hf_sern.models.engine_heads import MAIN_KEYS, ONE_LABEL, SEVERAL_LABELS
from hf_sern.tasks import Task

from .builder import Choices, CorpusBuilder, Source
from .reading import look_up, visible_files, whole_number
from .schema import MAIN, SPLITS, Heads
from .splitting import SPLIT_NAMES, hold_out, split_in_name
from .table_labels import NONE, Cell, Column, Value, cell_value, named_columns, read_column

TARGET_OPTIONS: Choices = {"problem_type": (None, *MAIN_KEYS), "head_columns": ()}


@dataclass(slots=True)
class Record:
    """One row of a table. A value is None where the table has no column for it."""

    place: str
    row_name: str  # unique among the files
    text: str
    cells: dict[str, Value]  # by head
    group: str | None  # the dialog or the person; None for a row that stands alone
    id: str | None
    speaker: str | None
    position: float | None
    baseline: str | None
    split: str | None


def column_options(*roles: str) -> Choices:
    names = (*READER_OPTIONS, "seed", *(f"{role}_column" for role in roles))
    return dict.fromkeys(names, ()) | {"as_split": (None, *SPLITS)}


class TableBuilder(CorpusBuilder):
    source = Source(title="your table", credit="its owner", licence="its owner's terms", url=None)
    is_private = True
    task: ClassVar[Task]  # whose way of grouping and ordering rows applies
    group: ClassVar[str]  # the role of the column whose rows must stay in one split
    roles: ClassVar[dict[str, bool]] = {"label": True, "split": False}  # beside the task's; True where it is required

    def files(self, split: str) -> list[Path]:
        if path := self.tables.get(split) or self.tables.get("train"):
            return [path]
        found = " and ".join(f"{path.name} is the {name} split" for name, path in self.tables.items())
        raise self.not_found(f"by its name, {found}, which leaves nothing for the {split} split")

    @cached_property
    def tables(self) -> dict[str, Path]:
        """The file of each split that has one. Other splits come out of the train file."""
        files = [self.root]
        if self.root.is_dir():
            files = [path for path in visible_files(self.root) if path.suffix.lower() in SUFFIXES]
            # Plain text beside a table is a read-me or a transcript.
            files = [path for path in files if path.suffix.lower() not in TEXT_SUFFIXES] or files
        if not files:
            raise self.not_found("it holds no table")
        if len(files) == 1:
            return {self.options.get("as_split") or SPLIT_NAMES.get(files[0].stem.lower(), "train"): files[0]}
        named = {split: path for path in files if (split := split_in_name(path))}
        if self.options.get("as_split") or len(named) < len(files):
            names = ", ".join(path.name for path in files[:10])
            raise self.not_found(f"it holds several tables ({names}), and not one for each split")
        return named

    def names_its_splits(self) -> bool:
        """Whether the files or a column say which rows are for testing."""
        if "train" not in self.tables or len(self.tables) > 1:
            return True
        return "split" in self.open(self.tables["train"]).find_columns({"text": False, "split": False}, self.options)

    def records(self, split: str) -> list[Record]:
        return [record for record in self._all_records if record.split == split]

    def can_be_split(self) -> bool:
        return len(_labelled_groups(self.read_records(self.tables["train"], to_split=False))) >= len(SPLITS)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """How to read each head's cells."""
        records = [record for split in SPLITS for record in self.records(split)]
        baselines = [Cell(record.baseline, record.place, record.split) for record in records]
        kinds = {MAIN: self.options.get("problem_type"), **named_columns(self.options.get("head_columns"))}
        columns = {}
        for name, kind in kinds.items():
            cells = [Cell(record.cells[name], record.place, record.split) for record in records]
            column = columns[name] = read_column(cells, kind, baselines if name == MAIN else ())
            if not kind and column.head.problem_type != ONE_LABEL:
                self.notes.append(f"The {name} column is read as {column.head.problem_type}.")
            if column.head.problem_type == SEVERAL_LABELS:
                meaning = "saying that no label applies" if column.empty_is_none else f"unlabelled, unlike {NONE!r}"
                self.note(sum(cell.value is None for cell in cells), f"empty {name} cells, read as {meaning}")
        return columns

    @property
    def heads(self) -> Heads:
        return {name: column.head for name, column in self.columns.items()}

    def targets(self, record: Record) -> dict[str, Any]:
        """The `label` of a row, and any `targets`."""
        named = {name: column.target(record.cells[name]) for name, column in self.columns.items()}
        return {"label": named.pop(MAIN)} | ({"targets": named} if named else {})

    def open(self, path: Path) -> Table:
        return open_table(FileSource.of_path(path, self.options.get("encoding")), self.options)

    def grouping(self, table: Table, options: Options) -> Grouping:
        return Grouping(table, self.task, options, self.roles)

    def read_records(self, path: Path, to_split: bool = True) -> list[Record]:
        """One dialog or person after another, each in reading order."""
        table = self.open(path)
        grouping, records = self.grouping(table, self.options), {}
        heads = {
            name: find_column(table.columns, "label", name) for name in named_columns(self.options.get("head_columns"))
        }
        if MAIN in heads:
            raise ValueError(f"head_columns names columns beside that of the labels, and none may be called {MAIN}.")
        heads = {MAIN: grouping.reader.columns.get("label")} | heads
        for number, row in enumerate(table):
            if not (item := grouping.add(row)).silent:
                records[number] = _record(row, item, f"{path.stem}_{number + 1}", grouping.reader.columns, heads)
        grouping.settle()
        self.notes += grouping.notes
        self.note(len(grouping) - len(records), f"system and tool messages in {path.name}, left out")
        self.note(len(records) * grouping.stand_alone, f"rows of {path.name} that each stand alone")
        if (
            to_split
            and "train" in self.tables
            and len(grouping.groups) == 1
            and not grouping.groups[0].name
            and len(records) > 1
        ):
            table.find_columns({"text": False, self.group: True}, self.options)  # raises: one cannot be split
        ordered = []
        for group in grouping.groups:
            for record in (records[row] for row in group.rows if row in records):
                record.group = None if grouping.stand_alone else group.name or path.stem
                ordered.append(record)
        return ordered

    def by_group(self, records: Iterable[Record]) -> dict[str, list[Record]]:
        groups: dict[str, list[Record]] = {}
        for record in records:
            groups.setdefault(record.group or record.row_name, []).append(record)
        return dict(sorted(groups.items()))

    def split_records(self, path: Path, records: list[Record]) -> list[str]:
        """Settles the split of each of a file's records. Returns the splits that it had to make."""
        own = next(split for split, file in self.tables.items() if file == path)
        for record in records:
            if record.split is None or self.options.get("as_split"):
                record.split = own
                continue
            record.split = look_up(record.split, SPLIT_NAMES, "split", record.place)
            if self.tables.get(record.split, self.tables.get("train")) != path:
                raise ValueError(f"{record.place}: the row says {record.split}, but its file is the {own} split.")
        self.check_apart(records)
        present = {*self.tables, *(record.split for record in records)}
        missing = [split for split in SPLITS if split not in present]
        if own != "train" or not missing or self.options.get("as_split"):
            return []
        train = [record for record in records if record.split == "train"]
        groups = _labelled_groups(train)
        if len(groups) <= len(missing):
            raise ValueError(
                f"{path} has too few {self.group}s with a label to make a {' and a '.join(missing)} split: "
                f"{len(groups)}, where at least {len(missing) + 1} are needed."
            )
        held_out = hold_out(groups, missing, whole_number(str(self.options.get("seed") or 0), "value", "seed"))
        for record in train:
            record.split = held_out.get(record.group or record.text, "train")
        return missing

    def check_apart(self, records: Iterable[Record]) -> None:
        first: dict[str, Record] = {}
        for record in records:
            earlier = first.setdefault(without_case(record.group), record) if record.group else record
            if earlier.split != record.split:
                raise ValueError(
                    f"The {self.group} {record.group!r} is in the {earlier.split} split ({earlier.place}) and in the "
                    f"{record.split} split ({record.place}). Scores would come out too high: keep each {self.group} "
                    "in one split, or give different ones different ids."
                )

    @cached_property
    def _all_records(self) -> list[Record]:
        everything = []
        for path in dict.fromkeys(self.tables.get(split) or self.tables["train"] for split in self.splits):
            records = self.read_records(path)
            if not records:
                raise ValueError(f"{path} has no rows to read.")
            for split in self.split_records(path, records):
                groups = {record.group or record.row_name for record in records if record.split == split}
                self.note(len(groups), f"{self.group}s of {path.name} set aside as the {split} split")
            everything += records
        return everything


def _labelled_groups(records: Iterable[Record]) -> set[str]:
    """Rows of nobody in particular go by their text, which keeps repeats together."""
    return {
        record.group or record.text for record in records if any(cell is not None for cell in record.cells.values())
    }


def _record(row: Row, item: Item, row_name: str, columns: dict[str, str], heads: dict[str, str | None]) -> Record:
    cells = {role: row.values[columns[role]] for role in ("split", "id") if role in columns}
    targets = {name: column and row.values[column] for name, column in heads.items()}
    for role, cell in (cells | targets).items():
        if isinstance(cell, dict) or (isinstance(cell, list) and role not in targets):
            raise ValueError(f"{row.place}: the {role} in {(columns | heads)[role]!r} is not a single value.")
    if "split" in cells and not cell_text(cells["split"]):
        raise ValueError(f"{row.place}: the split in {columns['split']!r} is empty. Fill it in on every row.")
    return Record(
        place=row.place,
        row_name=row_name,
        text=item.text,
        cells={name: cell_value(cell) for name, cell in targets.items()},
        group=None,
        id=cell_text(cells.get("id")) or None,
        speaker=item.speaker,
        position=item.position,
        baseline=item.baseline or None,
        split=cell_text(cells.get("split")) or None,
    )
