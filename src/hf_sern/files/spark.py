"""`annotate` for a Spark DataFrame: the plan that brings each dialog's rows together. `spark_worker` labels them."""

import logging
from functools import partial
from typing import Any

from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import IntegralType, StructField, StructType

from hf_sern.runtime.shipping import Shipment
from hf_sern.tasks import TASKS

from .columns import result_columns
from .items import ItemReader
from .labelling import arrow_types
from .spark_worker import GROUP, group_key, label_partition
from .table import Options, Table

logger = logging.getLogger(__name__)


def annotate_spark(engine: Any, table: DataFrame, options: Options) -> DataFrame:
    """Runs no job. The rows come back in no particular order."""
    engine, columns = getattr(engine, "engine", engine), table.columns
    if twice := [name for name in columns if columns.count(name) > 1]:
        raise ValueError(f"The table has two columns called {twice[0]!r}. Rename one.")
    reader = ItemReader(Table("The table", columns, lambda: iter(())), TASKS[engine.task_name], options)
    names = result_columns(columns, engine.result_keys)
    added = [StructField(names[key], from_arrow_type(kind)) for key, kind in arrow_types(engine).items()]
    rows = table if (alone := _stand_alone(reader)) else _in_groups(table, reader)
    # mapInArrow takes a dot in a column's name for a struct's field, so the columns go by number.
    rows = rows.toDF(*map(str, range(len(columns))), *rows.columns[len(columns) :])
    label = partial(label_partition, Shipment.of(engine), columns, dict(options), alone)
    return rows.mapInArrow(label, StructType([*table.schema, *added]))


def _stand_alone(reader: ItemReader) -> bool:
    """Whether the columns alone show that no row depends on another."""
    task = reader.task
    if not task.reads_dialogs and not task.reads_people:
        return True
    if reader.group_column or reader.has_threads or reader.options.get(f"{reader.group_role}_column") == "":
        return False
    binding = {"position", "speaker"} if task.reads_dialogs else {"position", "time", "date", "baseline"}
    return not binding & reader.columns.keys()


def _in_groups(table: DataFrame, reader: ItemReader) -> DataFrame:
    found, role = reader.columns, reader.group_role
    if "position" not in found and not reader.time_columns:
        remedy = "" if reader.group_column else f" If the rows are unrelated, select only {found['text']!r}."
        raise ValueError(
            f"A Spark table has no row order, so the rows of a {role} need a position or a time column. Name one with "
            f"position_column= or time_column=.{remedy}"
        )
    order = [_column(found[each]) for each in ("position", "date", "time", "id") if each in found]
    order += [_column(name).cast("string") for name in reader.used_columns]  # so that a tie falls alike in every run
    if reader.group_column is None:
        logger.warning("The table has no %s column, so one worker reads all of it. Pass %s_column=.", role, role)
        return table.withColumn(GROUP, functions.lit(0)).repartition(1).sortWithinPartitions(*order)
    key = _column(reader.group_column)
    if not isinstance(table.schema[reader.group_column].dataType, IntegralType):
        key = functions.udf(group_key, "string", useArrow=False)(key)
    return table.withColumn(GROUP, key).repartition(GROUP).sortWithinPartitions(GROUP, *order)


def _column(name: str) -> Column:
    """Even if its name has a dot."""
    return functions.col(f"`{name.replace('`', '``')}`")
