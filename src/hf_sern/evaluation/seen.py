"""Which documents a model learned from, so that `hf-sern evaluate` never passes those off as a test.

A run's folder has a hash for every turn, which recognises a document even after edits. It stays there, since a guessed
text could be checked against it. Every copy of the model has `config.learned`: for each table that it was trained on,
one hash for each document that is too long to guess, and the number of the shorter ones.
"""

import hashlib
import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ..corpora.documents import Document, all_texts
from ..hub.repos import SEEN

UNGUESSABLE = 80  # letters and digits


class Unseen(NamedTuple):
    """The documents that a model is not known to have learned from."""

    sure: list[Document]
    unsure: list[Document]
    doubt: str  # why there are unsure ones


def write_seen(folder: Path, documents: Sequence[Document], start: Path | None) -> None:
    """`start` is the folder of the model that the run began with, whose hashes it takes over."""
    keys = {_record_key(learned_record(documents)), *(key for each in documents for key in _keys(each))}
    (folder / SEEN).touch(mode=0o600)
    (folder / SEEN).write_text("\n".join(sorted(keys | (_read_seen(start) if start else set()))), encoding="ascii")


def learned_record(documents: Sequence[Document]) -> dict[str, Any]:
    """One entry of `config.learned`."""
    hashes = [_whole(document) for document in documents]
    return {"hashes": " ".join(sorted(set(filter(None, hashes)))), "short": hashes.count(None)}


def documents_digest(documents: Sequence[Document]) -> str:
    """Recognises a whole split. It depends on the texts, not on file names or row order."""
    return hashlib.sha256(repr(sorted(all_texts(documents))).encode()).hexdigest()[:16]


def unseen(folder: Path, documents: Sequence[Document]) -> Unseen:
    config, seen = json.loads((folder / "config.json").read_bytes()), _read_seen(folder)
    records, hashes = config.get("learned") or [], [_whole(document) for document in documents]
    # Of these tables only the whole hashes are here.
    thin = [(set(each["hashes"].split()), each["short"]) for each in records if _record_key(each) not in seen]
    is_own_data = any(origin["licence"] == "its owner's terms" for origin in config.get("origins", []))
    doubt, is_sure = "", [True] * len(documents)
    if is_own_data and not (records or seen):
        doubt, is_sure = "what it learned from", [False] * len(documents)
    elif any(0 < len(learned.intersection(hashes)) < len(learned) for learned, _ in thin):
        doubt, is_sure = "new rows from edits of those that it learned from", [False] * len(documents)
    elif None in hashes and any(short for _, short in thin):
        doubt, is_sure = "which short texts it learned from", [each is not None for each in hashes]
    lacking = f"Without the {SEEN} that stays in the folder of the run that trained it, the model cannot tell {doubt}."
    found, learned = Unseen([], [], doubt and lacking), {key for each in records for key in each["hashes"].split()}
    for document, whole, sure in zip(documents, hashes, is_sure, strict=True):
        # At most half, so that a document with a few edits is still recognised.
        if whole not in learned and 2 * sum(key in seen for key in _keys(document)) <= len(document.texts):
            (found.sure if sure else found.unsure).append(document)
    return found


def _read_seen(folder: Path) -> set[str]:
    path = folder / SEEN
    return set(path.read_text(encoding="ascii", errors="ignore").split()) if path.is_file() else set()


def _record_key(record: dict[str, Any]) -> str:
    """Among a folder's hashes, it says that they cover this entry of `config.learned`."""
    return hashlib.blake2b(ascii((record["hashes"], record["short"])).encode(), digest_size=8).hexdigest()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())) or text


def _whole(document: Document) -> str | None:
    text = "".join(map(_letters, document.texts))
    return hashlib.blake2b(ascii(text).encode(), digest_size=6).hexdigest() if len(text) >= UNGUESSABLE else None


def _keys(document: Document) -> list[str]:
    """Each text with the one before it, since a stock phrase alone says nothing about a dialog."""
    texts = map(_letters, document.texts)
    return [hashlib.blake2b(ascii(pair).encode(), digest_size=8).hexdigest() for pair in pairwise(["", *texts])]
