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
    """One row a dialog: `id`, and `turns` of `id`, `speaker`, `text` and `label` (-1 if unlabelled).

    >>> load_dialogs("iemocap", "iemocap_tsv", classes=4).num_rows
    {'train': 108, 'validation': 12, 'test': 31}
    """
    return _builder(corpus, DIALOG_CORPORA, "dialog")(data_dir, splits=splits, **options).load()


def load_narratives(
    corpus: str, data_dir: str | os.PathLike[str], *, splits: Sequence[str] = SPLITS, **options: Any
) -> DatasetDict:
    """One row a narrative: `id`, `person`, `position`, `text`, `label` and `baseline` (each -1 if there is none).

    >>> load_narratives("movie_reviews", "movie_reviews.zip").num_rows
    {'train': 1400, 'validation': 200, 'test': 400}
    """
    return _builder(corpus, NARRATIVE_CORPORA, "narrative")(data_dir, splits=splits, **options).load()


def _builder(corpus: str, corpora: Mapping[str, type[CorpusBuilder]], kind: str) -> type[CorpusBuilder]:
    if corpus not in corpora:
        raise ValueError(f"Unknown {kind} corpus {corpus!r}. Choose from {', '.join(corpora)}.")
    return corpora[corpus]
