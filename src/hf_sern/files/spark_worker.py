"""Labels a partition of a Spark table, by the way that `annotate` takes for any table."""

import logging
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import pyarrow as pa

from hf_sern.runtime.shipping import Shipment
from hf_sern.tasks import TASKS

from .cells import cell_key, without_case
from .columns import result_columns
from .grouping import Grouping
from .items import Item
from .labelling import arrow_types, label
from .table import Options, Row, Table
from .times import MONTH_FIRST, TimeReader

logger = logging.getLogger(__name__)

GROUP = "_hf_sern_group"  # a column that is equal for all rows that must meet, which come one after the other
NO_ORDER = "This row's position or time is missing or not its own, and a Spark table has no row order to go by."


def group_key(cell: object) -> str:
    return without_case(cell_key(cell))


def label_partition(
    shipment: Shipment, columns: list[str], options: Options, alone: bool, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    if alone:  # no order is needed, so none can be unclear
        options = {**options, "position_column": "", "time_column": "", "date_column": ""}
    for rows in (pa.table(batch) for batch in batches) if alone else whole_groups(batches):
        if len(rows):
            table = rows.select(range(len(columns))).rename_columns(columns)
            yield from _labelled(shipment.open(), table, options, alone).to_batches()


def whole_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """About a batch at a time. The last group of each waits for the next, in which it may go on."""
    waiting: list[pa.RecordBatch] = []
    for batch in filter(len, batches):
        keys = batch[GROUP].to_pylist()
        start = keys.index(keys[-1])
        if start or (waiting and waiting[-1][GROUP][-1].as_py() != keys[-1]):
            yield pa.Table.from_batches([*waiting, batch[:start]])
            waiting = []
        waiting.append(batch[start:])
    if waiting:
        yield pa.Table.from_batches(waiting)


def _labelled(engine: Any, table: pa.Table, options: Options, alone: bool) -> pa.Table:
    grouping = Grouping(
        Table("The table", table.column_names, lambda: iter(())), TASKS[engine.task_name], options, alone=alone
    )
    group = None if alone else grouping.reader.group_column
    for values in table.select(grouping.reader.used_columns).to_pylist():
        grouping.add(Row(values, f"a row whose {group} is {values[group]!r}" if group else "a row"))
    # Before settling, which would guess day and month from this part of the table alone.
    places = [] if alone else _places(grouping)
    grouping.settle()
    for note in grouping.notes:
        logger.warning(note)

    rows = [row for each in grouping.groups for row in each.rows]
    results = dict(zip(rows, label(engine, [grouping]), strict=True))
    for each in () if alone else grouping.groups:
        for row in _out_of_order([row for row in each.rows if results[row][engine.result_keys[0]] is not None], places):
            results[row].setdefault("warning", NO_ORDER)
    names = result_columns(table.column_names, engine.result_keys)
    for key, kind in arrow_types(engine).items():
        table = table.append_column(names[key], pa.array([results[row].get(key) for row in range(len(table))], kind))
    return table


Place = tuple[float | None, float | None]  # a row's position, and its time in seconds


def _places(grouping: Grouping) -> list[Place]:
    clock, reader = TimeReader(), grouping.reader
    date_order = reader.options.get("date_order")

    def seconds(item: Item) -> float | None:
        time = clock.read(item.time, reader.counts_days) if item.time is not None else None
        if time is None:
            return None
        if time.day_first != time.month_first and not date_order:
            if item.position is not None:
                return None
            raise ValueError(
                f"{item.place}: no worker sees all dates, so none can tell whether {item.time!r} has its day or its "
                "month first. Pass date_order='dmy' or date_order='mdy'."
            )
        return time.month_first if date_order == MONTH_FIRST else time.day_first

    return [(item.position, seconds(item)) for item in map(grouping.item, range(len(grouping)))]


def _out_of_order(rows: list[int], places: list[Place]) -> set[int]:
    """Those of a dialog's rows, as they were read, that nothing puts before the next or after the last."""
    unclear = set()
    for earlier, later in pairwise(rows):
        (position, time), (next_position, next_time) = places[earlier], places[later]
        first, second = (time, next_time) if position == next_position else (position, next_position)
        if first is None or second is None or not first < second:
            unclear |= {earlier, later}
    return unclear
