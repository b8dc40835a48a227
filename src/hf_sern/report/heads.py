"""The heads that a page shows, with each result's answer and, in an evaluation, the truth."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypeGuard

from hf_sern.report.shapes import Result, is_number, text_of

Kind = Literal["label", "labels", "number"]
Answer = str | float | list[tuple[str, float]] | None
Truth = str | float | list[str] | None
USUAL_HEADS = ("valence", "arousal", "feelings")
_TRUE = "true_"


class HeadColumns(NamedTuple):
    name: str
    kind: Kind
    answers: list[Answer]
    truths: list[Truth] | None


def head_columns(results: list[Result], named: Iterable[str]) -> list[HeadColumns]:
    """The main head, then the others. Any further key of a result may be private, so it stays out of the page."""
    if isinstance(named, str):
        raise TypeError("heads must be a list of names, such as the pipeline's .heads, not str")
    keys = dict.fromkeys(key for result in results for key in result)
    main = [key for key in ("labels", "label", "value") if key in keys][:1]
    judged = [key.removeprefix(_TRUE) for key in map(str, keys) if key.startswith(_TRUE)]
    names = dict.fromkeys([*main, *USUAL_HEADS, *named, *judged])
    return [columns for name in names if (columns := _columns(name, results))]


def rounded(number: float) -> float:
    """Short enough to keep the page small, on any scale."""
    return float(f"{float(number):.4g}") if abs(number) < 1000 else round(float(number), 2)


def _columns(name: str, results: list[Result]) -> HeadColumns | None:
    example = next((result[name] for result in results if text_of(result.get(name)) is not None), None)
    if example is None:
        return None
    kind: Kind = "number" if is_number(example) else "labels" if _is_collection(example) else "label"
    answers = [_answer(kind, result.get(name), result) for result in results]
    key = _TRUE + name
    truths = [_truth(kind, result[key]) if key in result else None for result in results]
    return HeadColumns(name, kind, answers, truths if any(truth is not None for truth in truths) else None)


def _answer(kind: Kind, value: object, result: Result) -> Answer:
    if kind == "label":
        return text_of(value)
    if kind == "number":
        return rounded(value) if is_number(value) else None
    if isinstance(value, Mapping):  # Arrow fills in None for the labels that only other rows have
        return [(str(label), round(float(score), 3)) for label, score in value.items() if is_number(score)]
    if _is_collection(value):
        return [(str(label), round(float(result["scores"].get(label, 1)), 3)) for label in value]
    return None


def _truth(kind: Kind, value: object) -> Truth:
    if kind == "number":
        return rounded(value) if is_number(value) else None
    if kind == "label":
        return text_of(value)
    if _is_collection(value):
        return [str(label) for label in value]
    return [value] if isinstance(value, str) else None


def _is_collection(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str)
