"""Speech recognition in JSON or TSV: Whisper, WhisperX, whisper.cpp and the `transformers` pipeline."""

import re
from collections.abc import Iterator
from typing import Any

from hf_sern.files.delimited import read_delimited
from hf_sern.files.source import Source
from hf_sern.files.table import Table

from .app import App, Record, first_of, has_keys, records
from .speech import Cue, seconds, turns

# Each layout's list, and its time. Where there are speakers, the chunks say the same again without them.
_TIMES = {"segments": "start", "transcription": "offsets", "speakers": "timestamp", "chunks": "timestamp"}
_SEGMENT_KEYS = {"id", "start", "end", "text", "speaker", "words"}
_LONGEST_SEGMENT = 100  # seconds
_OFFSET = re.compile(r"\d{1,9}(?::\d\d){0,2}(?:[.,]\d+)?")


def _recognises(first: Any) -> bool:
    is_segment = has_keys(first, "start", "end", "text") and _OFFSET.fullmatch(str(first["start"]))
    return bool(_list_key(first) or (is_segment and (first.keys() <= _SEGMENT_KEYS or "avg_logprob" in first)))


def _list_key(record: Any) -> str | None:
    return next((key for key, time in _TIMES.items() if has_keys(first_of(record, key), "text", time)), None)


def _cues(source: Source) -> Iterator[Cue]:
    for record in records(source):
        key = _list_key(record.fields) or next((key for key in _TIMES if key in record.fields), None)
        for segment in record.parts(key) if key else [record]:
            start, end = _span(segment)
            yield Cue(segment.place, start, end, segment.text("speaker") or None, segment.text("text"))


def _span(segment: Record) -> tuple[float, float]:
    if "offsets" in segment.fields:
        return segment.part("offsets").number("from") / 1000, segment.part("offsets").number("to") / 1000
    if "timestamp" in segment.fields:
        segment = Record(dict(zip(("start", "end"), segment.get("timestamp", []), strict=False)), segment.place)
    return _offset(segment, "start"), _offset(segment, "end")


def _offset(segment: Record, key: str) -> float:
    return seconds(written) if _OFFSET.fullmatch(written := segment.text(key)) else segment.number(key)


def _tsv_cues(source: Source) -> Iterator[Cue]:
    unit = None
    for row in read_delimited(source, None, None):
        start, end = _span(Record(row.values, row.place))
        unit = unit or (1000 if end - start > _LONGEST_SEGMENT else 1)  # Whisper's own table counts milliseconds
        yield Cue(row.place, start / unit, end / unit, None, row.values["text"])


def _is_tsv(table: Table) -> bool:
    first = next(iter(table), None) if table.columns == ["start", "end", "text"] else None
    return first is not None and bool(_OFFSET.fullmatch(first.values["start"]))


TSV = App("a Whisper transcript", _is_tsv, lambda source: turns(_tsv_cues(source)))
JSON = App("a Whisper transcript", _recognises, lambda source: turns(_cues(source)))
