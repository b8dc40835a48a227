"""Rows and results in a temporary database, so that regrouping a million interleaved rows takes no memory."""

import pickle  # only for what this process wrote: cells keep their types, such as dates
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from hf_sern.files.table import unclear_order
from hf_sern.models.engine_turns import MAX_SPEAKERS

from .inputs import Item

Result = dict[str, Any]

_SCHEMA = """
PRAGMA temp_store = FILE;
PRAGMA journal_mode = OFF;
CREATE TABLE groups (id INTEGER PRIMARY KEY, file, name, UNIQUE (file, name));
CREATE TABLE items (id INTEGER PRIMARY KEY, file, grp, position, speaker, item);
CREATE TABLE cells (id INTEGER PRIMARY KEY, cells);
CREATE TABLE results (id INTEGER PRIMARY KEY, result);
CREATE TABLE reordered (grp INTEGER PRIMARY KEY, first_step_back, has_repeats);
"""
_FIND_REORDERED = """
INSERT INTO reordered
SELECT grp, min(CASE WHEN position < previous THEN id END) AS step_back, count(DISTINCT position) < count(*)
FROM (
    SELECT id, grp, position, lag(position) OVER (PARTITION BY grp ORDER BY id) AS previous
    FROM items WHERE grp IN (SELECT grp FROM items WHERE position NOT NULL)
)
GROUP BY grp HAVING step_back NOT NULL AND count(position) = count(*)
"""
_READING_ORDER = "ORDER BY grp, CASE WHEN grp IN (SELECT grp FROM reordered) THEN position END, id"


class Entry(NamedTuple):
    id: int
    file: int
    group: int  # numbered as they first appear
    item: Item
    result: Result


class Spool:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database, self.size = database, 0
        database.executescript(_SCHEMA)

    def add(self, file: int, rows: Iterable[tuple[Item, dict[str, Any]]], grouped: bool) -> None:
        """Store a file's items, each with the cells of its row. Groups never reach across files."""

        @lru_cache(4096)
        def number(name: str) -> int:
            self.database.execute("INSERT OR IGNORE INTO groups VALUES (NULL, ?, ?)", (file, name))
            return self._first("SELECT id FROM groups WHERE file = ? AND name = ?", file, name)

        for item, cells in rows:
            self.size += 1
            speaker = None if item.silent else item.identity
            fields = (self.size, file, number(item.group if grouped else ""), item.position, speaker)
            self.database.execute("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)", (*fields, pickle.dumps(tuple(item))))
            self.database.execute("INSERT INTO cells VALUES (?, ?)", (self.size, pickle.dumps(cells)))

    def settle_order(self) -> int:
        """Check the groups, once all rows are in. Returns how many will be read by position and not as they stand."""
        self.database.execute(_FIND_REORDERED)
        if row := self._first("SELECT min(first_step_back) FROM reordered WHERE has_repeats"):
            raise unclear_order(self._place(row))
        if row := self._first(
            "SELECT min(id) FROM items GROUP BY grp HAVING count(DISTINCT speaker) > ?", MAX_SPEAKERS
        ):
            raise ValueError(
                f"{self._place(row)}: the dialog that starts here has more than {MAX_SPEAKERS:,} speakers, which is "
                "the limit. If the file holds many dialogs, name their column with --dialog_column."
            )
        return self._first("SELECT count(*) FROM reordered")

    def answer(self, results: Iterable[tuple[int, Result]]) -> None:
        self.database.executemany("INSERT INTO results VALUES (?, ?)", ((id, pickle.dumps(x)) for id, x in results))

    def by_group(self) -> Iterator[Entry]:
        """One dialog or person after another, each in reading order. A result is empty until it is answered."""
        query = f"SELECT id, file, grp, item, result FROM items LEFT JOIN results USING (id) {_READING_ORDER}"
        return (_entry(*fields) for fields in self.database.execute(query))

    def in_input_order(self) -> Iterator[tuple[Entry, dict[str, Any]]]:
        tables = "items JOIN results USING (id) JOIN cells USING (id)"
        rows = self.database.execute(f"SELECT cells, id, file, grp, item, result FROM {tables} ORDER BY id")
        return ((_entry(*fields), pickle.loads(cells)) for cells, *fields in rows)

    def _first(self, query: str, *parameters: Any) -> Any:
        return next(self.database.execute(query, parameters), [None])[0]

    def _place(self, row: int) -> str:
        return Item(*pickle.loads(self._first("SELECT item FROM items WHERE id = ?", row))).place


@contextmanager
def open_spool() -> Iterator[Spool]:
    try:
        with closing(sqlite3.connect("")) as database:  # a private file, which not even a killed process leaves behind
            yield Spool(database)
    except sqlite3.OperationalError as error:
        raise OSError(f"Cannot keep the rows in the temporary folder ({error}). Set TMPDIR to one with room.") from None


def _entry(id: int, file: int, group: int, item: bytes, result: bytes | None) -> Entry:
    return Entry(id, file, group, Item(*pickle.loads(item)), pickle.loads(result) if result else {})
