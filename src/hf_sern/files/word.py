"""Word documents (.docx), as the text that the other readers know."""

import csv
import io
import zipfile

from .archives import DAMAGE, check_unpacked_size
from .source import Source

MAX_DOCUMENT_BYTES = 200_000_000  # a document is held in memory whole


def word_text(source: Source) -> Source:
    """A line for each paragraph. A table's rows become tab-separated lines."""
    import docx
    from docx.opc.exceptions import OpcError
    from docx.table import Table

    text = io.StringIO()
    try:
        with source.open() as stream:
            check_unpacked_size(zipfile.ZipFile(stream).infolist(), MAX_DOCUMENT_BYTES)
            for block in docx.Document(stream).iter_inner_content():
                if isinstance(block, Table):
                    rows = ([cell.text for cell in row.cells] for row in block.rows)
                    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
                else:
                    text.write(block.text + "\n")
    # python-docx does not check a document's parts, so a damaged one fails in any way.
    except (*DAMAGE, OpcError, LookupError, SyntaxError, ValueError, AttributeError, TypeError) as error:
        raise ValueError(
            f"{source.name} cannot be read as a Word document ({error}). Save it as .docx with no password, or as text."
        ) from None
    return Source.of_bytes(text.getvalue().encode(), source.name)
