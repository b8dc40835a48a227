"""Messenger and Instagram: `message_1.json` and on, newest first, with each byte of UTF-8 as a character."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from hf_sern.files.source import Source
from hf_sern.files.table import Row

from .app import App, Folder, Record, first_of, has_keys, records

_PART = re.compile(r"(?:(?:your_\w+/)?messages/\w+/(?P<chat>[^/]+)/)?message_\d+\.json")
_WRITTEN = ("", "Generic", "Share")
# Meta marks calls and unsent messages, but these only by their words.
_NOTICE = re.compile(
    r"(?:.{1,60} )?(?:[Rr]eacted \S+ to your message|[Ll]iked a message|sent an attachment|shared a story"
    r"|unsent a message|(?:started|missed) an? (?:audio call|video chat)|changed the (?:group photo|theme to .*)"
    r"|set (?:the|your|his own|her own|their own) (?:nickname|emoji|quick reaction) .*|named the group .*)\.?"
    r"|(?:Audio call|Video chat) ended|You are now connected on Messenger\.?"
    r"|(?:.{1,60} )?(?:[Hh]at mit \S+ auf deine Nachricht reagiert|[Rr]eaccionó con \S+ a tu mensaje"
    r"|[Aa] réagi (?:avec|par) \S+ à votre message|[Rr]eagiu com \S+ à sua mensagem|hat einen Anhang gesendet"
    r"|envió un archivo adjunto|a envoyé une pièce jointe|enviou um anexo)\.?"
    r"|Gefällt eine Nachricht|Le gustó un mensaje|A aimé un message|Curtiu uma mensagem"
)


def _recognises(first: Any) -> bool:
    said = first_of(first, "messages") or first
    return has_keys(said, "sender_name", "timestamp_ms") or has_keys(said, "senderName", "timestamp", "isUnsent")


def _rows(source: Source, dialog: str = "1") -> Iterator[Row]:
    for record in records(source):
        for said in record.parts("messages") if "messages" in record.fields else [record]:
            yield _row(said, dialog)


def _row(said: Record, dialog: str) -> Row:
    """The second name of each field is that of end-to-end encrypted chats."""
    name, text = _repaired(said.text("sender_name", "senderName")), _repaired(said.text("content", "text")).strip()
    is_written = (
        said.text("type") in (*_WRITTEN, "text", "link", "media")
        and not any(said.fields.get(key) for key in ("is_unsent", "isUnsent"))
        and "call_duration" not in said.fields
        and not _NOTICE.fullmatch(text)
    )
    time = said.fields.get("timestamp_ms", said.fields.get("timestamp"))
    values = {"dialog_id": dialog, "timestamp_ms": time, "sender_name": name, "content": text}
    return Row(values, said.place, is_written and bool(text))


def _repaired(text: str) -> str:
    with suppress(UnicodeError):  # a copy that has been repaired already
        return text.encode("latin-1").decode()
    return text


def _folder_rows(folder: Folder) -> Iterable[Row] | None:
    """A whole account's export, or the folder of one chat."""
    parts = [(found["chat"], source) for path, source in folder.items() if (found := _PART.fullmatch(path))]
    others = any(
        path.endswith((".json", ".txt", ".csv")) and "/" not in path and not _PART.match(path) for path in folder
    )
    if not parts or (others and not parts[0][0]):
        return None
    return (row for chat, source in parts for row in _rows(source, chat or "1"))


APP = App("Messenger or Instagram messages", _recognises, _rows, _folder_rows, in_order=False)
