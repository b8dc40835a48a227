"""Which documents a model learned from, so that `hf-sern evaluate` never passes those off as a test.

A run's folder has a hash for every turn, which recognises a document even after edits. It stays there, since a guessed
text could be checked against it. Every copy of the model has `config.learned`: for each table that it was trained on,
one hash for each document that is too long to guess, and the number of the shorter ones.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from ..corpora.documents import Document, all_texts
from ..hub.repos import SEEN

UNGUESSABLE = 80  # letters and digits


def write_seen(folder: Path, documents: Iterable[Document]) -> None:
    (folder / SEEN).touch(mode=0o600)
    (folder / SEEN).write_text("\n".join(sorted({key for each in documents for key in _keys(each)})), encoding="ascii")


def learned_record(documents: Sequence[Document]) -> dict[str, Any]:
    """One entry of `config.learned`."""
    hashes = [_whole(document) for document in documents]
    return {"hashes": " ".join(sorted(set(filter(None, hashes)))), "short": hashes.count(None)}


def documents_digest(documents: Sequence[Document]) -> str:
    """Recognises a whole split. It depends on the texts, not on file names or row order."""
    return hashlib.sha256(repr(sorted(all_texts(documents))).encode()).hexdigest()[:16]


def unseen(folder: Path, documents: Sequence[Document]) -> tuple[list[Document], str]:
    """The documents that the model in `folder` did not learn from, and why some may be missing even so."""
    config = json.loads((folder / "config.json").read_bytes())
    records, doubt = config.get("learned") or [], ""
    lacking = f"This copy of the model lacks {SEEN}, which stays in the folder of the run that trained it."
    hashes = [_whole(document) for document in documents]
    if (folder / SEEN).is_file():
        seen = set((folder / SEEN).read_text(encoding="ascii", errors="replace").split())
        # At most half, so that a document with a few edits is still recognised.
        is_new = [2 * sum(key in seen for key in _keys(each)) <= len(each.texts) for each in documents]
    else:
        is_new = [True] * len(documents)
        if records:
            learned = set(records[-1]["hashes"].split())
            if 0 < len(learned.intersection(hashes)) < len(learned):
                doubt = f"{lacking} It learned from some of these rows, and cannot tell edited ones from new ones."
                is_new = [False] * len(documents)
            elif records[-1]["short"] and None in hashes:
                doubt = f"{lacking} Without it, it cannot tell which short texts it learned from."
                is_new = [each is not None for each in hashes]
        elif any(origin["licence"] == "its owner's terms" for origin in config.get("origins", [])):
            doubt, is_new = f"{lacking} Without it, it cannot tell what it learned from.", [False] * len(documents)
    learned = {each for record in records for each in record["hashes"].split()}
    entries = zip(documents, is_new, hashes, strict=True)
    return [document for document, new, whole in entries if new and whole not in learned], doubt


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())) or text


def _whole(document: Document) -> str | None:
    text = "".join(map(_letters, document.texts))
    return hashlib.blake2b(ascii(text).encode(), digest_size=6).hexdigest() if len(text) >= UNGUESSABLE else None


def _keys(document: Document) -> list[str]:
    """Each text with the one before it, since a stock phrase alone says nothing about a dialog."""
    texts = map(_letters, document.texts)
    return [hashlib.blake2b(ascii(pair).encode(), digest_size=8).hexdigest() for pair in pairwise(["", *texts])]
