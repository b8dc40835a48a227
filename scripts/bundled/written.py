"""The model-written, model-labelled text. Files are named KIND-LANGUAGE-NUMBER.txt, and hold a turn or entry a line.

written/chats-*     speaker|emotion|valence|arousal|feelings|text, with a blank line after each chat. The speaker C is
                    a customer and S an agent; feelings are GoEmotions' names between commas, or `-`.
written/support-*   the same, a sentence a line, as in a help desk's log
written/remarks-*   the same, but each line stands alone
written/diaries-*   valence|arousal|text
written/hard-*      the same, kept from the encoder, which leaves the layers above it nothing to learn from its own text
written_chats/*     speaker|emotion|text, in English
written_diaries/*   sentiment|text, in English
"""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from hf_sern.corpora.reading import read_lines, visible_files

from .lines import EMOTIONS, FEELINGS, Chat, Line, flat, shares

logger = logging.getLogger(__name__)
FOLDER = Path(__file__).parent
SENTIMENTS = {"negative": -0.6, "neutral": 0.0, "positive": 0.6}


def rated_chats(held_out: bool = False) -> list[Chat]:
    """One chat in twelve of each file is held out."""
    return [
        chat
        for path in visible_files(FOLDER / "written", "chats-*.txt")
        for index, chat in enumerate(_blocks(path, _rated_turn))
        if (index % 12 == 5) == held_out
    ]


def support_chats() -> list[Chat]:
    return _read("written", "support-*.txt", _rated_turn)


def remarks() -> list[Line]:
    return flat(_read("written", "remarks-*.txt", _rated_turn))


def plain_chats() -> list[Chat]:
    return _read("written_chats", "*.txt", _plain_turn)


def rated_diaries(kind: str = "diaries") -> list[Line]:
    return flat(_read("written", f"{kind}-*.txt", _rated_entry))


def plain_diaries() -> list[Line]:
    return flat(_read("written_diaries", "*.txt", _plain_entry))


def _read(folder: str, pattern: str, parse: Callable[[str, Path], Line]) -> list[Chat]:
    return [block for path in visible_files(FOLDER / folder, pattern) for block in _blocks(path, parse)]


def _blocks(path: Path, parse: Callable[[str, Path], Line]) -> Iterator[Chat]:
    block: Chat = []
    previous = 0
    for number, row in read_lines(path):
        if number > previous + 1 and block:
            yield block
            block = []
        previous = number
        try:
            block.append(parse(row, path))
        except ValueError as error:
            logger.warning("Left out %s, line %d: %s", path.name, number, error)
    if block:
        yield block


def _rated_turn(row: str, path: Path) -> Line:
    speaker, emotion, valence, arousal, names, text = row.split("|", 5)
    feelings = tuple(name.strip() for name in names.split(",") if name.strip() not in ("-", "neutral"))
    if emotion not in EMOTIONS or not set(feelings) <= set(FEELINGS):
        raise ValueError(f"{emotion} or {names} is no known label.")
    entry = _rated_entry(f"{valence}|{arousal}|{text}", path)
    return entry._replace(speaker=speaker, emotion=shares([emotion]), feelings=feelings)


def _rated_entry(row: str, path: Path) -> Line:
    valence, arousal, text = row.split("|", 2)
    if not (-1 <= float(valence) <= 1 and 0 <= float(arousal) <= 1 and text.strip()):
        raise ValueError("It has a rating out of range, or no text.")
    return Line(text.strip(), path.stem.split("-")[1], valence=float(valence), arousal=float(arousal))


def _plain_turn(row: str, _: Path) -> Line:
    speaker, emotion, text = row.split("|", 2)
    return Line(text.strip(), speaker=speaker, emotion=shares([emotion]))


def _plain_entry(row: str, _: Path) -> Line:
    sentiment, text = row.split("|", 1)
    return Line(text.strip(), valence=SENTIMENTS[sentiment])
