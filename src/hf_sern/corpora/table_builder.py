"""What users' dialog and narrative tables share: finding the files, the columns, the labels and the splits."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from hf_sern.files import Row, Table, cell_key, cell_text, open_table
from hf_sern.files import Source as FileSource
from hf_sern.files.cells import without_case
from hf_sern.files.formats import SUFFIXES, TEXT_SUFFIXES
from hf_sern.files.grouping import Grouping
from hf_sern.files.items import Item
from hf_sern.files.reading import READER_OPTIONS
from hf_sern.files.table import Options
from hf_sern.tasks import Task

from .builder import Choices, CorpusBuilder, Source
from .reading import look_up, visible_files, whole_number
from .schema import RATINGS, SENTIMENTS, SPLITS
from .splitting import SPLIT_NAMES, hold_out, split_in_name

MAX_LABELS = 1_000


@dataclass(slots=True)
class Record:
    """One row of a table. A cell is None where the table has no column for it."""

    place: str
    row_name: str  # unique among the files
    text: str
    label: str | None
    group: str | None  # the dialog or the person; None for a row that stands alone
    id: str | None
    speaker: str | None
    position: float | None
    baseline: str | None
    split: str | None


def column_options(*roles: str) -> Choices:
    names = (*READER_OPTIONS, "seed", *(f"{role}_column" for role in roles))
    return dict.fromkeys(names, ()) | {"as_split": (None, *SPLITS)}


def label_name(cell: object) -> str | None:
    return cell_key(cell).lower() or None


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

    @cached_property
    def labels(self) -> list[str]:  # type: ignore[override]
        """Labels that train lacks come last, so that reading the test split renumbers nothing."""
        labels: list[str] = []
        for split in SPLITS:
            found = {name for record in self.records(split) for name in (record.label, record.baseline) if name}
            if labels:
                self.note(len(found - set(labels)), f"labels first seen in the {split} split")
            elif found and found <= set(SENTIMENTS):
                found = set(SENTIMENTS)
            order = RATINGS.index if found <= set(RATINGS) else str
            labels += sorted(found - set(labels), key=order)
        if not 0 < len(labels) <= MAX_LABELS:
            raise ValueError(
                f"{self.root} has {len(labels):,} different labels; from 1 to {MAX_LABELS:,} are possible. "
                "Name the right column with label_column."
            )
        return labels

    def open(self, path: Path) -> Table:
        return open_table(FileSource.of_path(path, self.options.get("encoding")), self.options)

    def grouping(self, table: Table, options: Options) -> Grouping:
        return Grouping(table, self.task, options, self.roles)

    def read_records(self, path: Path) -> list[Record]:
        """One dialog or person after another, each in reading order."""
        table = self.open(path)
        grouping, records = self.grouping(table, self.options), {}
        for number, row in enumerate(table):
            if not (item := grouping.add(row)).silent:
                records[number] = _record(row, item, f"{path.stem}_{number + 1}", grouping.reader.columns)
        grouping.settle()
        self.notes += grouping.notes
        self.note(len(grouping) - len(records), f"system and tool messages in {path.name}, left out")
        self.note(len(records) * grouping.stand_alone, f"rows of {path.name} that each stand alone")
        if "train" in self.tables and len(grouping.groups) == 1 and not grouping.groups[0].name and len(records) > 1:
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
        # Rows of nobody in particular go by their text, which keeps repeats together.
        groups = {record.group or record.text for record in train if record.label}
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


def _record(row: Row, item: Item, row_name: str, columns: dict[str, str]) -> Record:
    cells = {role: row.values[columns[role]] for role in ("label", "split", "id") if role in columns}
    for role, cell in cells.items():
        if isinstance(cell, list | dict):
            raise ValueError(f"{row.place}: the {role} in {columns[role]!r} is not a single value.")
    if "split" in cells and not cell_text(cells["split"]):
        raise ValueError(f"{row.place}: the split in {columns['split']!r} is empty. Fill it in on every row.")
    return Record(
        place=row.place,
        row_name=row_name,
        text=item.text,
        label=label_name(cells.get("label")),
        group=None,
        id=cell_text(cells.get("id")) or None,
        speaker=item.speaker,
        position=item.position,
        baseline=item.baseline or None,
        split=cell_text(cells.get("split")) or None,
    )
