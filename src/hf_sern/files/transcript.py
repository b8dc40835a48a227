"""Plain text: `Name: text` transcripts, one text a line, or one text a file."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from .openings import Opening, Style, split_heading, split_line
from .source import Source, too_long
from .table import MAX_RECORD_CHARACTERS, Row, Table

_MAX_TITLE_LINES = 3


def is_transcript(source: Source) -> bool:
    """Whether lines open with speakers' names; an error if that cannot be told."""
    if _has_headings([line for line in source.sample() if line.strip()]):
        return True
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
    split = split_heading if _has_headings(sample) else _line_splitter(sample)
    timed = any(opening.time for opening in filter(None, map(split, sample)))
    title = list(takewhile(lambda line: not split(line), sample))
    if len(title) == len(sample):
        raise ValueError(f"{source.name} has no 'Name: text' line. Pass --format lines if every line is a turn.")

    def row(number: int, opening: Opening, lines: list[str]) -> Row:
        values = {"speaker": opening.speaker, "text": "\n".join(map(str.rstrip, lines)).strip()}
        return Row(({"time": opening.time} if timed else {}) | values, source.place(number), not opening.is_notice)

    def rows() -> Iterator[Row]:
        start, lines, length = None, [], 0
        for number, line in enumerate(source.lines(), 1):
            if opening := split(line):
                if start:
                    yield row(*start, lines)
                start, lines, length = (number, opening), [opening.text], 0
            elif start:
                lines.append(line)
                if (length := length + len(line)) > MAX_RECORD_CHARACTERS:
                    raise too_long(source.place(start[0]))
        if start:
            yield row(*start, lines)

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


def _has_headings(sample: list[str]) -> bool:
    """Whether messages stand below their names: headings start near the top, and most have text under them."""
    places = [at for at, line in enumerate(sample) if split_heading(line)]
    if not places or places[0] > 2 * _MAX_TITLE_LINES:
        return False
    bodies = [sample[at + 1] for at in places if at + 1 < len(sample) and at + 1 not in places]
    return 3 * sum(not split_line(body) for body in bodies) >= 2 * len(places) and not any(
        opening.time for opening in filter(None, map(split_line, set(sample) - {sample[at] for at in places}))
    )


def _line_splitter(sample: list[str]) -> Callable[[str], Opening | None]:
    openings = list(filter(None, map(split_line, sample)))
    # A title such as "Subject: cake" may come first, so a time among the first few lines decides.
    style = max((opening.style for opening in openings[: _MAX_TITLE_LINES + 1]), default=Style())
    if not style.is_unmistakable and openings:
        style = Counter(opening.style for opening in openings).most_common(1)[0][0]
    return partial(split_line, style=style, speakers={each.speaker for each in openings if each.style == style})
