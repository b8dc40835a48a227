"""Plain text: `Name: text` transcripts, one text a line, or one text a file."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from .blocks import blocks, filled_sample
from .openings import Opening, Style, split_heading, split_line
from .source import Source, too_long
from .table import MAX_RECORD_CHARACTERS, Row, Table

_MAX_TITLE_LINES = 3
# What stands before a colon in running text, and is nobody's name.
_LEAD_INS = "note notes nb ps p.s. update edit warning caution important tip todo reminder re subject example summary"


def is_transcript(source: Source) -> bool:
    """Whether lines open with speakers' names; an error if that cannot be told."""
    if _has_headings(filled_sample(source)):
        return True
    lines = [(number, split_line(line)) for number, line in enumerate(source.sample, 1) if line.strip()]
    openings = [
        (at, number, parts)
        for at, (number, parts) in enumerate(lines)
        if parts and str(parts.speaker).casefold() not in _LEAD_INS.split()
    ]
    if not openings:
        return False
    first, number, (_, name, _, style) = openings[0]
    share = len(openings) / len(lines)
    turns = Counter(parts.speaker for *_, parts in openings)
    recurring = sum(count > 1 for count in turns.values())
    is_dense = share == 1 or (len(openings) > 1 and share >= 0.5) or (len(turns) > 1 and first == 0 and share > 0.1)
    if style.is_unmistakable or (first <= _MAX_TITLE_LINES and (is_dense or recurring > 1)):
        return True
    if share <= 0.1 or (share <= 0.25 and not recurring):
        return False
    raise ValueError(
        f"{source.place(number)}: {name!r} may be a speaker, but many lines name none. Pass --format transcript if "
        "those lines continue a message, or --format lines if every line is a text of its own."
    )


def read_transcript(source: Source) -> Table:
    sample = filled_sample(source)
    split = split_heading if _has_headings(sample) else _line_splitter(sample)
    timed = any(opening.time for opening in filter(None, map(split, sample)))
    title = list(takewhile(lambda line: not split(line), sample))
    if len(title) == len(sample):
        raise ValueError(f"{source.name} has no 'Name: text' line. Pass --format lines if every line is a turn.")

    def rows() -> Iterator[Row]:
        for place, opening, lines in blocks(source, split):
            values = {"speaker": opening.speaker, "text": "\n".join([opening.text.rstrip(), *lines]).strip()}
            yield Row({"time": opening.time} | values if timed else values, place, opening.speaker is not None)

    notes = [f"{source.name}: what stands above the first message was taken as a title."] if title else []
    columns = ["time", "speaker", "text"] if timed else ["speaker", "text"]
    return Table(source.name, columns, rows, notes, "a transcript", is_whole=True, in_order=True)


def read_lines(source: Source) -> Table:
    def rows() -> Iterator[Row]:
        lines = enumerate(map(str.strip, source.lines()), 1)
        return (Row({"text": line}, source.place(number)) for number, line in lines if line)

    return Table(source.name, ["text"], rows, kind="lines that name no speaker")


def read_text(source: Source) -> Table:
    def rows() -> Iterator[Row]:
        lines, length = [], 0
        for line in source.lines():
            lines.append(line)
            if (length := length + len(line)) > MAX_RECORD_CHARACTERS:
                raise too_long(source.name)
        yield Row({"text": "".join(lines).strip()}, source.name)

    return Table(source.name, ["text"], rows, kind="plain text")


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
