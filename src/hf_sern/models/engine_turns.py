"""Reads the forms in which users write a turn."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

# Below these everything is read; past them the refusal comes before any work.
MAX_TURN_CHARACTERS = 100_000
MAX_NARRATIVE_CHARACTERS = 2_000_000
MAX_SPEAKERS = 10_000

_SILENT_ROLES = ("system", "tool", "function", "function_call", "observation")
_PLAIN_PARTS = ("text", "input_text", "output_text")
_UNSAID_PARTS = ("reasoning", "reasoning_text", "summary_text", "thinking", "tool_result")


class Turn(NamedTuple):
    speaker: Any  # as the result shows it
    text: str
    identity: str | None  # equal for turns of one person; None for a message that is no part of the dialog


def is_sequence(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def checked_text(text: Any, place: str, limit: int) -> str:
    if not isinstance(text, str):
        found = "missing" if text is None or text != text else f"a {type(text).__name__}"
        raise TypeError(f"The text of {place} is {found}; it must be a string.")
    if len(text) > limit:
        raise ValueError(f"The text of {place} has {len(text):,} characters; the limit is {limit:,}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"The text of {place} holds half of a surrogate pair at character {error.start}.") from None
    return str(text)


def read_turns(dialog: Iterable[Any], where: str = "", first: int = 0, spoken: int = 0) -> list[Turn]:
    """`first` messages, of which `spoken` were turns, came before these. `where` is for error messages."""
    turns = []
    for index, message in enumerate(dialog, first):
        turns.append(read_turn(message, f"turn {index}{where}", spoken))
        spoken += turns[-1].identity is not None
    if len(turns) > MAX_SPEAKERS and (speakers := len({turn.identity for turn in turns} - {None})) > MAX_SPEAKERS:
        raise ValueError(f"The turns{where} have {speakers:,} speakers; the limit is {MAX_SPEAKERS:,}.")
    return turns


def read_turn(message: Any, place: str, spoken: int) -> Turn:
    speaker: Any = None
    text: Any = message
    if isinstance(message, Mapping):
        if "value" in message and "text" not in message and "content" not in message:  # ShareGPT
            message = {"role": message.get("from"), **message, "text": message["value"]}
        role = message.get("role")
        speaker = next((message[key] for key in ("speaker", "name", "role") if message.get(key) is not None), None)
        is_call = bool(message.get("tool_calls") or message.get("function_call"))
        if not is_call and "text" not in message and "content" not in message:
            raise ValueError(f"There is no 'text' or 'content' in {place}; its keys are {list(message)}.")
        text = message["text"] if message.get("text") is not None else message.get("content")
        if is_sequence(text):
            text = _text_parts(text, place)
        if _is_silent(role) or (is_call and not text):
            return Turn(speaker, text if isinstance(text, str) else "", None)
    text = checked_text(text, place, MAX_TURN_CHARACTERS)
    speaker = speaker.item() if isinstance(speaker, np.generic) else speaker
    if speaker is None or speaker != speaker:
        return Turn("AB"[spoken % 2], text, f"unnamed {spoken % 2}")
    if not isinstance(speaker, str | int | float):
        raise TypeError(f"The speaker of {place} is a {type(speaker).__name__}; it must be a string or a number.")
    return Turn(speaker, text, f"named {speaker}")


def _is_silent(role: Any) -> bool:
    """With a capital, "Developer" is a person's job."""
    return isinstance(role, str) and (role.lower() in _SILENT_ROLES or role == "developer")


def _text_parts(content: Iterable[Any], place: str) -> str:
    """Plain parts are paragraphs. Among bold, linked and other formatted ones, all are pieces of one line."""
    texts, separator = [], "\n"
    for part in content:
        kind, text = (part.get("type", "text"), part.get("text")) if isinstance(part, Mapping) else ("text", part)
        is_formatted = kind not in _PLAIN_PARTS + _UNSAID_PARTS and isinstance(text, str)
        if is_formatted or kind in _PLAIN_PARTS:
            texts.append(checked_text(text, place, MAX_TURN_CHARACTERS))
            separator = "" if is_formatted else separator
    return separator.join(texts)


def speaker_id(identity: str, salt: bytes = b"") -> int:
    """A number that stands for a speaker. A hash needs no table of names, so a live conversation stores none."""
    digest = hashlib.blake2b(identity.encode(errors="surrogatepass"), digest_size=7, salt=salt).digest()
    return int.from_bytes(digest, "little")
