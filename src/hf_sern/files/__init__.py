"""Users' own files and tables: a reader for each format, then columns, grouping and order, written once.

    Source (bytes)  ->  Table (rows)  ->  Item (a turn or narrative)  ->  Group (a dialog or person, in order)
    source, folders     formats, apps/    columns, items                  grouping, ordering, times

`read`, `annotation.annotate`, `prediction.Prediction` and the training tables are the four doors to that one way.
"""

from .cells import cell_key, cell_text, is_blank
from .folders import open_tables
from .formats import open_table
from .reading import read
from .source import Source
from .table import Row, Table

__all__ = ["Row", "Source", "Table", "cell_key", "cell_text", "is_blank", "open_table", "open_tables", "read"]
