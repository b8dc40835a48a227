"""The state of a live conversation, and the bytes that it is saved as."""

import hashlib
import json
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

CONVERSATION_FORMAT = 1

_DAMAGED = "These bytes are no saved conversation, or a damaged one."
_MAX_HEADER_BYTES = 4096
_MAX_SQUARES = 1e14  # of a state's numbers: far above any real state, and far below overflow in the layers that read it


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


class _Tensor(NamedTuple):
    dtype: np.dtype
    shape: tuple[int, ...]
    place: slice  # in the saved bytes
    caption: bytes  # for the checksum


class _Layout(NamedTuple):
    tensors: dict[str, _Tensor]  # in the order of their names
    is_valid: bool  # whether they have the names, types and shapes of the format


def history_to_bytes(history: History, fingerprint: bytes) -> bytes:
    values = {"format_version": [CONVERSATION_FORMAT], "counts": [history.messages, history.spoken]}
    if history.hidden is not None:
        values |= {name: getattr(history, name) for name in ("hidden", "memory", "speaker_ids", "turn_numbers")}
    header, size = _header(len(history.salt), None if history.hidden is None else history.memory.shape)
    saved, tensors = bytearray(size), _layout(header, size).tensors
    saved[: len(header)] = header
    for name, value in values.items():
        saved[tensors[name].place] = np.asarray(value, tensors[name].dtype).tobytes()
    saved[tensors["model"].place], saved[tensors["salt"].place] = fingerprint, history.salt
    saved[tensors["checksum"].place] = _checksum(saved, tensors)
    return bytes(saved)


def history_from_bytes(saved: bytes, fingerprint: bytes, migrations: Iterable[Migration], width: int) -> History:
    """`width` is that of the model's state. Anyone can compute a checksum, so nothing in `saved` is taken on trust."""
    if not isinstance(saved, bytes | bytearray | memoryview):
        raise TypeError(f"A saved conversation is the bytes from to_bytes(), not a {type(saved).__name__}.")
    saved = bytes(saved)
    try:
        tensors, is_valid = _layout(saved[: min(_header_size(saved), _MAX_HEADER_BYTES)], len(saved))
        is_whole = saved[tensors["checksum"].place] == _checksum(saved, tensors)
        version = int.from_bytes(saved[tensors["format_version"].place][:8], "little", signed=True)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ValueError(_DAMAGED) from error
    if not is_whole or version < 1:
        raise ValueError(_DAMAGED)
    if version > CONVERSATION_FORMAT:
        raise ValueError(
            f"This conversation has format version {version}, and this release of hf_sern reads up to version "
            f"{CONVERSATION_FORMAT}. Upgrade hf_sern."
        )
    if not is_valid:
        raise ValueError(_DAMAGED)
    if (saved_by := saved[tensors["model"].place]) == fingerprint:
        return _history(saved, tensors, width)
    for migration in migrations:
        if (migration.source.tobytes(), migration.target.tobytes()) == (saved_by, fingerprint):
            return migration(_history(saved, tensors, len(migration.weight)))
    raise ValueError("This conversation was saved with another model. Load that one, or add the turns again.")


def _history(saved: bytes, tensors: dict[str, _Tensor], width: int) -> History:
    """Only what a model of this width could have saved."""

    def array(name: str) -> np.ndarray:
        dtype, shape, place, _ = tensors[name]
        return np.ndarray(shape, dtype, saved[place])

    has_turns, salt, (messages, spoken) = "hidden" in tensors, saved[tensors["salt"].place], array("counts").tolist()
    if not 0 <= spoken <= messages < 2**62 or has_turns != bool(spoken):
        raise ValueError(_DAMAGED)
    if not has_turns:
        return History(salt, messages)
    hidden, memory, speaker_ids, turn_numbers = map(array, ("hidden", "memory", "speaker_ids", "turn_numbers"))
    numbers = [-1, *turn_numbers.tolist(), messages]
    if not (
        len(hidden) == width
        and np.vdot(hidden, hidden) < _MAX_SQUARES > np.vdot(memory, memory)  # which NaN is not
        and len(memory) <= spoken
        and min(speaker_ids.tolist(), default=0) >= 0
        and numbers == sorted(set(numbers))
    ):
        raise ValueError(_DAMAGED)
    return History(salt, messages, spoken, hidden, memory, speaker_ids, turn_numbers)


def _kinds(salt_size: int, memory_shape: tuple[int, ...] | None) -> dict[str, tuple[type, tuple[int, ...]]]:
    """The type and the shape of each tensor of the format."""
    kinds: dict[str, tuple[type, tuple[int, ...]]] = {
        "format_version": (np.int64, (1,)),
        "model": (np.uint8, (32,)),
        "checksum": (np.uint8, (32,)),
        "salt": (np.uint8, (salt_size,)),
        "counts": (np.int64, (2,)),
    }
    if memory_shape:
        kinds |= {"hidden": (np.float32, memory_shape[1:]), "memory": (np.float32, memory_shape)}
        kinds |= dict.fromkeys(("speaker_ids", "turn_numbers"), (np.int64, memory_shape[:1]))
    return kinds


# safetensors writes and checks each header once. To ask it at every live turn would take a quarter of the turn's time.
@lru_cache(256)
def _header(salt_size: int, memory_shape: tuple[int, ...] | None) -> tuple[bytes, int]:
    """With the size of the whole."""
    blank = save({name: np.zeros(shape, dtype) for name, (dtype, shape) in _kinds(salt_size, memory_shape).items()})
    return blank[: _header_size(blank)], len(blank)


@lru_cache(256)
def _layout(header: bytes, size: int) -> _Layout:
    arrays, entries, tensors = load(header.ljust(size, b"\0")), json.loads(header[8:]), {}
    for name, array in sorted(arrays.items()):
        start, end = (len(header) + offset for offset in entries[name]["data_offsets"])
        caption = f"{name} {array.dtype} {array.shape}".encode()
        tensors[name] = _Tensor(array.dtype, array.shape, slice(start, end), caption)
    salt_size, slots, width = (np.size(arrays.get(name, ())) for name in ("salt", "speaker_ids", "hidden"))
    wanted = _kinds(salt_size, (slots, width) if "hidden" in arrays else None)
    found = {name: (array.dtype, array.shape) for name, array in arrays.items()}
    return _Layout(tensors, found == wanted and salt_size <= hashlib.blake2b.SALT_SIZE)


def _header_size(saved: bytes) -> int:
    return 8 + int.from_bytes(saved[:8], "little")


def _checksum(saved: bytes | bytearray, tensors: dict[str, _Tensor]) -> bytes:
    parts = [tensor.caption + saved[tensor.place] for name, tensor in tensors.items() if name != "checksum"]
    return hashlib.sha256(b"".join(parts)).digest()
