"""Slack's export: `users.json`, and a folder for each channel with a file for each day."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hf_sern.files.json_values import first_record
from hf_sern.files.source import Source
from hf_sern.files.table import Row
from hf_sern.files.times import unix_time

from .app import App, Folder, Record, first_of, has_keys, message, records

_DAY = re.compile(r"(?:(?P<channel>[^/]+)/)?\d{4}-\d\d-\d\d\.json")
_WRITTEN = ("", "thread_broadcast", "file_share", "me_message", "bot_message")  # subtypes that are no notice
_MARKUP = re.compile(r"<([@#!]|(?=\w+:))([^<>|]*)(?:\|([^<>]*))?>")


def _recognises(first: Any) -> bool:
    said = first_of(first, "messages") or first  # as conversations.history answers
    return has_keys(said, "ts", "type") and any(key in said for key in ("user", "subtype", "bot_id"))


def _rows(source: Source) -> Iterator[Row]:
    return _channel_rows([("", source)], {})


def _folder_rows(folder: Folder) -> Iterable[Row] | None:
    """A workspace's folder, or one channel's."""
    days = [(found["channel"] or "", source) for path, source in folder.items() if (found := _DAY.fullmatch(path))]
    if days and "users.json" in folder:
        users = records(folder["users.json"])
        return _channel_rows(days, {user.text("id"): _name(user.part("profile")) or _name(user) for user in users})
    is_channel = days and len(days) == len(folder) and not days[0][0] and _recognises(first_record(days[0][1]))
    return _channel_rows(days, {}) if is_channel else None


def _channel_rows(days: list[tuple[str, Source]], users: Mapping[str, str]) -> Iterator[Row]:
    # Only some messages carry their author's profile, so names are collected first.
    profiles = {said.text("user"): name for _, said in _messages(days) if (name := _name(said.part("user_profile")))}
    names = profiles | {user: name for user, name in users.items() if name}
    for channel, said in _messages(days):
        speaker = names.get(said.text("user")) or said.text("username", "user", "bot_id")
        time, is_written = unix_time(said.number("ts")), said.text("subtype") in _WRITTEN
        dialog = {"channel_id": channel} if days[0][0] else {}
        yield message(said.place, time, speaker, _plain(said, names), is_written, **dialog)


def _messages(days: list[tuple[str, Source]]) -> Iterator[tuple[str, Record]]:
    for channel, source in days:
        for record in records(source):
            yield from (
                (channel, said) for said in (record.parts("messages") if "messages" in record.fields else [record])
            )


def _name(profile: Record) -> str:
    return profile.text("display_name", "real_name", "name")


def _plain(said: Record, names: Mapping[str, str]) -> str:
    """The text as Slack shows it, with names for mentions and labels for links."""

    def shown(found: re.Match[str]) -> str:
        sign, target, label = found.groups()
        return sign.replace("!", "@") + (label or names.get(target, target)).removeprefix("@")

    return html.unescape(_MARKUP.sub(shown, said.text("text")))


APP = App("Slack messages", _recognises, _rows, _folder_rows, in_order=False)
