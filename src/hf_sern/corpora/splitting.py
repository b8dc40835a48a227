"""Which split a file or a cell names, and how to split data that names none."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

SPLIT_NAMES = (
    dict.fromkeys(("train", "training"), "train")
    | dict.fromkeys(("validation", "valid", "val", "dev", "devel", "development"), "validation")
    | dict.fromkeys(("test", "testing"), "test")
)
HELD_OUT_SHARE = 0.1


def split_in_name(path: Path) -> str | None:
    """The split that a word of the file's name gives, as in chats_dev.csv."""
    splits = {SPLIT_NAMES[word] for word in re.findall("[a-z]+", path.stem.lower()) if word in SPLIT_NAMES}
    return splits.pop() if len(splits) == 1 else None


def hold_out(groups: Iterable[str], splits: Sequence[str], seed: int) -> dict[str, str]:
    """Gives each split a tenth of the groups, at least one. Only their names and the seed decide which."""
    ranked = sorted(set(groups), key=lambda group: hashlib.sha256(ascii((seed, group)).encode()).digest())
    size = max(1, round(len(ranked) * HELD_OUT_SHARE))
    return {group: split for index, split in enumerate(splits) for group in ranked[index * size : (index + 1) * size]}
