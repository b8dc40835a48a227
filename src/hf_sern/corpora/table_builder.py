"""What users' dialog and narrative tables share: finding the files, the columns, the labels and the splits."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

from hf_sern.files import Row, Table, cell_key, list_files, open_table
from hf_sern.files.table import unclear_order

from .builder import Choices, CorpusBuilder, Source
from .reading import look_up, whole_number
from .schema import RATINGS, SENTIMENTS, SPLITS
from .splitting import SPLIT_NAMES, hold_out, split_in_name

MAX_LABELS = 1_000
READER_OPTIONS = ("format", "delimiter", "encoding", "sheet")
# How R, pandas, SQL and Excel write a cell that has no value.
NO_VALUE = re.compile(r"|NA|[Nn]/[Aa]|NaN|nan|NULL|null|#N/A|#[A-Z/0]+[!?]")


@dataclass(slots=True)
class Record:
    """One row of a table. A cell is None where the table has no column for it."""

    place: str
    row_name: str  # unique among the files
    text: str
    label: str | None
    group: str | None  # the dialog or the person
    id: str | None
    speaker: str | None
    position: str | None
    baseline: str | None
    split: str | None


def column_options(*roles: str) -> Choices:
    names = (*READER_OPTIONS, "seed", *(f"{role}_column" for role in roles))
    return dict.fromkeys(names, ()) | {"as_split": (None, *SPLITS)}


def tidy_name(cell: str | None) -> str:
    """One spelling for an id or a label, whichever program wrote it. Empty if the cell has no value."""
    name = " ".join(unicodedata.normalize("NFKC", cell or "").split())
    return "" if NO_VALUE.fullmatch(name) else re.sub(r"^(-?\d+)\.0$", r"\1", name)


def label_name(cell: str | None) -> str | None:
    return tidy_name(cell).lower() or None


class TableBuilder(CorpusBuilder):
    source = Source(title="your table", credit="its owner", licence="its owner's terms", url=None)
    group: ClassVar[str]  # the role of the column whose rows must stay in one split
    roles: ClassVar[dict[str, bool]]  # the columns to look for, and whether each is required
    max_characters: ClassVar[int]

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
            try:
                files = [path for path in list_files(self.root)[0] if path.parent == self.root]
            except ValueError:
                files = []
            # Plain text beside a table is a read-me or a transcript.
            files = [path for path in files if path.suffix.lower() != ".txt"] or files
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
        return bool(
            self.open(self.tables["train"]).find_columns({"text": False, "split": False}, self.options)["split"]
        )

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
        reader_options: dict[str, Any] = {name: self.options.get(name) for name in (*READER_OPTIONS, "text_column")}
        return open_table(path, **reader_options)

    def read_records(self, path: Path) -> Iterator[Record]:
        table = self.open(path)
        return self.records_of(table, path, table.find_columns(self.roles, self.options))

    def records_of(self, table: Table, path: Path, columns: dict[str, str | None]) -> Iterator[Record]:
        for number, row in enumerate(self.rows_of(table, columns), 1):
            record = self._record(row, f"{path.stem}_{number}", columns)
            self.check_length(record)
            yield record
        self.notes += table.notes

    def rows_of(self, table: Table, columns: dict[str, str | None]) -> Iterable[Row]:
        return (row for row in table if row.spoken)

    def in_order(self, records: Iterable[Record]) -> dict[str, list[Record]]:
        """The records of each group, by their position if there is such a column and otherwise as they stand."""
        records = list(records)
        groups: dict[str, list[Record]] = {}
        for record in records:
            groups.setdefault(record.group or record.row_name, []).append(record)
        # A column that merely has a usual name, such as "question", may hold words instead.
        if self.options.get("position_column") or any(math.isfinite(as_number(row.position)) for row in records):
            for record in records:
                if not math.isfinite(as_number(record.position)):
                    raise ValueError(f"{record.place}: the position {record.position!r} is not a number.")
            groups = {name: self._by_position(members) for name, members in groups.items()}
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

    def check_length(self, record: Record) -> None:
        if len(record.text) > self.max_characters:
            raise ValueError(f"{record.place}: the text is past the limit of {self.max_characters:,} characters.")

    def check_apart(self, records: Iterable[Record]) -> None:
        first: dict[str, Record] = {}
        for record in records:
            earlier = first.setdefault(record.group.casefold(), record) if record.group else record
            if earlier.group != record.group:
                raise ValueError(
                    f"{earlier.group!r} ({earlier.place}) and {record.group!r} ({record.place}) may be one "
                    f"{self.group} or two. Spell them alike, or make them differ in more than case."
                )
            if earlier.split != record.split:
                raise ValueError(
                    f"The {self.group} {record.group!r} is in the {earlier.split} split ({earlier.place}) and in the "
                    f"{record.split} split ({record.place}). Scores would come out too high: keep each {self.group} "
                    "in one split, or give different ones different ids."
                )

    def _by_position(self, records: list[Record]) -> list[Record]:
        steps_back = [now for before, now in pairwise(records) if as_number(now.position) < as_number(before.position)]
        if steps_back and len({as_number(record.position) for record in records}) < len(records):
            raise unclear_order(steps_back[0].place)
        return sorted(records, key=lambda record: as_number(record.position))

    @cached_property
    def _all_records(self) -> list[Record]:
        everything = []
        for path in dict.fromkeys(self.tables.get(split) or self.tables["train"] for split in self.splits):
            records = list(self.read_records(path))
            if not records:
                raise ValueError(f"{path} has no rows to read.")
            for split in self.split_records(path, records):
                groups = {record.group or record.row_name for record in records if record.split == split}
                self.note(len(groups), f"{self.group}s of {path.name} set aside as the {split} split")
            everything += records
        return everything

    def _record(self, row: Row, row_name: str, columns: dict[str, str | None]) -> Record:
        cells = {}
        for role, column in columns.items():
            if column is not None:
                if isinstance(row.values[column], list | dict):
                    raise ValueError(f"{row.place}: the {role} in {column!r} is not a single value.")
                cell = cell_key(row.values[column])
                cells[role] = tidy_name(cell) if role == self.group else cell
                if not cells[role] and role in (self.group, "speaker", "split"):
                    raise ValueError(f"{row.place}: the {role} in {column!r} is empty. Fill it in on every row.")
        return Record(
            place=row.place,
            row_name=row_name,
            text=cells.get("text", ""),
            label=label_name(cells.get("label")),
            group=cells.get(self.group),
            id=cells.get("id"),
            speaker=cells.get("speaker"),
            position=cells.get("position"),
            baseline=label_name(cells.get("baseline")),
            split=cells.get("split"),
        )


def as_number(cell: str | None) -> float:
    try:
        return float(cell or "")
    except ValueError:
        return math.nan
