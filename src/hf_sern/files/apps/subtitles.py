"""WebVTT, SRT and SBV, and the same cues as Zoom, Teams, YouTube and Whisper write them.

Subtitle libraries drop Teams' voices, or its cues with times such as 0:0:3.2, so cues are cut out here.
"""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import takewhile

from hf_sern.files.blocks import blocks, filled_sample
from hf_sern.files.openings import is_name
from hf_sern.files.source import Source

from .app import App
from .speech import Cue, joined, seconds, turns

_OFFSET = r"((?:\d{1,3}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,7})?|\d{1,6}\.\d{1,3}(?=s))s?"
_TIMING = re.compile(rf"\s*\[?{_OFFSET}(?: *--?> *|,(?=\d+:)){_OFFSET}(?:\]\s*(?P<text>.*)|\s.*)?")
_WEBEX_ID = re.compile(r'\d+ "(.{1,80})" \(\d+\)')
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_TAG = re.compile(r"</?(?:[ibuvc]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
_NAME = re.compile(r"\[?([^\s:\[\]][^:\[\]]{0,59}?)(?:\]?(?::(?:\s|$)|：)|(?<=\d)\]\s)")  # or "[Speaker 1] "
_MEET_NAME = re.compile(r"\(([^()]{1,60})\)")
_CHANGE = re.compile(r"(?:[-–—]|>>) ?(?=[^\s\d-])")  # a dash or chevrons before another voice


def _recognises(lines: list[str]) -> bool:
    return (
        lines[0].startswith("WEBVTT")
        or any("->" in line and _TIMING.fullmatch(line) for line in lines[:5])
        or (len(lines) > 1 and bool(_TIMING.fullmatch(lines[0])))
    )


def _cues(source: Source) -> Iterator[Cue]:
    sample = filled_sample(source)
    firsts = [sample[at + 1 : at + 3] for at, line in enumerate(sample[:-1]) if _TIMING.fullmatch(line)]
    has_name_lines = source.suffix not in (".srt", ".vtt", ".sbv") and _has_name_lines(firsts)
    rolls = any("><c>" in line for line in sample)  # YouTube repeats each line at the top of the next cue
    is_from_meet = all(len(lines) > 1 and _MEET_NAME.fullmatch(lines[0]) for lines in firsts[:-1] or [[]])
    is_speaker, shown = _speaker_test(sample, len(firsts)), ""
    above = list(takewhile(lambda line: not _TIMING.fullmatch(line), sample))
    for place, timing, lines in blocks(source, _TIMING.fullmatch):
        named = _WEBEX_ID.fullmatch(above[-1]) if above else None
        speaker, above = named and named[1], lines
        lines = [timing["text"]] if timing["text"] else _own_lines(lines)
        if is_from_meet and lines[1:] and (named := _MEET_NAME.fullmatch(lines[0])):
            speaker, lines = named[1], lines[1:]
        elif has_name_lines and lines:
            speaker, *lines = lines
        if rolls:
            lines = [line for line in lines if _TAG.sub("", line).strip() != shown]
            shown = _TAG.sub("", lines[-1]).strip() if lines else shown
        for name, is_change, texts in _voices(lines, is_speaker):
            yield Cue(place, seconds(timing[1]), seconds(timing[2]), name or speaker, joined(texts), is_change)


def _own_lines(lines: list[str]) -> list[str]:
    """After an empty line come comments and the next cue's number or id, and after none at least its number."""
    first = next((at for at, line in enumerate(lines[:2]) if line and not (at and _is_id(line))), len(lines))
    own = list(takewhile(bool, lines[first:]))
    return own[:-1] if len(own) == len(lines) > 1 and own[-1].isdigit() else own


def _is_id(line: str) -> bool:
    return bool(re.fullmatch(r"[\da-f/-]+|NOTE\b.*", line))


def _voices(lines: list[str], is_speaker: Callable[[str], bool]) -> list[tuple[str | None, bool, list[str]]]:
    voices: list[tuple[str | None, bool, list[str]]] = []
    for line in (part for whole in lines for part in re.split(r"(?<=</v>)\s*(?=<v)", whole)):
        voice = _VOICE.search(line)
        name, text = voice and html.unescape(voice[1]).strip(), html.unescape(_TAG.sub("", line)).strip()
        if change := _CHANGE.match(text):
            text = text[change.end() :]
        if (
            not name
            and (named := _NAME.match(text))
            and is_speaker(named[1])
            and (change or not voices or named[1].isupper())
        ):
            name, text = named[1], text[named.end() :]
        if not voices or change or name not in (None, voices[-1][0]):
            voices.append((name, bool(change), []))
        voices[-1][2].append(text)
    return voices


def _speaker_test(sample: list[str], cues: int) -> Callable[[str], bool]:
    """Zoom names every cue's speaker. Where few cues have a colon, a name must be in capitals or recur."""
    texts = (timing["text"] or "" if (timing := _TIMING.fullmatch(line)) else _TAG.sub("", line) for line in sample)
    names = Counter(named[1] for text in texts if (named := _NAME.match(text)) and is_name(named[1]))
    recurring = {name for name, count in names.items() if count > 1}
    is_usual = 2 * names.total() >= cues and not any("<v " in line for line in sample)
    return lambda name: is_name(name) and (is_usual or name.isupper() or (len(recurring) > 1 and name in recurring))


def _has_name_lines(firsts: list[list[str]]) -> bool:
    """Teams' older Word transcripts have the speaker on a line between the time and the text."""
    named = sum(
        len(lines) > 1 and is_name(lines[0]) and not _TIMING.fullmatch(lines[1]) and not _is_id(lines[1])
        for lines in firsts
    )
    return named > 0.8 * len(firsts)


APP = App("subtitles", _recognises, lambda source: turns(_cues(source)))
