"""One view of the three tasks' data: a document is what a pipeline takes as one input, with its targets."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hf_sern.models.engine_heads import NUMBER, ONE_LABEL, Head
from hf_sern.tasks import TASKS

from . import DIALOG_CORPORA, NARRATIVE_CORPORA, _builder
from .builder import CorpusBuilder
from .schema import MAIN, UNLABELLED, Heads, Target, read_target

Row = Mapping[str, Any]


class Document(NamedTuple):
    """A dialog, a narrative, or a person's narratives. The lists have an entry for each turn or narrative."""

    name: str
    ids: list[str]
    texts: list[str]
    targets: dict[str, list[Target]]  # by head
    speakers: list[str] | None = None
    person: str | None = None
    is_sequence: bool = False  # of narratives
    baseline: str | None = None
    soft_targets: dict[str, np.ndarray] | None = None  # what training learns in place of a head's `target_matrix`

    def pipeline_input(self) -> Any:
        if self.speakers is not None:
            return [{"speaker": speaker, "text": text} for speaker, text in zip(self.speakers, self.texts, strict=True)]
        return {"baseline": self.baseline, "narratives": self.texts} if self.is_sequence else self.texts[0]

    def target_matrix(self, name: str, head: Head) -> np.ndarray:
        """(entries, head.size), with NaN in the row of an entry that has no target."""
        if self.soft_targets and name in self.soft_targets:
            return self.soft_targets[name]
        matrix = np.full((len(self.ids), head.size), np.nan, np.float32)
        for row, target in enumerate(self.targets.get(name, ())):
            if target is not None:
                given = target if isinstance(target, list) else [target]
                matrix[row] = given if head.problem_type == NUMBER else [label in given for label in head.labels]
        return matrix


def corpora_of(task: str) -> Mapping[str, type[CorpusBuilder]]:
    return DIALOG_CORPORA if TASKS[task].reads_dialogs else NARRATIVE_CORPORA


def load_documents(
    task: str, corpus: str, data_dir: Any, splits: Sequence[str], **options: Any
) -> tuple[dict[str, list[Document]], Heads]:
    """The documents of each split, and the heads that they have targets for."""
    kind = "dialog" if TASKS[task].reads_dialogs else "narrative"
    builder = _builder(corpus, corpora_of(task), kind)(data_dir, splits=splits, **options)
    data, heads = builder.load(), builder.heads
    group = _dialogs if TASKS[task].reads_dialogs else _people if TASKS[task].reads_people else _narratives
    return {split: group(rows.to_list(), heads) for split, rows in data.items()}, heads


def all_texts(documents: Iterable[Document]) -> list[str]:
    return [text for document in documents for text in document.texts]


def all_targets(documents: Iterable[Document], name: str = MAIN) -> list[Target]:
    return [target for each in documents for target in each.targets.get(name) or [None] * len(each.ids)]


def all_labels(documents: Iterable[Document], labels: Sequence[str]) -> np.ndarray:
    """The index of each entry's label, or -1."""
    return np.array([UNLABELLED if label is None else labels.index(label) for label in all_targets(documents)])


def _document(name: str, rows: Sequence[Row], heads: Heads, **more: Any) -> Document:
    targets = {key: [read_target(row, key, head) for row in rows] for key, head in heads.items()}
    if rows and "target" in rows[0]:  # a weight for every label, where a corpus has more than a label
        more["soft_targets"] = {MAIN: np.array([row["target"] for row in rows], np.float32)}
    return Document(name, [row["id"] for row in rows], [row["text"] for row in rows], targets, **more)


def _dialogs(rows: list[Row], heads: Heads) -> list[Document]:
    return [
        _document(row["id"], row["turns"], heads, speakers=[turn["speaker"] for turn in row["turns"]]) for row in rows
    ]


def _narratives(rows: list[Row], heads: Heads) -> list[Document]:
    return [_document(row["id"], [row], heads, person=row["person"]) for row in rows]


def _people(rows: list[Row], heads: Heads) -> list[Document]:
    by_person: dict[str, list[Row]] = {}
    labels_at: dict[int, set[int]] = {0: set()}
    for row in sorted(rows, key=lambda row: row["position"]):
        by_person.setdefault(row["person"], []).append(row)
        if heads[MAIN].problem_type == ONE_LABEL:
            labels_at.setdefault(row["position"], set()).update({row["label"]} - {UNLABELLED})
    if len(by_person) > 1 and max(map(len, labels_at.values())) == 1 < len(set().union(*labels_at.values())):
        raise ValueError(
            "In this data a narrative's position gives its label away, so a model that sees positions would score "
            "100% and learn nothing. Use the task narrative-sentiment, which reads each narrative alone."
        )
    baselines = {UNLABELLED: None} | dict(enumerate(heads[MAIN].labels))
    return [
        _document(person, told, heads, person=person, is_sequence=True, baseline=baselines[told[0]["baseline"]])
        for person, told in by_person.items()
    ]
