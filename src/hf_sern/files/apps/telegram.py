"""Telegram Desktop's `result.json`, of one chat or of a whole account."""

from collections.abc import Iterable, Iterator
from typing import Any

from hf_sern.files.json_values import first_record
from hf_sern.files.source import Source
from hf_sern.files.table import Row

from .app import App, Folder, Record, first_of, has_keys, message, records


def _recognises(first: Any) -> bool:
    said = first_of(first, "messages")
    is_chat = has_keys(said, "id", "type", "date", "text") and said["type"] in ("message", "service")
    return is_chat or (has_keys(first, "chats") and has_keys(first_of(first["chats"], "list"), "type", "messages"))


def _rows(source: Source) -> Iterator[Row]:
    for export in records(source):
        chats = [chat for key in ("chats", "left_chats") for chat in export.part(key).parts("list")] or [export]
        for number, chat in enumerate(chats, 1):
            names = {"dialog_id": chat.text("id") or str(number), "title": chat.text("name")}
            for said in chat.parts("messages"):
                speaker = said.text("from", "actor", "from_id", "actor_id")  # a deleted account has only an id
                yield message(
                    said.place, said.text("date"), speaker, _text(said), said.text("type") == "message", **names
                )


def _text(said: Record) -> str:
    """Text with bold words or links comes in pieces."""
    pieces = said.fields.get("text")
    if not isinstance(pieces, list):
        return said.text("text")
    return "".join(piece if isinstance(piece, str) else Record.of(piece, said.place).text("text") for piece in pieces)


def _folder_rows(folder: Folder) -> Iterable[Row] | None:
    """Beside result.json there are only folders, of what was sent."""
    is_export = [path for path in folder if "/" not in path] == ["result.json"]
    return _rows(folder["result.json"]) if is_export and _recognises(first_record(folder["result.json"])) else None


APP = App("Telegram's export", _recognises, _rows, _folder_rows)
