"""WhatsApp's exported chat, from Android or an iPhone, in any locale."""

import re
from collections.abc import Collection, Iterator

from hf_sern.files.blocks import blocks, filled_sample
from hf_sern.files.cells import unmarked
from hf_sern.files.openings import opens_a_quote
from hf_sern.files.source import Source
from hf_sern.files.table import Row

from .app import App, message
from .whatsapp_notices import own_words

# A date and a clock in either order, with a locale's own words, such as "klo" or "p. m.", between and after them.
_NUMBERS = r"\d{1,4}\W{0,2}[./年년-]\W{0,2}\d{1,2}\W{0,2}[./月월-]\W{0,2}\d{1,4}"
_DATE = rf"(?:{_NUMBERS}|(?:[^\W\d]{{3,9}}\.? \d\d?|\d\d? [^\W\d]{{3,9}}\.?)(?:,? \d{{4}})?)"  # until 2015, "Jun 17"
_CLOCK = r"\d{1,2}(?:[:.]| h )\d\d(?:(?:[:.]| min )\d\d)?"
_WORDS = r"[^\d\[\]:-]"
_STAMP = rf"{_DATE}{_WORDS}{{1,20}}{_CLOCK}{_WORDS}{{0,20}}?|{_CLOCK}{_WORDS}{{1,12}}{_DATE}"
_START = r"(?P<mark>[\u200e\u200f\u202a\u202b]*)"
_LAYOUTS = [
    re.compile(rf"{_START}\[\W?(?P<time>{_STAMP})\]\s(?P<rest>.*)"),  # iPhone
    re.compile(rf"{_START}(?P<time>{_STAMP})\s[-–]\s(?P<rest>.*)"),  # Android
    re.compile(
        rf"{_START}(?P<time>{_DATE},?\s{_CLOCK}(?:\s[AaPp]\.?\s?[Mm]\.?)?):\s(?P<rest>.*)"
    ),  # iPhone, until 2017
    re.compile(rf"{_START}\[(?P<time>\d\d?[./-]\d\d?\.?,? {_CLOCK}{_WORDS}{{0,8}})\] (?P<rest>.*)"),  # copied
]
_NAMED = re.compile(r"(?P<name>[^:]{1,70}):(?:\s(?P<text>.*))?")
_MAX_NAME_WORDS = 8
_TITLE_LINES = 3


def _layout(lines: list[str]) -> re.Pattern[str] | None:
    """That of the first message. A chat pasted into a message has another, and stays part of that message."""
    return next((layout for line in lines[: _TITLE_LINES + 1] for layout in _LAYOUTS if layout.fullmatch(line)), None)


def _recognises(lines: list[str]) -> bool:
    """Other apps' logs have such times too, but dress their names or put them above the message."""
    layout = _layout(lines)
    rests = [found["rest"] for found in map(layout.fullmatch, lines) if found] if layout else []
    is_dressed = any(rest.startswith(("<", "**")) for rest in rests)
    return not is_dressed and 4 * sum(bool(re.search(r":\s", rest)) for rest in rests) >= max(1, len(rests) - 4)


def _rows(source: Source) -> Iterator[Row]:
    sample = filled_sample(source)
    layout = _layout(sample) or _LAYOUTS[0]
    speakers = {_split(found["rest"], ())[0] for found in map(layout.fullmatch, sample) if found}
    for place, opening, lines in blocks(source, layout.fullmatch):
        speaker, text = _split(opening["rest"], speakers)
        text = "\n".join([text, *lines]).strip()
        # In a left-to-right locale, an iPhone marks the line of every attachment.
        words = speaker and own_words(text, has_attachment=opening["mark"] == "\u200e" and layout is _LAYOUTS[0])
        time = unmarked(opening["time"])
        yield message(place, time, speaker, words or unmarked(text), bool(words))


def _split(rest: str, speakers: Collection[str | None]) -> tuple[str | None, str]:
    """The speaker and the text. A notice has no speaker, though it may have a colon, as a group's new name may."""
    named = _NAMED.fullmatch(rest)
    if not named:
        return None, rest
    name = unmarked(named["name"]).strip()
    words = name.split()
    is_deed = len(words) > 3 and any(
        " ".join(words[:end]) in speakers and words[end].islower() for end in range(1, len(words) - 2)
    )
    if is_deed or len(words) > _MAX_NAME_WORDS or opens_a_quote(name):
        return None, rest
    return name, named["text"] or ""


APP = App("a WhatsApp chat", _recognises, _rows)
