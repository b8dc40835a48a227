"""Speech recognition in JSON or TSV: Whisper, WhisperX, whisper.cpp and the `transformers` pipeline."""

from collections.abc import Iterator
from typing import Any

from hf_sern.files.delimited import read_delimited
from hf_sern.files.source import Source
from hf_sern.files.table import Table

from .app import App, Record, first_of, has_keys, records
from .speech import Cue, turns

_TIMES = {"segments": "start", "transcription": "offsets", "chunks": "timestamp"}  # each layout's list, and its time


def _recognises(first: Any) -> bool:
    is_segment = has_keys(first, "start", "end", "text") and (len(first) == 3 or "avg_logprob" in first)
    return is_segment or any(has_keys(first_of(first, key), "text", time) for key, time in _TIMES.items())


def _cues(source: Source) -> Iterator[Cue]:
    for record in records(source):
        listed = (segment for key in _TIMES for segment in record.parts(key))
        for segment in [record] if "start" in record.fields and not record.fields.keys() & _TIMES else listed:
            start, end = _span(segment)
            yield Cue(segment.place, start, end, segment.text("speaker") or None, segment.text("text"))


def _span(segment: Record) -> tuple[float, float]:
    if "offsets" in segment.fields:
        return segment.part("offsets").number("from") / 1000, segment.part("offsets").number("to") / 1000
    if "timestamp" in segment.fields:
        segment = Record(dict(zip(("start", "end"), segment.get("timestamp", []), strict=False)), segment.place)
    return segment.number("start"), segment.number("end")


def _tsv_cues(source: Source) -> Iterator[Cue]:
    for row in read_delimited(source, None, None):
        start, end = (Record(row.values, row.place).number(key) / 1000 for key in ("start", "end"))
        yield Cue(row.place, start, end, None, row.values["text"])


def _is_tsv(table: Table) -> bool:
    first = next(iter(table), None) if table.columns == ["start", "end", "text"] else None
    return first is not None and first.values["start"].isdecimal()


TSV = App("a Whisper transcript", _is_tsv, lambda source: turns(_tsv_cues(source)))
JSON = App("a Whisper transcript", _recognises, lambda source: turns(_cues(source)))
