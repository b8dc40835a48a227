"""A Discord channel, as DiscordChatExporter writes it in JSON, CSV or text, or as Discord's API gives it."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from hf_sern.files.blocks import blocks
from hf_sern.files.delimited import read_delimited
from hf_sern.files.source import Source
from hf_sern.files.table import Row

from .app import App, has_keys, message, records

_WRITTEN = ("", "Default", "Reply", "0", "19", "20")  # the types of message that are no notice
_CSV_COLUMNS = ["AuthorID", "Author", "Date", "Content"]
_HEADING = re.compile(r"\[(?P<time>(?=[^\]]*\d[:.]\d\d)\d[^\]]{8,40})\] (?P<name>.{1,60}?)(?: \(pinned\))?")
_RULE = re.compile("={20,}")
_EXTRAS = re.compile(r"\{(?:Attachments|Embed|Stickers|Reactions|Forwarded Message)\}|={20,}")
_NOTICE = re.compile(  # the exporter's own words, which are English in every locale
    r"(?:Joined the server|Pinned a message|Started a thread|Left the group|(?:Added|Removed) .* (?:to|from) the group"
    r"|Started a call that lasted .*|Changed the channel icon)\.|Changed the channel name.*"
)


def _is_json(first: Any) -> bool:
    return has_keys(first, "guild", "channel", "messages") or has_keys(
        first, "channel_id", "author", "mention_everyone"
    )


def _json_rows(source: Source) -> Iterator[Row]:
    for record in records(source):
        channel = record.part("channel").text("id") or record.text("channel_id")
        for said in record.parts("messages") if "messages" in record.fields else [record]:
            name = said.part("author").text("nickname", "global_name", "name", "username")
            is_written = said.text("type") in _WRITTEN
            yield message(
                said.place, said.text("timestamp"), name, said.text("content"), is_written, dialog_id=channel or "1"
            )


def _is_text(lines: list[str]) -> bool:
    return bool(_RULE.fullmatch(lines[0])) and any(line.startswith(("Guild: ", "Channel: ")) for line in lines[1:3])


def _text_rows(source: Source) -> Iterator[Row]:
    for place, heading, lines in blocks(source, _HEADING.fullmatch):
        text = "\n".join(takewhile(lambda line: not _EXTRAS.fullmatch(line), lines)).strip()
        yield message(place, heading["time"], heading["name"], text, not _NOTICE.fullmatch(text))


def _csv_rows(source: Source) -> Iterator[Row]:
    for row in read_delimited(source, None, None):
        text = row.values["Content"].strip()
        yield row._replace(spoken=bool(text) and not _NOTICE.fullmatch(text))


CSV = App("a Discord channel", lambda table: table.columns[:4] == _CSV_COLUMNS, _csv_rows)
JSON = App("a Discord channel", _is_json, _json_rows, in_order=False)
TEXT = App("a Discord channel", _is_text, _text_rows)
