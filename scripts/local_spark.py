"""A Spark of two workers that listens on the loopback address alone, for the benchmark and the tests."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from pyspark.sql import SparkSession


@contextmanager
def local_spark(folder: Path, settings: Mapping[str, str] | None = None) -> Iterator[SparkSession]:
    """`folder` takes all that Spark writes."""
    defaults: dict[str, Any] = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.sql.session.timeZone": "UTC",
    }
    environment = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost", "PYSPARK_PYTHON": sys.executable}
    with patch.dict(os.environ, environment):
        spark = SparkSession.builder.master("local[2]").config(map={**defaults, **(settings or {})}).getOrCreate()
    with spark:
        yield spark
