"""The state of a live conversation, and the bytes that it is saved as."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

CONVERSATION_FORMAT = 1


class History(NamedTuple):
    """What is kept of a dialog so far. It holds no text and no names, and is never changed in place."""

    salt: bytes = b""  # keeps a speaker's id from being the same in two conversations
    messages: int = 0
    spoken: int = 0  # the messages that were turns
    hidden: np.ndarray | None = None  # as in SernState, for one dialog; None before the first turn
    memory: np.ndarray = np.zeros((0, 0), np.float32)
    speaker_ids: np.ndarray = np.zeros(0, np.int64)
    turn_numbers: np.ndarray = np.zeros(0, np.int64)  # which messages the memory comes from


class Migration(NamedTuple):
    """A fitted map from the state of one model to that of its successor."""

    source: np.ndarray  # the two fingerprints, as bytes
    target: np.ndarray
    weight: np.ndarray
    bias: np.ndarray

    def __call__(self, history: History) -> History:
        if history.hidden is None:
            return history
        hidden, memory = (state @ self.weight + self.bias for state in (history.hidden, history.memory))
        return history._replace(hidden=hidden.astype(np.float32), memory=memory.astype(np.float32))


def history_to_bytes(history: History, fingerprint: bytes) -> bytes:
    arrays = {
        "format_version": np.array([CONVERSATION_FORMAT]),
        "model": np.frombuffer(fingerprint, np.uint8),
        "salt": np.frombuffer(history.salt, np.uint8),
        "counts": np.array([history.messages, history.spoken]),
    }
    if history.hidden is not None:
        arrays |= {name: getattr(history, name) for name in ("hidden", "memory", "speaker_ids", "turn_numbers")}
    return save({**arrays, "checksum": _checksum(arrays)})


def history_from_bytes(saved: bytes, fingerprint: bytes, migrations: Iterable[Migration] = ()) -> History:
    if not isinstance(saved, bytes | bytearray | memoryview):
        raise TypeError(f"A saved conversation is the bytes from to_bytes(), not a {type(saved).__name__}.")
    damaged = "These bytes are no saved conversation, or a damaged one."
    try:
        arrays = load(bytes(saved))
        version, checksum = arrays["format_version"].item(), arrays.pop("checksum")
    except (SafetensorError, KeyError, ValueError) as error:
        raise ValueError(damaged) from error
    if not np.array_equal(checksum, _checksum(arrays)):
        raise ValueError(damaged)
    if version > CONVERSATION_FORMAT:
        raise ValueError(
            f"This conversation has format version {version}, and this release of hf_sern reads up to version "
            f"{CONVERSATION_FORMAT}. Upgrade hf_sern."
        )
    del arrays["format_version"]
    try:
        saved_by, salt = arrays.pop("model").tobytes(), arrays.pop("salt").tobytes()
        history = History(salt, *arrays.pop("counts").tolist(), **arrays)
    except (KeyError, TypeError) as error:
        raise ValueError(damaged) from error
    if saved_by == fingerprint:
        return history
    for migration in migrations:
        if (migration.source.tobytes(), migration.target.tobytes()) == (saved_by, fingerprint):
            return migration(history)
    raise ValueError("This conversation was saved with another model. Load that one, or add the turns again.")


def _checksum(arrays: dict[str, np.ndarray]) -> np.ndarray:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
    return np.frombuffer(digest.digest(), np.uint8)
