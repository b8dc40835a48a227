"""Transcripts with a name and an offset above each turn: Otter, Teams, and Zoom's saved captions."""

import re
from collections.abc import Iterator

from hf_sern.files.blocks import blocks, filled_sample
from hf_sern.files.openings import is_name
from hf_sern.files.source import Source
from hf_sern.files.table import Row

from .app import App, message

_OFFSET = r"(?P<time>\d{1,3}:\d\d(?::\d\d)?)"
_LAYOUTS = [
    re.compile(rf"\s*(?P<name>[^\s:][^:]{{0,79}}?)(?:\s{{2,4}}|\t){_OFFSET}"),
    re.compile(rf"\[(?P<name>[^\[\]]{{1,80}})\] {_OFFSET}"),
    re.compile(rf"(?P<name>[^\s:][^:]{{0,79}}?) \({_OFFSET}\):?"),
    re.compile(rf"(?P<name>[^\s:a-z][^:]{{0,79}}?)(?<!\d{{4}})(?<!,) {_OFFSET}"),
    re.compile(rf"(?P<name>){_OFFSET}"),
]
_TITLE_LINES = 10  # Otter may begin with keywords and the list of speakers
_OTTER = re.compile(r"Transcribed by https://otter\.ai")
_TEAMS = re.compile(r"(?i)(?!.*[!?])(?=.*(?:tran?scri|tran?skr|trascri|транскри|文字起こし|听录|轉錄)).{1,120}")


def _layout(lines: list[str]) -> re.Pattern[str] | None:
    """The first layout whose headings start near the top, have text between them, and go forward in time."""
    for layout in _LAYOUTS:
        found = [(at, heading) for at, line in enumerate(lines) if (heading := _heading(layout, line))]
        times = [(heading["time"].count(":"), heading["time"].zfill(9)) for _, heading in found]
        is_loose = layout in _LAYOUTS[3:]  # a message may end in a time, too
        if not found or found[0][0] > _TITLE_LINES or 3 * len(found) > 2 * len(lines):
            continue
        if not is_loose or (times == sorted(times) and len(found) > max(1, len(lines) / 6)):
            return layout
    return None


def _heading(layout: re.Pattern[str], line: str) -> re.Match[str] | None:
    heading = layout.fullmatch(line)
    is_loose = heading and layout is _LAYOUTS[3] and heading["name"].split()[-1].islower()
    return heading if heading and not is_loose and (not heading["name"] or is_name(heading["name"])) else None


def _rows(source: Source) -> Iterator[Row]:
    layout = _layout(filled_sample(source)) or _LAYOUTS[0]
    speakers: set[str] = set()
    for place, heading, lines in blocks(source, lambda line: _heading(layout, line)):
        speakers.add(speaker := heading["name"].strip() or "A")
        said = [line.strip() for line in lines if line and not _OTTER.fullmatch(line)]
        notice = said.pop() if len(said) > 1 and _ends_in_notice(lines, speakers) else None
        time = heading["time"].zfill(8) if heading["time"].count(":") == 2 else f"00:{heading['time']:0>5}"
        yield message(place, time, speaker, "\n".join(said))
        if notice:
            yield message(place, None, None, notice, spoken=False)


def _ends_in_notice(lines: list[str], speakers: set[str]) -> bool:
    """Teams ends with "Ana stopped transcription" in the meeting's language, as a paragraph of its own."""
    last = "\n".join(lines).strip().rpartition("\n\n")[2]
    is_about_it = _TEAMS.fullmatch(last) and not _OTTER.fullmatch(last)
    return bool(is_about_it) and (not last.endswith(".") or last.startswith(tuple(speakers)))


APP = App("a meeting's transcript", lambda lines: _layout(lines) is not None, _rows)
