"""Users' own files, whatever their format, as streams of rows.

>>> table = open_table("chats.csv")
>>> table.columns
['speaker', 'text']
>>> next(iter(table))
Row(values={'speaker': 'Ana', 'text': 'I got the job!'}, place='chats.csv, line 2', spoken=True)
"""

from .formats import list_files, open_table
from .live import live_rows
from .table import Row, Table, cell_key, is_blank

__all__ = ["Row", "Table", "cell_key", "is_blank", "list_files", "live_rows", "open_table"]
