"""`predict --summary`: one row for each dialog and speaker."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from hf_sern.report.shapes import is_read
from hf_sern.report.valence import is_negative, negativity

from .output import Sheet
from .spool import Entry, Spool

_COLUMNS = ["dialog", "speaker", "turns", "unread", "first", "last", "most_negative", "most_negative_text", "shares"]


@dataclass
class _Tally:
    row: dict[str, Any]
    counts: Counter[str] = field(default_factory=Counter)
    peak: tuple[bool, float] = (False, -1.0)

    def add(self, entry: Entry) -> None:
        self.row["turns"] += 1
        if not is_read(entry.result):
            self.row["unread"] += 1
            return
        label = entry.result["label"]
        self.counts[label] += 1
        self.row |= {"first": self.row["first"] or label, "last": label}
        if (weight := (is_negative(label), negativity(entry.result["scores"]))) > self.peak:
            self.peak = weight
            self.row |= {"most_negative": label, "most_negative_text": entry.item.text}


def summary_sheet(spool: Spool, files: list[str], labels: list[str]) -> Sheet:
    columns = ["file", *_COLUMNS] if len(files) > 1 else _COLUMNS
    can_be_negative = any(map(is_negative, labels))

    def rows() -> Iterator[dict[str, Any]]:
        for _, dialog in groupby(spool.by_group(), lambda entry: entry.group):
            for tally in _tallies(dialog, files):
                if read := tally.counts.total():
                    tally.row["shares"] = {label: tally.counts[label] / read for label in labels}
                if not can_be_negative:
                    tally.row |= {"most_negative": None, "most_negative_text": None}
                yield {column: tally.row[column] for column in columns}

    return Sheet(columns, rows, spread={"shares": labels})


def _tallies(dialog: Iterable[Entry], files: list[str]) -> Iterable[_Tally]:
    tallies: dict[str, _Tally] = {}
    for entry in dialog:
        if not entry.item.silent:
            speaker = entry.result["speaker"]
            if (identity := entry.item.identity or speaker) not in tallies:
                known = {"file": files[entry.file], "dialog": entry.item.group or None, "speaker": speaker}
                tallies[identity] = _Tally(dict.fromkeys(_COLUMNS) | known | {"turns": 0, "unread": 0})
            tallies[identity].add(entry)
    return tallies.values()
