"""`annotate`: a table in memory, with a model's results beside its rows."""

import logging
from collections.abc import Iterator
from typing import Any

from hf_sern.tasks import TASKS

from .columns import result_columns
from .grouping import Grouping
from .items import roles_of
from .labelling import Labeller, arrow_types, label
from .table import Row, Table

logger = logging.getLogger(__name__)


def annotate(engine: Labeller, table: Any, **options: str | None) -> Any:
    """Label a table that has a row for each turn or narrative, read as `hf-sern predict` reads a file.

    Args:
        engine: An engine or a pipeline, of any task.
        table: A pandas or Spark `DataFrame`, or a `datasets.Dataset`.
        options: `text_column`, `dialog_column` and the like, where the names are not the usual ones; and `date_order`.

    Returns:
        A copy with a column for each of the model's `result_keys`, in the table's own order if it has one.

    >>> annotate(emotions, pd.DataFrame({"speaker": ["Ana"], "text": ["I got the job!"]}))["label"].tolist()
    ['joy']
    """
    task, is_frame = TASKS[engine.task_name], hasattr(table, "assign")
    is_spark = hasattr(type(table), "mapInArrow")
    if not is_frame and not is_spark and not hasattr(table, "add_column"):
        raise TypeError(f"annotate takes a Dataset or a DataFrame, not a {type(table).__name__}.")
    known = [*(f"{role}_column" for role in roles_of(task)), "date_order"]
    if unknown := [name for name, value in options.items() if name not in known and value is not None]:
        raise TypeError(f"annotate has no argument {unknown[0]} for {task.name}; it has {', '.join(known)}.")
    if is_spark:
        from .spark import annotate_spark

        return annotate_spark(engine, table, options)
    readable = _with_index(table) if is_frame else table
    columns = list(readable.columns if is_frame else table.column_names)
    grouping = Grouping(Table("The table", columns, lambda: iter(())), task, options)
    for row in _rows(readable, grouping.reader.used_columns, is_frame):
        grouping.add(row)
    grouping.settle()
    logger.info("Read the rows as %s.", grouping.summary())
    for note in grouping.notes:
        logger.warning(note)

    added: dict[str, list[Any]] = {key: [None] * len(table) for key in engine.result_keys}
    rows = (row for group in grouping.groups for row in group.rows)
    for number, result in zip(rows, label(engine, [grouping]), strict=True):
        for key, values in added.items():
            values[number] = result.get(key)
    names = result_columns(columns, engine.result_keys)
    if is_frame:
        return table.assign(**{names[key]: values for key, values in added.items()})
    import pyarrow as pa

    for key, kind in arrow_types(engine).items():
        table = table.add_column(names[key], pa.array(added[key], kind))
    return table


def _with_index(frame: Any) -> Any:
    """A diary's dates or a chat's id may be the index, which is then read as a column is."""
    if frame.index.dtype.kind == "M" and frame.index.name is None:
        frame = frame.rename_axis("date")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def _rows(table: Any, columns: list[str], is_frame: bool) -> Iterator[Row]:
    cells = [_series_cells(table[name]) if is_frame else table.with_format(None)[name][:] for name in columns]
    for number, values in enumerate(zip(*cells, strict=True)):
        yield Row(dict(zip(columns, values, strict=True)), f"row {number}")


def _series_cells(series: Any) -> list[Any]:
    if series.ndim > 1:
        raise ValueError(f"The table has two columns called {series.columns[0]!r}. Rename one.")
    plain = series.dt.to_pydatetime() if series.dtype.kind == "M" else series  # Timestamps are slow to compare
    if not series.hasnans and series.dtype != object:
        return plain.tolist()
    cells = zip(plain.tolist(), series.isna().tolist(), strict=True)
    return [None if is_missing else cell.tolist() if hasattr(cell, "tolist") else cell for cell, is_missing in cells]
