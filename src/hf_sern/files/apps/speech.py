"""From timed pieces of speech, as subtitles and speech recognition cut it, to turns."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hf_sern.files.table import Row
from hf_sern.files.times import offset_text

from .app import message

_NOBODY = "A"  # a transcript that names nobody has one speaker
_PAUSE = 2.0  # seconds of silence that end a sentence, whatever its punctuation
_LONGEST = 300  # characters after which speech without punctuation is cut
_SOUND = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|[♪♫\s]+")
_SENTENCE_END = re.compile(r"[.!?…。！？؟।♪][\"'”’»)\]」]*$")
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof|Sr|Sra|Mme)\.$")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")  # Thai, Japanese and Chinese


class Cue(NamedTuple):
    place: str
    start: float
    end: float
    speaker: str | None  # None if it is still whoever spoke before
    text: str
    is_new_turn: bool = False


def turns(cues: Iterable[Cue]) -> Iterator[Row]:
    """A cue that goes on with a sentence joins the one before."""
    turn = None
    for cue in cues:
        cue = cue._replace(speaker=cue.speaker or (turn.speaker if turn else _NOBODY), text=cue.text.strip())
        if turn and _goes_on(turn, cue):
            turn = turn._replace(end=cue.end, text=joined([turn.text.removesuffix("..."), cue.text.lstrip(".… ")]))
            continue
        if turn:
            yield _row(turn)
        turn = cue
    if turn:
        yield _row(turn)


def seconds(offset: str) -> float:
    """Of 62.5, 01:02,5 or 0:01:02.5."""
    return sum(float(part) * 60**at for at, part in enumerate(reversed(offset.replace(",", ".").split(":"))))


def joined(lines: Iterable[str]) -> str:
    """Wrapped lines as one."""
    pieces: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        is_spaced = pieces and not (_UNSPACED.match(pieces[-1][-1]) and _UNSPACED.match(line))
        pieces.append(f" {line}" if is_spaced else line)
    return "".join(pieces)


def _goes_on(turn: Cue, cue: Cue) -> bool:
    if cue.is_new_turn or cue.speaker != turn.speaker or cue.start - turn.end > _PAUSE or len(turn.text) > _LONGEST:
        return False
    if not turn.text or _SOUND.fullmatch(turn.text) or _SOUND.fullmatch(cue.text):
        return False
    trails_off = turn.text.endswith(("...", "…")) and (cue.text.startswith(("...", "…")) or cue.text[:1].islower())
    return trails_off or bool(_TITLE.search(turn.text)) or not _SENTENCE_END.search(turn.text)


def _row(turn: Cue) -> Row:
    time = offset_text(turn.start) if 0 <= turn.start < 1e9 else None
    return message(turn.place, time, turn.speaker, turn.text, not _SOUND.fullmatch(turn.text))
