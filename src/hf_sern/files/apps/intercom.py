"""Intercom's conversations: an opening message and its parts, in HTML."""

from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from hf_sern.files.source import Source
from hf_sern.files.table import Row
from hf_sern.files.times import unix_time

from .app import App, Record, first_of, has_keys, message, records

_OPENINGS = ("source", "conversation_message")  # the latter before version 2 of the API
_LINE_ENDS = {"p", "br", "div", "li", "tr", "h1", "h2", "h3"}


def _recognises(first: Any) -> bool:
    chat = first_of(first, "conversations") or first
    return any(has_keys(chat, "type", key) and has_keys(chat[key], "body", "author") for key in _OPENINGS)


def _rows(source: Source) -> Iterator[Row]:
    for record in records(source):
        for chat in record.parts("conversations") if "conversations" in record.fields else [record]:
            opening = next((chat.part(key) for key in _OPENINGS if key in chat.fields), chat)
            yield _row(chat, opening, chat.number("created_at"))
            for part in chat.part("conversation_parts").parts("conversation_parts"):
                yield _row(chat, part, part.number("created_at"))


def _row(chat: Record, part: Record, time: float) -> Row:
    name = part.part("author").text("name", "email", "id", "type")
    is_sent = not part.text("part_type").startswith("note")  # the customer never sees a note
    text = _PlainText(part.text("body")).text()
    return message(part.place, unix_time(time), name, text, is_sent, dialog_id=chat.text("id") or chat.place)


class _PlainText(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.feed(html.replace("<![", "<!-"))  # the parser asserts that a marked section is well formed
        self.close()

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append("\n" * (tag in _LINE_ENDS))

    def handle_data(self, data: str) -> None:
        self.pieces.append(data.replace("\xa0", " "))

    def text(self) -> str:
        return "\n".join(filter(None, map(str.strip, "".join(self.pieces).split("\n"))))


APP = App("Intercom conversations", _recognises, _rows)
