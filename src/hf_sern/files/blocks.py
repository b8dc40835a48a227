"""Text in which some lines open a message, an entry or a cue, and the others continue it."""

from collections.abc import Callable, Iterable, Iterator

from .source import Source, too_long
from .table import MAX_RECORD_CHARACTERS


def filled_sample(source: Source) -> list[str]:
    return [line.rstrip() for line in source.sample if line.strip()]


def blocks[Head](
    source: Source, opens: Callable[[str], Head | None], rewritten: Iterable[str] | None = None
) -> Iterator[tuple[str, Head, list[str]]]:
    """For each line of which `opens` makes something: its place, that thing, and the lines up to the next such.

    `rewritten` stands in for the source's own lines.
    """
    lines: list[str] = []
    place, head, length = "", None, 0
    for number, line in enumerate(rewritten or source.lines(), 1):
        line = line.rstrip()
        if (found := opens(line)) is not None:
            if head is not None:
                yield place, head, lines
            place, head, lines, length = source.place(number), found, [], 0
        elif head is not None:
            lines.append(line)
            if (length := length + len(line) + 1) > MAX_RECORD_CHARACTERS:
                raise too_long(place)
    if head is not None:
        yield place, head, lines
