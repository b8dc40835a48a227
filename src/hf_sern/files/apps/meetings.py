"""Transcripts with a name and an offset above each turn: Otter, Teams, Word, Rev, and Zoom's saved captions."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from hf_sern.files.blocks import blocks, filled_sample
from hf_sern.files.openings import is_name
from hf_sern.files.source import Source
from hf_sern.files.table import Row

from .app import App, message

_OFFSET = r"(?P<time>\d{1,3}:\d\d(?::\d\d)?)(?:\s(?P<half>[AP])M)?"
_MARKED = [
    re.compile(rf"\s*(?P<name>[^\s:][^:]{{0,79}}?)(?:\s{{2,4}}|\t){_OFFSET}"),
    re.compile(rf"\[(?P<name>[^\[\]]{{1,80}})\] {_OFFSET}"),
    re.compile(rf"(?P<name>[^\s:][^:]{{0,79}}?) \({_OFFSET}\):?"),
]
# A message may begin or end with a time, too, so these need more proof.
_NAME_FIRST = re.compile(rf"(?P<name>[^\s:a-z][^:]{{0,79}}?)(?<!\d{{4}})(?<!,)(?: to Everyone)? {_OFFSET}")
_NAME_LAST = re.compile(rf"{_OFFSET} (?P<name>[^\W\da-z][^:.,\t]{{0,79}})")
_NAMELESS = re.compile(rf"(?P<name>)\s*\(?{_OFFSET}(?:\):?)?")
_TITLE_LINES = 10  # Otter may begin with keywords and the list of speakers
_OTTER = re.compile(r"Transcribed by https://otter\.ai")
_TEAMS = re.compile(r"(?i)(?!.*[!?])(?=.*(?:tran?scri|tran?skr|trascri|транскри|文字起こし|听录|轉錄)).{1,120}")


def _layout(lines: list[str]) -> re.Pattern[str] | None:
    """The first layout whose headings start near the top, have text between them, and go forward in time."""
    if _has_names_above_times(lines):
        lines = list(filter(None, _one_line_headings(lines)))
    for layout in (*_MARKED, _NAME_FIRST, _NAME_LAST, _NAMELESS):
        found = [(at, heading) for at, line in enumerate(lines) if (heading := _heading(layout, line))]
        if not found or found[0][0] > _TITLE_LINES or 3 * len(found) > 2 * len(lines):
            continue
        times = [_time(heading) for _, heading in found]
        if layout in _MARKED or (times == sorted(times) and len(found) > max(1, len(lines) / 6)):
            return layout
    return None


def _has_names_above_times(lines: list[str]) -> bool:
    """As text copied from Teams or Slack has them."""
    above = [line for line, below in pairwise(["", *lines]) if _NAMELESS.fullmatch(below)]
    are_names = all(is_name(line) and not line[0].islower() and line[-1] not in ".,。" for line in filter(None, above))
    return all(above) and are_names and (len(above) == 2 or len(set(above)) < len(above))


def _one_line_headings(lines: Iterable[str]) -> Iterator[str]:
    """As many lines as there were, so that each keeps its number."""
    for line, below in pairwise(chain(map(str.rstrip, lines), [""])):
        if line and _NAMELESS.fullmatch(below):
            yield f"{line}\t{below.strip()}"
        else:
            yield "" if _NAMELESS.fullmatch(line) else line


def _heading(layout: re.Pattern[str], line: str) -> re.Match[str] | None:
    heading = layout.fullmatch(line)
    if not heading or not heading["name"]:
        return heading
    is_prose = layout not in _MARKED and heading["name"].split()[-1].islower()
    return heading if is_name(heading["name"]) and not is_prose else None


def _time(heading: re.Match[str]) -> str:
    parts = heading["time"].split(":")
    if heading["half"]:
        parts = [str(int(parts[0]) % 12 + 12 * (heading["half"] == "P")), *parts[1:], "0"][:3]
    return ":".join(part.zfill(2) for part in ["0", *parts][-3:])


def _rows(source: Source) -> Iterator[Row]:
    sample = filled_sample(source)
    layout = _layout(sample) or _MARKED[0]
    text = _one_line_headings(source.lines()) if _has_names_above_times(sample) else source.lines()
    speaker, speakers, is_new_paragraph = "A", set[str](), True

    def opens(line: str) -> re.Match[str] | None:
        """An offset alone opens a paragraph of whoever spoke last."""
        nonlocal is_new_paragraph
        heading = _heading(layout, line) or (_NAMELESS.fullmatch(line) if is_new_paragraph or "(" in line else None)
        is_new_paragraph = not line
        return heading

    for place, heading, lines in blocks(source, opens, text):
        speakers.add(speaker := heading["name"].strip() or speaker)
        said = [line.strip() for line in lines if line and not _OTTER.fullmatch(line)]
        notice = said.pop() if len(said) > 1 and _ends_in_notice(lines, speakers) else None
        yield message(place, _time(heading), speaker, "\n".join(said))
        if notice:
            yield message(place, None, None, notice, spoken=False)


def _ends_in_notice(lines: list[str], speakers: set[str]) -> bool:
    """Teams ends with "Ana stopped transcription" in the meeting's language, as a paragraph of its own."""
    last = "\n".join(lines).strip().rpartition("\n\n")[2]
    is_about_it = _TEAMS.fullmatch(last) and not _OTTER.fullmatch(last)
    return bool(is_about_it) and (not last.endswith(".") or last.startswith(tuple(speakers)))


APP = App("a meeting's transcript", lambda lines: _layout(lines) is not None, _rows)
