"""Plain text: `Name: text` transcripts, one text a line, or one text a file."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from .source import Source, too_long
from .table import MAX_RECORD_CHARACTERS, Row, Table

_DATE = r"\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?|(?:\d{1,2} [^\W\d]{3,9}\.?|[^\W\d]{3,9}\.? \d{1,2}),? \d{4}"
_CLOCK = r"\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:[.,]\d{1,9})?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?(?:Z| ?UTC| ?[+-]\d\d:?\d\d)?"
_TIME = rf"(?:(?:{_DATE})(?:,?\s(?:at\s)?|T))?(?:{_CLOCK})(?:,\s(?:{_DATE}))?|{_DATE}"
_STAMP = re.compile(rf"[\s\u200e\u200f]*(?P<bracket>[\[(])?(?P<time>{_TIME})(?:[\])]\s*|\s+)(?:[-–|]\s+)?")
# The colons of "https://", "10:30" and ":)" end no name.
_NAME = re.compile(
    rf"\s{{0,40}}(?P<name>[^\s:：\[(\"][^:：\n]{{0,59}}?)(?:\s?[\[(](?P<time>{_TIME})[\])])?"
    r"\s?(?::(?:\s+|$|(?=[^\W\d_]{2}|I\b))|：\s*)"
)
_SENTENCE_MARKS = re.compile(r"[!?;]|^\W*$")
_MAX_NAME_WORDS = 4
_MAX_TITLE_LINES = 3


class Style(NamedTuple):
    """How a line's opening time is written. One app writes them all alike, and a message's second line seldom does."""

    dated: bool = False
    clocked: bool = False
    bracketed: bool = False

    @classmethod
    def of(cls, stamp: re.Match[str] | None) -> "Style":
        if not stamp:
            return cls()
        dated = re.search(_DATE, stamp["time"])
        return cls(bool(dated), not dated or dated[0] != stamp["time"], bool(stamp["bracket"]))

    @property
    def is_unmistakable(self) -> bool:
        return self.bracketed or (self.dated and self.clocked)


class Opening(NamedTuple):
    time: str | None
    speaker: str | None  # None for the app's own notices
    text: str
    style: Style


def split_line(line: str, style: Style | None = None) -> Opening | None:
    """The parts of a line that opens a message; None for any other line, such as "PS: bye" in a timed `style`."""
    stamp = _STAMP.match(line)
    own_style = Style.of(stamp)
    if style not in (None, own_style) and not own_style.is_unmistakable:
        return None
    time, rest = (stamp["time"], line[stamp.end() :]) if stamp else (None, line)
    named = _NAME.match(rest)
    if named and (own_style.is_unmistakable or _is_name(named["name"])):
        return Opening(
            time or named["time"], named["name"].strip(" \t\u200e\u202a\u202c"), rest[named.end() :], own_style
        )
    return Opening(time, None, rest, own_style) if style and own_style.is_unmistakable else None


def is_transcript(source: Source) -> bool:
    """Whether lines open with speakers' names; an error if that cannot be told."""
    lines = [(number, split_line(line)) for number, line in enumerate(source.sample(), 1) if line.strip()]
    openings = [(at, number, parts) for at, (number, parts) in enumerate(lines) if parts]
    if not openings:
        return False
    first, number, (_, name, _, style) = openings[0]
    share = len(openings) / len(lines)
    names_recur = len({parts.speaker for *_, parts in openings}) < len(openings)
    several = len(openings) > 1
    if style.is_unmistakable or (
        first <= _MAX_TITLE_LINES and (share == 1 or (several and (share >= 0.5 or first == 0)))
    ):
        return True
    if first > 0 and share <= 0.25 and not names_recur:
        return False
    raise ValueError(
        f"{source.place(number)}: {name!r} may be a speaker, but many lines name none. Pass --format transcript if "
        "those lines continue a message, or --format lines if every line is a turn."
    )


def read_transcript(source: Source) -> Table:
    sample = [line for line in source.sample() if line.strip()]
    openings = list(filter(None, map(split_line, sample)))
    # A title such as "Subject: cake" may come first, so a time among the first few lines decides.
    style = max((opening.style for opening in openings[: _MAX_TITLE_LINES + 1]), default=Style())
    if not style.is_unmistakable and openings:
        style = Counter(opening.style for opening in openings).most_common(1)[0][0]
    timed = any(opening.time for opening in openings if opening.style == style)
    title = list(takewhile(lambda line: not split_line(line, style), sample))
    if len(title) == len(sample):
        raise ValueError(f"{source.name} has no 'Name: text' line. Pass --format lines if every line is a turn.")

    def row(number: int, time: str | None, speaker: str | None, lines: list[str]) -> Row:
        values = ({"time": time} if timed else {}) | {
            "speaker": speaker,
            "text": "\n".join(map(str.rstrip, lines)).strip(),
        }
        return Row(values, source.place(number), spoken=speaker is not None)

    def rows() -> Iterator[Row]:
        opening, lines, length = None, [], 0
        for number, line in enumerate(source.lines(), 1):
            if parts := split_line(line, style):
                if opening:
                    yield row(*opening, lines)
                opening, lines, length = (number, parts.time, parts.speaker), [parts.text], 0
            elif opening:
                lines.append(line)
                if (length := length + len(line)) > MAX_RECORD_CHARACTERS:
                    raise too_long(source.place(opening[0]))
        if opening:
            yield row(*opening, lines)

    notes = [f"{source.name}: what stands above the first message was taken as a title."] if title else []
    return Table(source.name, ["time", "speaker", "text"] if timed else ["speaker", "text"], rows, notes)


def read_lines(source: Source) -> Table:
    def rows() -> Iterator[Row]:
        lines = enumerate(map(str.strip, source.lines()), 1)
        return (Row({"text": line}, source.place(number)) for number, line in lines if line)

    return Table(source.name, ["text"], rows)


def read_text(source: Source) -> Table:
    def rows() -> Iterator[Row]:
        lines, length = [], 0
        for line in source.lines():
            lines.append(line)
            if (length := length + len(line)) > MAX_RECORD_CHARACTERS:
                raise too_long(source.name)
        yield Row({"text": "".join(lines).strip()}, source.name)

    return Table(source.name, ["text"], rows)


def _is_name(name: str) -> bool:
    return len(name.split()) <= _MAX_NAME_WORDS and not _SENTENCE_MARKS.search(name)
