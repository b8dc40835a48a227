"""One spelling for a cell, whichever program wrote it."""

import re
import unicodedata
from functools import lru_cache

# How R, pandas, SQL and Excel write a cell that has no value.
_NO_VALUE = re.compile(r"|NA|[Nn]/[Aa]|NaN|NaT|nan|NULL|null|#N/A|#[A-Z/0]+[!?]")
_WHOLE = re.compile(r"^(-?\d+)\.0$")
_MADE_BY_A_PROGRAM = re.compile(r"(?=.*\d)[\w-]{10,}", re.ASCII)
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def is_blank(cell: object) -> bool:
    return cell is None or cell != cell or (isinstance(cell, str) and not cell.strip())  # NaN differs from itself


def cell_text(cell: object) -> str:
    """A cell as text. The number 7, 7.0 and " 7" agree; "007" stays apart from them."""
    if isinstance(cell, str):
        return cell.strip()
    if is_blank(cell):
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def cell_key(cell: object) -> str:
    """A cell as an id or a label: 1, "1" and "1.0" agree. Empty if it has no value, as "NA" has none."""
    return _key(cell_text(cell))


@lru_cache(4096)
def speaker_identity(name: str) -> str:
    """The same for "Ana", "ana" and "Ana:", as people type them."""
    name = _tidy(name).casefold()
    return name.rstrip(".:") or name


def unmarked(text: str) -> str:
    """Without the unseen marks of writing direction that phones put round names and numbers."""
    return text if text.isascii() else _DIRECTION_MARKS.sub("", text)


def without_case(key: str) -> str:
    """Salesforce and YouTube, among others, give out ids that differ only in case, so such ids keep theirs."""
    return key if _MADE_BY_A_PROGRAM.fullmatch(key) else key.casefold().rstrip(".")


@lru_cache(4096)
def _key(text: str) -> str:
    key = _tidy(text)
    return "" if _NO_VALUE.fullmatch(key) else key


def _tidy(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    return _WHOLE.sub(r"\1", text) if text.endswith(".0") else text
