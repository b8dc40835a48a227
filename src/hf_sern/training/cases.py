"""One view of the three tasks' data: a case is what a pipeline takes as one input, with its labels."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..corpora import label_names, load_dialogs, load_narratives
from ..models.tokenization_collate import IGNORED
from ..models.tokenization_han import narrative_example


class Case(NamedTuple):
    """A dialog, a narrative, or a person's narratives. The lists have an entry for each turn or narrative."""

    name: str
    ids: list[str]
    texts: list[str]
    labels: list[int]  # -1 where there is none
    speakers: list[str] | None = None
    baseline: int | None = None
    targets: list[list[float]] | None = None  # a weight for every class, where a corpus has more than a label

    def pipeline_input(self, labels: Sequence[str]) -> Any:
        if self.speakers is not None:
            return [{"speaker": speaker, "text": text} for speaker, text in zip(self.speakers, self.texts, strict=True)]
        return self.texts[0] if self.baseline is None else {"baseline": labels[self.baseline], "narratives": self.texts}

    def target_matrix(self, classes: int) -> np.ndarray:
        """(entries, classes), all zeros where there is no label."""
        if self.targets is not None:
            return np.array(self.targets, np.float32)
        return (np.array(self.labels)[:, None] == np.arange(classes)).astype(np.float32)


def load_cases(
    task: str, corpus: str, data_dir: Any, splits: Sequence[str], **options: Any
) -> tuple[dict[str, list[Case]], list[str]]:
    """The cases of each split, and the label names."""
    data = (load_dialogs if task == "dialog-emotion" else load_narratives)(corpus, data_dir, splits=splits, **options)
    group = {"dialog-emotion": _dialogs, "narrative-sentiment": _narratives, "state-of-mind": _people}[task]
    return {split: group(rows.to_list()) for split, rows in data.items()}, label_names(data)


def _dialogs(rows: list[dict[str, Any]]) -> list[Case]:
    def column(row: dict[str, Any], key: str) -> list[Any]:
        return [turn[key] for turn in row["turns"]]

    return [
        Case(row["id"], column(row, "id"), column(row, "text"), column(row, "label"), column(row, "speaker"))
        for row in rows
    ]


def _narratives(rows: list[dict[str, Any]]) -> list[Case]:
    return [
        Case(
            row["id"], [row["id"]], [row["text"]], [row["label"]], targets=[row["target"]] if "target" in row else None
        )
        for row in rows
    ]


def _people(rows: list[dict[str, Any]]) -> list[Case]:
    by_person: dict[str, list[dict[str, Any]]] = {}
    labels_at: dict[int, set[int]] = {}
    for row in sorted(rows, key=lambda row: row["position"]):
        by_person.setdefault(row["person"], []).append(row)
        labels_at.setdefault(row["position"], set()).update({row["label"]} - {-1})
    if len(by_person) > 1 and max(map(len, labels_at.values())) == 1 < len(set().union(*labels_at.values())):
        raise ValueError(
            "In this data a narrative's position gives its label away, so a model that sees positions would score "
            "100% and learn nothing. Use the task narrative-sentiment, which reads each narrative alone."
        )
    cases = []
    for person, told in by_person.items():
        if told[0]["baseline"] < 0:
            raise ValueError(f"State of mind needs each person's baseline, and {person!r} has none.")
        ids, texts, labels = ([row[key] for row in told] for key in ("id", "text", "label"))
        cases.append(Case(person, ids, texts, labels, baseline=told[0]["baseline"]))
    return cases


def all_texts(cases: Iterable[Case]) -> list[str]:
    return [text for case in cases for text in case.texts]


def all_labels(cases: Iterable[Case]) -> np.ndarray:
    return np.array([label for case in cases for label in case.labels])


def encode_cases(cases: Sequence[Case], tokenizer: Any) -> tuple[list[dict[str, np.ndarray]], int]:
    """Model inputs for each case, and how many tokens the tokenizer's limits cut."""
    examples, cut_tokens = [], 0
    for case in cases:
        try:
            if case.speakers is not None:
                example = tokenizer.encode_dialog(case.pipeline_input([]))
            else:
                narratives = [tokenizer.split(text) for text in case.texts]
                cut_tokens += sum(narrative.cut_tokens for narrative in narratives)
                example = narrative_example(narratives, case.baseline)
        except ValueError as error:
            raise ValueError(f"In {case.name!r}: {error}") from None
        examples.append({key: np.array(values, np.int64) for key, values in example.items()})
    return examples, cut_tokens


def training_targets(cases: Sequence[Case], classes: int, balanced: bool) -> list[np.ndarray]:
    """The `labels` of each example. With `balanced`, every class weighs the same in the loss."""
    matrices = [case.target_matrix(classes) for case in cases]
    totals = np.concatenate(matrices).sum(0)
    if np.count_nonzero(totals) < 2:
        raise ValueError("The train split needs examples of at least two labels.")
    weights = totals.sum() / np.count_nonzero(totals) / np.where(totals, totals, 1) if balanced else 1
    return [np.where(matrix.any(1, keepdims=True), matrix * weights, IGNORED) for matrix in matrices]


def label_rarity(targets: Sequence[np.ndarray]) -> np.ndarray:
    """The log of how many times rarer each label is than the commonest; 0 for one that was never taught."""
    totals = np.concatenate(targets).clip(min=0).sum(0)
    return np.log(totals.max() / np.where(totals >= 1, totals, totals.max()))


def cases_digest(cases: Sequence[Case]) -> str:
    """Lets `hf-sern evaluate` recognise a run's data again. It depends on the texts, not on file names or row order."""
    return hashlib.sha256(repr(sorted(all_texts(cases))).encode()).hexdigest()[:16]
