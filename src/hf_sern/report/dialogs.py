"""What the page says about a dialog's turns: its turning points, and the earlier turns that each attended to."""

from collections import defaultdict
from heapq import nlargest
from operator import attrgetter, itemgetter
from typing import NamedTuple

from hf_sern.report.shapes import Result, is_read, speaker_key
from hf_sern.report.valence import is_negative, valence_of

# A model without a window attends to every earlier turn: embedding all of that would grow quadratically.
ATTENDED_TURNS = 5
FAINTEST_ATTENTION = 0.01
RINGED_TURNING_POINTS = 4
# A new label is a turning point when this much probability moved; less is a near tie that tipped over.
TURNING_SHIFT = 0.25


class TurningPoint(NamedTuple):
    turn: int
    before: str
    after: str
    shift: float
    lowest_after: float  # the speaker's lowest valence for as long as the new label lasts


def turning_points(dialog: list[Result]) -> list[TurningPoint]:
    """Where a speaker's label changes sharply, or becomes a negative one for the first time, however gradually."""
    speakers = defaultdict(list)
    for index, result in enumerate(dialog):
        if is_read(result) and result.get("label") is not None:
            speakers[speaker_key(result["speaker"])].append(index)
    return sorted(point for turns in speakers.values() for point in _speaker_points(dialog, turns))


def ringed(points: list[TurningPoint]) -> list[int]:
    """For each negative label, the first turn to it and the one that led lowest; then the sharpest of the rest."""
    by_label = defaultdict(list)
    for point in points:
        if is_negative(point.after):
            by_label[point.after].append(point)
    chosen = {point for same in by_label.values() for point in (same[0], min(same, key=attrgetter("lowest_after")))}
    others = (point for point in points if point not in chosen)
    chosen.update(nlargest(RINGED_TURNING_POINTS - len(chosen), others, key=attrgetter("shift")))
    return sorted(point.turn for point in chosen)


def attended_turns(dialog: list[Result]) -> list[list[tuple[int, float]] | None]:
    """For each turn, the turns that it attended to most and their weights, strongest first."""
    # The results may be a slice of a dialog. A turn's attention ends with itself, which gives its original index.
    index_on_page = {}
    attended: list[list[tuple[int, float]] | None] = [None] * len(dialog)
    for index, result in enumerate(dialog):
        if attention := result.get("attention"):
            index_on_page[attention[-1]["turn"]] = index
            weights = [
                (index_on_page[entry["turn"]], round(float(entry["weight"]), 2))
                for entry in attention
                if entry["weight"] >= FAINTEST_ATTENTION and entry["turn"] in index_on_page
            ]
            attended[index] = sorted(weights, key=itemgetter(1), reverse=True)[:ATTENDED_TURNS]
    return attended


def _speaker_points(dialog: list[Result], turns: list[int]) -> list[TurningPoint]:
    starts = [n for n in range(1, len(turns)) if dialog[turns[n]]["label"] != dialog[turns[n - 1]]["label"]]
    points, had = [], {dialog[turns[0]]["label"]}
    for start, end in zip(starts, [*starts[1:], len(turns)], strict=False):
        old, new = dialog[turns[start - 1]], dialog[turns[start]]
        shift = sum(max(0, score - old["scores"].get(label, 0)) for label, score in new["scores"].items())
        if shift >= TURNING_SHIFT or (is_negative(new["label"]) and new["label"] not in had):
            lowest = min(valence_of(dialog[turn]) or 0 for turn in turns[start:end])
            points.append(TurningPoint(turns[start], old["label"], new["label"], shift, lowest))
        had.add(new["label"])
    return points
