"""Google Meet's transcript: a list of attendees, then `Name: text`, with an offset every five minutes."""

import re
from collections.abc import Iterator

from hf_sern.files.blocks import blocks
from hf_sern.files.source import Source
from hf_sern.files.table import Row

from .app import App, message

_TURN = re.compile(r"([^:]{1,80}): (.*)")
_OFFSET = re.compile(r"(?:\D{1,40} )?(\d\d:\d\d:\d\d)\W*")  # also "Meeting ended after 00:06:00"


def _recognises(lines: list[str]) -> bool:
    """Whatever the language, the third line lists those who speak."""
    speakers = {turn[1] for turn in map(_TURN.fullmatch, lines[3:]) if turn}
    return len(speakers) > 1 and speakers <= set(lines[2].split(", "))


def _rows(source: Source) -> Iterator[Row]:
    time, title = "00:00:00", next(line.rstrip() for line in source.sample if line.strip())
    for place, turn, lines in blocks(source, lambda line: None if line == title else _TURN.fullmatch(line)):
        said = [line for line in lines if not _OFFSET.fullmatch(line)]
        yield message(place, time, turn[1], "\n".join([turn[2], *said]))
        time = next((offset[1] for offset in map(_OFFSET.fullmatch, lines) if offset), time)


APP = App("a Google Meet transcript", _recognises, _rows)
