"""The data that the page's script draws: see `script/data.js` for the other side."""

from collections.abc import Iterable
from math import ceil, floor
from operator import itemgetter

from hf_sern.report.dialogs import attended_turns, ringed, turning_points
from hf_sern.report.heads import HeadColumns, head_columns, rounded
from hf_sern.report.narratives import shaded_sentences
from hf_sern.report.palette import swatches
from hf_sern.report.shapes import Result, as_groups, as_names, is_number, is_read, is_turn, speaker_key, text_of
from hf_sern.report.triage import speaker_concerns
from hf_sern.report.valence import valence_of

Json = dict[str, object]
LIKELIEST_LABELS = 3  # of a turn; a narrative keeps all its scores
USUAL_RANGES = {"valence": (-1, 1), "arousal": (0, 1)}


def page_content(results: object, names: Iterable[object] | None, named_heads: Iterable[str]) -> Json:
    """Results are stored a column at a time, which halves the page."""
    groups, nested = as_groups(results)
    flat = [result for group in groups for result in group]
    is_dialogs = not flat or is_turn(flat[0])
    heads = head_columns(flat, named_heads)
    measure, levels = _levels(flat)
    columns: dict[str, list] = {
        **{key: [text_of(result.get(key)) for result in flat] for key in ("text", "id", "time", "label", "warning")},
        "score": [None if result.get("label") is None else round(float(result["score"]), 3) for result in flat],
        "scores": [_likeliest(result, LIKELIEST_LABELS if is_dialogs else None) for result in flat],
        "level": levels,
    }
    content = _dialogs(groups, names, columns) if is_dialogs else _narratives(groups, nested, names, columns)
    return content | {
        "isDialogs": is_dialogs,
        "isNamed": names is not None,
        "size": len(flat),
        "columns": {key: cells for key, cells in columns.items() if any(cell is not None for cell in cells)},
        "measure": measure and _scale(measure, levels),
        "heads": [_head(head) for head in heads],
        "swatches": list(swatches(_labels(flat, heads)).items()),
    }


def _dialogs(groups: list[list[Result]], names: Iterable[object] | None, columns: dict[str, list]) -> Json:
    headings = as_names(names, [f"Dialog {number + 1}" for number in range(len(groups))], "dialog")
    speakers, columns["speaker"] = _numbered(str(result["speaker"]) for group in groups for result in group)
    columns["attended"], columns["turnedFrom"] = [], []
    dialogs = []
    for name, dialog in zip(headings, groups, strict=True):
        points = turning_points(dialog)
        before = {point.turn: point.before for point in points}
        columns["turnedFrom"] += map(before.get, range(len(dialog)))
        columns["attended"] += attended_turns(dialog)
        concerns = [(concern.mood, rounded(concern.ending), concern.turn) for concern in speaker_concerns(dialog)]
        concerns.sort(key=itemgetter(0))
        dialogs.append({"name": name, "size": len(dialog), "concerns": concerns, "ringed": ringed(points)})
    return {"speakers": speakers, "dialogs": dialogs}


def _narratives(
    groups: list[list[Result]], nested: bool, names: Iterable[object] | None, columns: dict[str, list]
) -> Json:
    """A narrative's person is stored as its speaker."""
    headings = [
        text_of(result.get("id")) or (None if text_of(result.get("time")) else f"Narrative {index + 1}")
        for group in groups
        for index, result in enumerate(group)
    ]
    if nested:
        own = [text_of(group[0].get("person")) if group else None for group in groups]
        people = as_names(names, [name or f"Person {number + 1}" for number, name in enumerate(own)], "person")
        columns["speaker"] = [number for number, group in enumerate(groups) for _ in group]
    else:
        people, columns["speaker"] = _numbered(text_of(result.get("person")) or "" for result in groups[0])
        if names is not None:
            headings = list(as_names(names, [""] * len(headings), "narrative"))
    columns["name"] = headings
    columns["sentences"] = [_sentences(result) for group in groups for result in group]
    return {"speakers": people, "dialogs": [], "isSequence": nested or any(people)}


def _numbered(names: Iterable[str]) -> tuple[list[str], list[int]]:
    """The different people, each as first spelled, and the number of the person behind each name."""
    people: dict[str, tuple[int, str]] = {}
    numbers = [people.setdefault(speaker_key(name), (len(people), name))[0] for name in names]
    return [name for _, name in people.values()], numbers


def _levels(results: list[Result]) -> tuple[str | None, list[float | None]]:
    """What the charts plot: valence, or else a main head that is a number."""
    measure, levels = "valence", [valence_of(result) for result in results]
    if all(level is None for level in levels):
        measure, levels = "value", [result.get("value") if is_read(result) else None for result in results]
    if all(level is None for level in levels):
        return None, levels
    return measure, [None if level is None else rounded(level) for level in levels]


def _scale(name: str, values: Iterable[object]) -> Json:
    """The usual range of a head if its numbers keep to it, or else whole numbers around them."""
    numbers = [value for value in values if is_number(value)]
    low, high = floor(min(numbers)), ceil(max(numbers))
    usual_low, usual_high = USUAL_RANGES.get(name, (low, high))
    if usual_low <= low and high <= usual_high:
        low, high = usual_low, usual_high
    return {"name": name, "low": low, "high": max(high, low + 1)}


def _head(head: HeadColumns) -> Json:
    scale = _scale(head.name, [*head.answers, *(head.truths or ())]) if head.kind == "number" else {}
    return head._asdict() | scale


def _labels(results: list[Result], heads: list[HeadColumns]) -> list[str]:
    labels = {label for result in results if result.get("label") is not None for label in result["scores"]}
    truths = [truth for head in heads if head.name == "label" for truth in head.truths or ()]
    return sorted(labels | {truth for truth in truths if isinstance(truth, str)})


def _likeliest(result: Result, count: int | None) -> list[tuple[str, float]] | None:
    if result.get("label") is None:
        return None
    scores = sorted(result["scores"].items(), key=itemgetter(1), reverse=True)[:count]
    return [(label, round(float(score), 2)) for label, score in scores]


def _sentences(narrative: Result) -> list[Json] | None:
    if not narrative.get("sentences"):
        return None
    return [
        {
            "weight": round(float(sentence.weight), 2),
            "shade": round(float(sentence.shade), 3),
            "pieces": [
                (piece.text, round(float(piece.weight), 2), round(float(piece.shade), 3)) if piece.shade else piece.text
                for piece in sentence.pieces
                if piece.text
            ],
        }
        for sentence in shaded_sentences(narrative)
    ]
