"""Speech recognition in JSON: Whisper, WhisperX, whisper.cpp and the `transformers` pipeline."""

from collections.abc import Iterator
from typing import Any

from hf_sern.files.source import Source

from .app import App, Record, first_of, has_keys, records
from .speech import Cue, turns

_TIMES = {"segments": "start", "transcription": "offsets", "chunks": "timestamp"}  # each layout's list, and its time


def _recognises(first: Any) -> bool:
    return any(has_keys(first_of(first, key), "text", time) for key, time in _TIMES.items())


def _cues(source: Source) -> Iterator[Cue]:
    for record in records(source):
        for segment in (segment for key in _TIMES for segment in record.parts(key)):
            start, end = _span(segment)
            yield Cue(segment.place, start, end, segment.text("speaker") or None, segment.text("text"))


def _span(segment: Record) -> tuple[float, float]:
    if "offsets" in segment.fields:
        return segment.part("offsets").number("from") / 1000, segment.part("offsets").number("to") / 1000
    if "timestamp" in segment.fields:
        segment = Record(dict(zip(("start", "end"), segment.get("timestamp", []), strict=False)), segment.place)
    return segment.number("start"), segment.number("end")


APP = App("a Whisper transcript", _recognises, lambda source: turns(_cues(source)))
