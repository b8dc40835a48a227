"""`datasets` builders that bring each corpus, and users' own tables, into one dialog or one narrative schema."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from datasets import DatasetDict

from .brighter import BrighterDe
from .builder import CorpusBuilder, DialogBuilder, NarrativeBuilder, Source
from .dailydialog import DailyDialog
from .ecological_essays import EcologicalEssays
from .empathic_reactions import EmpathicReactions
from .friends import EmoryNlp, Meld
from .iemocap import Iemocap
from .movie_reviews import MovieReviews
from .schema import SPLITS, label_names
from .tables import DialogTable, NarrativeTable
from .usoms import Usoms

__all__ = ["DIALOG_CORPORA", "NARRATIVE_CORPORA", "SPLITS", "Source", "label_names", "load_dialogs", "load_narratives"]

DIALOG_CORPORA: dict[str, type[DialogBuilder]] = {
    "iemocap": Iemocap,
    "meld": Meld,
    "dailydialog": DailyDialog,
    "emorynlp": EmoryNlp,
    "table": DialogTable,
}
NARRATIVE_CORPORA: dict[str, type[NarrativeBuilder]] = {
    "usoms": Usoms,
    "movie_reviews": MovieReviews,
    "empathic_reactions": EmpathicReactions,
    "ecological_essays": EcologicalEssays,
    "brighter_de": BrighterDe,
    "table": NarrativeTable,
}


def load_dialogs(
    corpus: str, data_dir: str | os.PathLike[str], *, splits: Sequence[str] = SPLITS, **options: Any
) -> DatasetDict:
    """Read labelled dialogs.

    Args:
        corpus: `table` for your own, or the name of a published corpus.
        data_dir: Its file or folder.
        splits: Those to read.
        options: The corpus's own, such as `text_column`.

    Returns:
        A dataset for each split. A row has `id`, and `turns` of `id`, `speaker`, `text` and `label` (-1 for none).

    >>> load_dialogs("table", "examples/labelled_chats.csv").num_rows
    {'train': 24, 'validation': 3, 'test': 3}
    """
    return _builder(corpus, DIALOG_CORPORA, "dialog")(data_dir, splits=splits, **options).load()


def load_narratives(
    corpus: str, data_dir: str | os.PathLike[str], *, splits: Sequence[str] = SPLITS, **options: Any
) -> DatasetDict:
    """Read labelled narratives.

    Args:
        corpus: `table` for your own, or the name of a published corpus.
        data_dir: Its file or folder.
        splits: Those to read.
        options: The corpus's own, such as `text_column`.

    Returns:
        A dataset for each split. A row has `id`, `person`, `position`, `text`, `label` and `baseline` (-1 for none).

    >>> from pathlib import Path
    >>> _ = Path("days.csv").write_text("text,label\\nA fine day.,good\\nAll went wrong.,bad\\nWe swam.,good")
    >>> load_narratives("table", "days.csv").num_rows
    {'train': 1, 'validation': 1, 'test': 1}
    """
    return _builder(corpus, NARRATIVE_CORPORA, "narrative")(data_dir, splits=splits, **options).load()


def _builder(corpus: str, corpora: Mapping[str, type[CorpusBuilder]], kind: str) -> type[CorpusBuilder]:
    if corpus not in corpora:
        raise ValueError(f"Unknown {kind} corpus {corpus!r}. Choose from {', '.join(corpora)}.")
    return corpora[corpus]
