"""The two row layouts that every corpus is brought into."""

from collections.abc import Mapping, Sequence
from typing import Any, NotRequired, TypedDict

from datasets import ClassLabel, Dataset, DatasetDict, Features, List, Value

from hf_sern.models.engine_heads import NUMBER, ONE_LABEL, Head

SPLITS = ("train", "validation", "test")
SENTIMENTS = ("negative", "positive")
RATINGS = ("low", "medium", "high")
UNLABELLED = -1
MAIN = "label"  # the main head's name among the heads; no named head can have it

Target = str | list[str] | float | None  # one label, several, a number, or none known
Heads = Mapping[str, Head]


class Turn(TypedDict):
    id: str
    speaker: str
    text: str
    label: Target
    targets: NotRequired[dict[str, Target]]  # of the named heads


class Dialog(TypedDict):
    id: str
    turns: list[Turn]


class Narrative(TypedDict):
    id: str
    person: str
    position: int
    text: str
    label: Target
    baseline: str | None
    targets: NotRequired[dict[str, Target]]


def dialog_features(heads: Heads) -> Features:
    string = Value("string")
    return Features({"id": string, "turns": List({"id": string, "speaker": string, "text": string} | _columns(heads))})


def narrative_features(heads: Heads) -> Features:
    string, baseline = Value("string"), ClassLabel(names=list(heads[MAIN].labels))
    text = {"id": string, "person": string, "position": Value("int32"), "text": string}
    return Features(text | _columns(heads) | {"baseline": baseline if baseline.names else Value("int64")})


def has_target(row: Turn | Narrative) -> bool:
    return any(target is not None for target in (row["label"], *row.get("targets", {}).values()))


def stored_row(row: Mapping[str, Any], heads: Heads) -> dict[str, Any]:
    """A turn or narrative, with numbers in place of the labels' names."""
    stored = {**row, "label": _stored(row["label"], heads[MAIN])}
    if named := [name for name in heads if name != MAIN]:
        stored["targets"] = {name: _stored(row.get("targets", {}).get(name), heads[name]) for name in named}
    if "baseline" in row:
        stored["baseline"] = UNLABELLED if row["baseline"] is None else heads[MAIN].labels.index(row["baseline"])
    return stored


def read_target(row: Mapping[str, Any], name: str, head: Head) -> Target:
    """The inverse of `stored_row`, for one head."""
    value = row["label"] if name == MAIN else row["targets"][name]
    if head.problem_type == ONE_LABEL:
        return None if value == UNLABELLED else head.labels[value]
    return value if value is None or head.problem_type == NUMBER else [head.labels[index] for index in value]


def label_names(data: Dataset | DatasetDict) -> list[str]:
    """The names that the label numbers of dialogs or narratives stand for.

    Args:
        data: As from `load_dialogs` or `load_narratives`, or one of its splits.

    Returns:
        The names, in the order of their numbers. Ratings have none.

    >>> sorted(label_names(load_dialogs("table", "examples/labelled_chats.csv")))
    ['complaint', 'leaving', 'question', 'routine', 'thanks']
    """
    features = (next(iter(data.values())) if isinstance(data, dict) else data).features
    label = (features["turns"].feature if "turns" in features else features)["label"]
    return list(getattr(getattr(label, "feature", label), "names", ()))


def alternating_speaker(index: int) -> str:
    return "AB"[index % 2]


def _columns(heads: Heads) -> dict[str, Any]:
    named = {name: _feature(head) for name, head in heads.items() if name != MAIN}
    return {"label": _feature(heads[MAIN])} | ({"targets": named} if named else {})


def _feature(head: Head) -> Any:
    if head.problem_type == NUMBER:
        return Value("float64")
    label = ClassLabel(names=list(head.labels))
    return label if head.problem_type == ONE_LABEL else List(label)


def _stored(target: Any, head: Head) -> int | Sequence[int] | float | None:
    if head.problem_type == ONE_LABEL:
        return UNLABELLED if target is None else head.labels.index(target)
    return target if target is None or head.problem_type == NUMBER else [head.labels.index(name) for name in target]
