"""The two row layouts that every corpus is brought into."""

from collections.abc import Sequence
from typing import TypedDict

from datasets import ClassLabel, Dataset, DatasetDict, Features, List, Value

SPLITS = ("train", "validation", "test")
SENTIMENTS = ("negative", "positive")
RATINGS = ("low", "medium", "high")
UNLABELLED = -1


class Turn(TypedDict):
    id: str
    speaker: str
    text: str
    label: str | None


class Dialog(TypedDict):
    id: str
    turns: list[Turn]


class Narrative(TypedDict):
    id: str
    person: str
    position: int
    text: str
    label: str | None
    baseline: str | None


def dialog_features(labels: Sequence[str]) -> Features:
    string = Value("string")
    turn = {"id": string, "speaker": string, "text": string, "label": ClassLabel(names=list(labels))}
    return Features({"id": string, "turns": List(turn)})


def narrative_features(labels: Sequence[str]) -> Features:
    string, label = Value("string"), ClassLabel(names=list(labels))
    return Features(
        {"id": string, "person": string, "position": Value("int32"), "text": string, "label": label, "baseline": label}
    )


def label_names(data: Dataset | DatasetDict) -> list[str]:
    """The names that the label numbers of dialogs or narratives stand for."""
    features = (next(iter(data.values())) if isinstance(data, dict) else data).features
    labelled = features["turns"].feature if "turns" in features else features
    return list(labelled["label"].names)


def alternating_speaker(index: int) -> str:
    return "AB"[index % 2]
