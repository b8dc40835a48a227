"""Recognise and check the shapes that the pipelines return."""

from collections.abc import Iterable, Iterator, Mapping
from math import isfinite
from numbers import Real
from typing import Any, TypeGuard

from hf_sern.files.cells import speaker_identity

Result = Mapping[str, Any]
_SEQUENCES = (list, tuple, Iterator)


def as_groups(results: object) -> tuple[list[list[Result]], bool]:
    """The results as dialogs (or people's narratives), and whether they came as a list of such lists."""
    if isinstance(results, Mapping):
        results = [results]
    if not isinstance(results, _SEQUENCES):
        raise TypeError(f"report() takes the dicts or lists that a pipeline returns, not {type(results).__name__}")
    entries = list(results)
    nested = all(isinstance(entry, _SEQUENCES) for entry in entries)
    groups = [list(entry) for entry in entries] if nested else [entries]
    for group_index, group in enumerate(groups):
        for index, result in enumerate(group):
            _check(result, f"results[{group_index}][{index}]" if nested else f"results[{index}]")
    if len({is_turn(result) for group in groups for result in group}) > 1:
        raise ValueError('The results mix turns (with a "speaker") and narratives (without): report each kind alone')
    return groups, nested


def is_turn(result: Result) -> bool:
    return "speaker" in result


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, float | Real) and isfinite(value)


def is_answered(result: Result) -> bool:
    """False for a message that is no part of the dialog, such as a system prompt."""
    return result.get("label") is not None or result.get("value") is not None


def speaker_key(name: object) -> str:
    """Equal for "Ana", "ana" and "ANA "."""
    return speaker_identity(str(name).strip())


def is_read(result: Result) -> bool:
    """Whether the model labelled this text and could read it: only such results enter summaries."""
    return is_answered(result) and not text_of(result.get("warning"))


def text_of(value: object) -> str | None:
    """A cell as text. None for one that is missing, as None or as pandas marks it."""
    if value is None or (not isinstance(value, str) and str(value) in ("nan", "NaT", "<NA>")):
        return None
    return str(value).replace("\0", "\ufffd")  # browsers drop NUL unseen


def as_names(names: Iterable[object] | None, defaults: list[str], kind: str) -> list[str]:
    if names is None:
        return defaults
    if isinstance(names, str | bytes) or not isinstance(names, Iterable):
        raise TypeError(f"names must be a list with one name for each {kind}, not {type(names).__name__}")
    given = [str(name) for name in names]
    if len(given) != len(defaults):
        raise ValueError(f"names needs one name for each {kind}: got {len(given)} for {len(defaults)}")
    return given


def _check(result: object, where: str) -> None:
    if not isinstance(result, Mapping):
        raise TypeError(f"{where} is a {type(result).__name__}, not a dict that a pipeline returned")
    needed = ["value"] if "value" in result and "label" not in result else ["label", "score", "scores"]
    needed += ["text"] * (is_turn(result) or "sentences" in result)
    if missing := [key for key in needed if key not in result]:
        raise ValueError(f"{where} has no {' or '.join(map(repr, missing))}: pass what a pipeline returned")
    if result.get("label") is None:
        if result.get("value") is not None and not is_number(result["value"]):
            raise ValueError(f"{where} has a value that is not a finite number")
        return
    scores = result["scores"]
    if not isinstance(scores, Mapping) or result["label"] not in scores:
        raise ValueError(f"{where} needs 'scores' to be a dict that holds its label, {result['label']!r}")
    if not all(isinstance(label, str) for label in scores):
        raise TypeError(f"{where} has a label that is not a string")
    if not all(map(is_number, (result["score"], *scores.values()))):
        raise ValueError(f"{where} has a score that is not a finite number")
