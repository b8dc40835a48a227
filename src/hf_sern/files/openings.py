"""The ways in which chat apps and people write the name and time that open a message."""

import re
from collections.abc import Container
from typing import NamedTuple

_DATE = r"\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?|(?:\d{1,2} [^\W\d]{3,9}\.?|[^\W\d]{3,9}\.? \d{1,2}),? \d{4}"
_CLOCK = (
    r"(?:[上下中]午|[早晚]上|凌晨|午[前後]|오[전후] )?\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:[.,]\d{1,9})?"
    r"(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?(?:Z| ?UTC| ?[+-]\d\d:?\d\d)?"
)
_TIME = rf"(?:(?:{_DATE})(?:,?\s(?:at\s)?|T))?(?:{_CLOCK})(?:,\s(?:{_DATE}))?|{_DATE}"
_STAMP = re.compile(rf"[\s\u200e\u200f]*(?P<bracket>[\[(])?(?P<time>{_TIME})(?:[\])]:?\s*|:?\s+)(?:[-–|]\s+)?")
# The colons of "https://", "10:30" and ":)" end no name.
_NAME = re.compile(
    rf"\s{{0,40}}(?P<name>[^\s:：\[(\"][^:：\n]{{0,59}}?)(?:\s?[\[(](?P<time>{_TIME})[\])])?"
    r"\s?(?::(?:\s+|$|(?=[^\W\d_]{2}|I\b))|：\s*)"
)
_DRESSED_NAME = re.compile(r"\*\*([^*:\n]{1,60})(?::\*\*|\*\*:)|<[@+]?([^\s<>]{1,60})> ")  # in Markdown and IRC
_HEADINGS = [
    re.compile(
        rf"(?P<name>[^\s\[][^:\n]{{0,59}}?)(?:,? {{1,2}}\[| — | {{2,3}}|\t)(?:\w+ at )?(?P<time>{_TIME})(?:\]:?)?\s*"
    ),
    re.compile(rf"\[(?P<time>{_TIME})\] (?P<name>[^:\n]{{1,60}}?)\s*"),
]
_SENTENCE_MARKS = re.compile(r"[!?;]|^\W*$")
_MAX_NAME_WORDS = 4


class Style(NamedTuple):
    """How a line's opening time is written. One app writes them all alike, and a message's second line seldom does."""

    dated: bool = False
    clocked: bool = False
    bracketed: bool = False

    @classmethod
    def of(cls, stamp: re.Match[str] | None) -> Style:
        if not stamp:
            return cls()
        dated = re.search(_DATE, stamp["time"])
        return cls(bool(dated), not dated or dated[0] != stamp["time"], bool(stamp["bracket"]))

    @property
    def is_unmistakable(self) -> bool:
        return self.bracketed or (self.dated and self.clocked)


class Opening(NamedTuple):
    time: str | None
    speaker: str | None  # None for the app's own notice
    text: str
    style: Style


def split_line(line: str, style: Style | None = None, speakers: Container[str | None] = ()) -> Opening | None:
    """The parts of a line that opens a message; None for any other line, such as "PS: bye" in a timed `style`.

    The name of one of the known `speakers` opens a message whatever follows its colon.
    """
    stamp = _STAMP.match(line)
    own_style = Style.of(stamp)
    if style not in (None, own_style) and not own_style.is_unmistakable:
        return None
    time, rest = (stamp["time"], line[stamp.end() :]) if stamp else (None, line)
    if dressed := _DRESSED_NAME.match(rest):
        return Opening(time, "".join(dressed.groups("")), rest[dressed.end() :].lstrip(" "), own_style)
    named = _NAME.match(rest)
    if named and not opens_a_quote(named["name"]) and (own_style.is_unmistakable or is_name(named["name"])):
        name = named["name"].strip(" \t\u200e\u202a\u202c")
        return Opening(time or named["time"], name, rest[named.end() :], own_style)
    name, colon, text = rest.partition(":")
    if colon and name in speakers:
        return Opening(time, name, text, own_style)
    is_notice = style and own_style.is_unmistakable and own_style.dated >= style.dated
    return Opening(time, None, rest, own_style) if is_notice else None


def split_heading(line: str) -> Opening | None:
    """A line of only a name and a time, above its message, as Slack, Discord and Telegram copy them."""
    found = next(filter(None, (pattern.fullmatch(line) for pattern in _HEADINGS)), None)
    return Opening(found["time"], found["name"], "", Style()) if found and is_name(found["name"]) else None


def is_name(name: str) -> bool:
    """A few words; or more, if all but such as "de la" have capitals or stand in brackets."""
    words = re.sub(r"\(.*\)", "", name).split() or [name]
    is_titled = all(len(word) <= 3 or not word[0].islower() for word in words) and not words[-1][0].islower()
    return (len(words) <= _MAX_NAME_WORDS or is_titled) and not _SENTENCE_MARKS.search(name)


def opens_a_quote(name: str) -> bool:
    return sum(map(name.count, '"“”„«»「」')) % 2 == 1
