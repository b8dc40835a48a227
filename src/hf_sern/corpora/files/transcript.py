"""Plain text: `Name: text` transcripts, one text a line, or one text a file."""

import re
from collections.abc import Iterator
from itertools import takewhile

from .source import Source
from .table import MAX_RECORD_CHARACTERS, Row, Table

_DATE = r"\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?|(?:\d{1,2} [^\W\d]{3,9}\.?|[^\W\d]{3,9}\.? \d{1,2}),? \d{4}"
_CLOCK = r"\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:[.,]\d{1,9})?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?(?:Z| ?UTC| ?[+-]\d\d:?\d\d)?"
_TIME = rf"(?:(?:{_DATE})(?:,?\s(?:at\s)?|T))?(?:{_CLOCK})(?:,\s(?:{_DATE}))?|{_DATE}"
_STAMP = re.compile(rf"[\s\u200e\u200f]*[\[(]?(?P<time>{_TIME})(?:[\])]\s*|\s+)(?:[-–|]\s+)?")
# The colons of "https://", "10:30" and ":)" end no name.
_NAME = re.compile(
    rf"\s{{0,40}}(?P<name>[^\s:：\[(\"][^:：\n]{{0,59}}?)(?:\s?[\[(](?P<time>{_TIME})[\])])?"
    r"\s?(?::(?:\s+|$|(?=[^\W\d_]{2}|I\b))|：\s*)"
)
_SENTENCE_MARKS = re.compile(r"[!?;]|^\W*$")
_MAX_NAME_WORDS = 4
_MAX_TITLE_LINES = 3


def split_line(line: str, stamped: bool | None = None) -> tuple[str | None, str | None, str] | None:
    """The time, speaker and text of a line that opens a message, or None for any other line.

    Where messages are `stamped`, only a time opens one, so a second line such as "PS: bye" stays in its message.
    """
    stamp = _STAMP.match(line) if stamped is not False else None
    if stamped and not stamp:
        return None
    rest = line[stamp.end() :] if stamp else line
    named = _NAME.match(rest)
    if named and (stamp or _is_name(named["name"])):
        name = named["name"].strip(" \t\u200e\u202a\u202c")
        return stamp["time"] if stamp else named["time"], name, rest[named.end() :]
    return (stamp["time"], None, rest) if stamp and stamped else None


def is_transcript(source: Source) -> bool:
    """Whether lines open with speakers' names; an error if that cannot be told."""
    lines = [(number, split_line(line)) for number, line in enumerate(source.sample(), 1) if line.strip()]
    openings = [(at, number, parts) for at, (number, parts) in enumerate(lines) if parts]
    if not openings:
        return False
    first, number, (time, name, _) = openings[0]
    share = len(openings) / len(lines)
    names_recur = len({parts[1] for *_, parts in openings}) < len(openings)
    several = len(openings) > 1
    if time or (first <= _MAX_TITLE_LINES and (share == 1 or (several and (share >= 0.5 or first == 0)))):
        return True
    if first > 0 and share <= 0.25 and not names_recur:
        return False
    raise ValueError(
        f"{source.place(number)}: {name!r} may be a speaker, but many lines name none. Pass --format transcript if "
        "those lines continue a message, or --format lines if every line is a turn."
    )


def read_transcript(source: Source) -> Table:
    sample = [line for line in source.sample() if line.strip()]
    openings = [(line, parts) for line in sample if (parts := split_line(line))]
    stamped = any(_STAMP.match(line) for line, _ in openings[: _MAX_TITLE_LINES + 1])
    timed = stamped or any(parts[0] for _, parts in openings)
    title = list(takewhile(lambda line: not split_line(line, stamped), sample))
    if len(title) == len(sample):
        raise ValueError(f"{source.name} has no 'Name: text' line. Pass --format lines if every line is a turn.")

    def row(number: int, time: str | None, speaker: str | None, lines: list[str]) -> Row:
        values = ({"time": time} if timed else {}) | {"speaker": speaker, "text": "".join(lines).strip()}
        return Row(values, source.place(number), spoken=speaker is not None)

    def rows() -> Iterator[Row]:
        opening, lines, length = None, [], 0
        for number, line in enumerate(source.lines(), 1):
            if parts := split_line(line, stamped):
                if opening:
                    yield row(*opening, lines)
                opening, lines, length = (number, parts[0], parts[1]), [parts[2]], 0
            elif opening:
                lines.append(line)
                if (length := length + len(line)) > MAX_RECORD_CHARACTERS:
                    raise source.too_long(opening[0])
        if opening:
            yield row(*opening, lines)

    notes = [f"{source.name}: the {len(title)} lines above the first message were taken as a title."] if title else []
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
                raise source.too_long(1)
        yield Row({"text": "".join(lines).strip()}, source.name)

    return Table(source.name, ["text"], rows)


def _is_name(name: str) -> bool:
    return len(name.split()) <= _MAX_NAME_WORDS and not _SENTENCE_MARKS.search(name)
