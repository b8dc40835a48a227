"""ChatGPT's `conversations.json`: a tree of messages for each chat, with a branch for every edit or retry."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from hf_sern.files.source import Source
from hf_sern.files.table import Row
from hf_sern.files.times import unix_time

from .app import App, Folder, Record, has_keys, message, records

_CITATION = re.compile(r" ?\ue200[^\ue200\ue201]*\ue201|【\d[^【】]*†[^【】]*】")


def _rows(source: Source) -> Iterator[Row]:
    for number, chat in enumerate(records(source), 1):
        names = {"dialog_id": chat.text("conversation_id", "id") or str(number), "title": chat.text("title")}
        for said in _shown_branch(chat):
            role, content = said.part("author").text("role"), said.part("content")
            is_shown = (
                role in ("user", "assistant")
                and said.text("recipient") in ("", "all")  # else it calls a tool
                and content.text("content_type") in ("", "text", "multimodal_text")
                and not said.part("metadata").get("is_visually_hidden_from_conversation", False)
            )
            # A part is text, an image, or what was said in voice mode.
            listed: list[object] = content.get("parts", [])
            parts = (part.get("text") if isinstance(part, dict) else part for part in listed)
            text = _CITATION.sub("", "\n".join(part for part in parts if isinstance(part, str)))
            if text.strip():
                yield message(chat.place, unix_time(said.number("create_time")), role, text, is_shown, **names)


def _shown_branch(chat: Record) -> list[Record]:
    nodes = chat.part("mapping")
    key, branch = chat.text("current_node") or next(reversed(nodes.fields), ""), {}
    while key in nodes.fields and key not in branch:
        branch[key] = nodes.part(key).part("message")
        key = nodes.part(key).text("parent")
    return list(branch.values())[::-1]


def _folder_rows(folder: Folder) -> Iterable[Row] | None:
    chats = [source for path, source in folder.items() if re.fullmatch(r"conversations(-\d+)?\.json", path)]
    return chain.from_iterable(map(_rows, chats)) if chats and folder.keys() & {"chat.html", "user.json"} else None


APP = App("ChatGPT's export", lambda first: has_keys(first, "mapping", "create_time"), _rows, _folder_rows)
