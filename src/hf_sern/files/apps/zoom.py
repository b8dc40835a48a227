"""Zoom's saved chat, with each message below its heading or, in older versions and cloud recordings, beside it."""

import re
from collections.abc import Iterator

from hf_sern.files.blocks import blocks
from hf_sern.files.source import Source
from hf_sern.files.table import Row

from .app import App, message

_TIME = r"(?P<time>(?:\d{4}-\d\d-\d\d )?\d\d?:\d\d:\d\d(?: [AP]M)?)"
_FROM = "From|Von|De|Da|Van|Od|Från|Fra|Dari|От|Từ|从|從|来自|開始|送信者|발신자|Kimden|Lähettäjä|Від|من"
_TO = "[Tt]o|[Aa]n|[AaÀà]|[Pp]ara|[Aa]an|[Nn]aar|[Dd]o|[Tt]ill?|[Kk]e|[Кк]ому|Đến|到|至|对|對|に|수신자|Kime"
_TO += "|[Vv]astaanottaja|[Pp]our|[Pp]er|[Kk]epada|до|для|إلى|终止|終了|宛先|发给"
_HEADING = re.compile(
    rf"{_TIME}(?:\s+(?:{_FROM}):?\s+(?P<names>[^:]{{1,200}}?) ?|\t(?P<name>[^:\t]{{1,80}})):(?P<text>.*)"
)
_RECEIVER = re.compile(rf" {{2}}(?:{_TO}) {{1,2}}|.*( (?:{_TO}) )")
_QUOTE = r"[\"“„«].{0,60}[\"”“»]"
_CUT_QUOTE = r'"[^"]{1,25}\.\.\."'  # how Zoom quotes a message, whatever the language
_REACTION = re.compile(
    rf"(?:Reacted to|Se ha reaccionado a|Reagiu a|A réagi à|Ha reagito a|Heeft gereageerd op) {_QUOTE} \w+ \S+"
    rf"|Removed an? \S+ (?:reaction )?from {_QUOTE}|(?:Hat|Sie haben) auf {_QUOTE} mit \S+ reagiert\.?"
    rf"|[^\"]{{0,30}}{_CUT_QUOTE}[^\"]{{0,20}} [^\w\s]{{1,8}}",
    re.DOTALL,
)
_REPLY = re.compile(
    r"(?:Replying to|Antwort(?:en)? (?:auf|an)|Respondiendo a|Respondendo a|Répondre à|En réponse à|Risposta a) "
    rf"{_QUOTE}:?\n|[^\"\n]{{1,25}}{_CUT_QUOTE}:?\n\n"
)
_REACTIONS_BELOW = re.compile(r"(?:\n[^\n:]{1,200}:[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]{1,20}){1,50}\Z")


def _rows(source: Source) -> Iterator[Row]:
    for place, heading, lines in blocks(source, _HEADING.fullmatch):
        text = _REACTIONS_BELOW.sub("", "\n".join(line.strip() for line in [heading["text"], *lines]).strip())
        if quoted := _REPLY.match(text):
            text = text[quoted.end() :]
        speaker = heading["name"] or _sender(heading["names"])
        yield message(place, heading["time"], speaker.strip(), text, not _REACTION.fullmatch(text))


def _sender(names: str) -> str:
    """Of "Ana to Everyone". A name may hold such a word too, so two spaces decide, or else the last one."""
    receiver = _RECEIVER.search(names) if "  " not in names else re.search(rf" {{2}}(?:{_TO}) ", names)
    return names[: receiver.start(receiver.lastindex or 0)] if receiver else names


def _recognises(lines: list[str]) -> bool:
    """Without its word for "from", a heading has a tab on each side of the name."""
    headings = filter(None, map(_HEADING.fullmatch, lines[:4]))
    return any(
        heading["text"].startswith("\t") or (heading["names"] and _is_addressed(heading)) for heading in headings
    )


def _is_addressed(heading: re.Match[str]) -> bool:
    """ "10:15:02 De Niro: Hello" is none of Zoom's."""
    return "\t" in heading[0] or " : " in heading[0] or _sender(heading["names"]) != heading["names"]


APP = App("a Zoom chat", _recognises, _rows)
