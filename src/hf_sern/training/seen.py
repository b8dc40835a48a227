"""Which dialogs or narratives a run learned from, so that `hf-sern evaluate` never scores those by accident."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from ..hub.repos import SEEN
from .cases import Case


def write_seen(folder: Path, cases: Iterable[Case]) -> None:
    (folder / SEEN).write_text("\n".join(sorted({key for case in cases for key in _keys(case)})), encoding="ascii")


def unseen(folder: Path, cases: Sequence[Case]) -> list[Case]:
    """The cases of which the run met at most half, so that one with a few edits is still recognised."""
    seen = set((folder / SEEN).read_text(encoding="ascii").split()) if (folder / SEEN).is_file() else set()
    return [case for case in cases if 2 * sum(key in seen for key in _keys(case)) <= len(case.texts)]


def _keys(case: Case) -> list[str]:
    """Each text with the one before it, since a stock phrase alone says nothing about a dialog."""
    texts = ["".join(filter(str.isalnum, text.casefold())) or text for text in case.texts]
    return [hashlib.blake2b(ascii(pair).encode(), digest_size=8).hexdigest() for pair in pairwise(["", *texts])]
