"""A live conversation, and the bytes that it is saved as."""

import hashlib
import threading
from typing import Any, NamedTuple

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


class Conversation:
    """Follows one dialog as it happens. Get one from `pipeline.conversation()`."""

    def __init__(self, pipeline: Any, history: History) -> None:
        self.pipeline, self.history = pipeline, history
        self.lock = threading.Lock()

    def add(self, text: Any, speaker: Any = None, *, explain: bool | None = None) -> dict[str, Any]:
        """The result for one more turn: a string, or a message in any form that the pipeline reads.

        If it raises, the conversation is as it was.
        """
        if speaker is not None:
            text = {**text, "speaker": speaker} if isinstance(text, dict) else {"speaker": speaker, "text": text}
        return self.pipeline.advance([(self, [text])], explain=explain)[0][0]

    def to_bytes(self) -> bytes:
        """All that `pipeline.conversation(saved)` needs to go on, as safetensors."""
        history = self.history
        arrays = {
            "format_version": np.array([CONVERSATION_FORMAT]),
            "model": np.frombuffer(self.pipeline.model.fingerprint(), np.uint8),
            "salt": np.frombuffer(history.salt, np.uint8),
            "counts": np.array([history.messages, history.spoken]),
        }
        if history.hidden is not None:
            arrays |= {name: getattr(history, name) for name in ("hidden", "memory", "speaker_ids", "turn_numbers")}
        return save({**arrays, "checksum": _checksum(arrays)})


def history_from_bytes(saved: bytes, fingerprint: bytes) -> History:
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
    if arrays.pop("model").tobytes() != fingerprint:
        raise ValueError("This conversation was saved with another model. Load that one, or add the turns again.")
    del arrays["format_version"]
    salt, (messages, spoken) = arrays.pop("salt").tobytes(), arrays.pop("counts").tolist()
    return History(salt, messages, spoken, **arrays)


def _checksum(arrays: dict[str, np.ndarray]) -> np.ndarray:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
    return np.frombuffer(digest.digest(), np.uint8)
