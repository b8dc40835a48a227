"""Continues many dialogs at once from their turns' vectors, whatever their lengths and histories."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .engine_base import Backend
from .engine_batching import ABSENT, Budget, length_groups, offsets
from .engine_conversation import History

TURNS_AT_ONCE = 128  # attention is quadratic in this; a longer dialog goes on from the state
DIALOG_BUDGET = Budget(8192, spare_rows=16)

Attention = list[dict[str, Any]]


class Context(NamedTuple):
    """What reading new turns gives. `logits` and `attention` have an entry for each turn, dialog after dialog."""

    histories: list[History]
    logits: np.ndarray
    attention: list[Attention]


def read_context(
    backend: Backend,
    histories: Sequence[History],
    numbers: Sequence[list[int]],
    speakers: np.ndarray,
    vectors: np.ndarray,
    explain: bool,
) -> Context:
    """`numbers` has the message numbers of each dialog's new turns, of which there is at least one."""
    if len(histories) == 1:  # nothing to sort or pad
        return _read_group(backend, histories, numbers, speakers[None], vectors[None], explain)
    counts = np.array([len(each) for each in numbers])
    starts, continued = offsets(counts), list(histories)
    attention: list[list[Any]] = [[] for _ in range(len(vectors) * explain)]
    logits, order = [], []
    # A long memory pads its neighbours as many new turns do.
    for group in length_groups(counts + [len(history.memory) for history in histories], DIALOG_BUDGET):
        members, steps = group.tolist(), np.arange(counts[group].max())
        is_turn = steps < counts[group, None]
        rows = np.where(is_turn, starts[group, None] + steps, 0)
        read = _read_group(
            backend,
            [histories[index] for index in members],
            [numbers[index] for index in members],
            np.where(is_turn, speakers[rows], ABSENT),
            vectors[rows],
            explain,
        )
        logits.append(read.logits)
        order.append(rows[is_turn])
        for index, history in zip(members, read.histories, strict=True):
            continued[index] = history
        for row, weights in zip(order[-1].tolist(), read.attention, strict=False):
            attention[row] = weights
    return Context(continued, np.concatenate(logits)[np.argsort(np.concatenate(order))], attention)


def step_context(
    backend: Backend, history: History, speaker: int, vector: np.ndarray, window: int | None
) -> tuple[History, np.ndarray]:
    """A live turn, which is the next message. Returns the history after it, and one row of logits."""
    state = (
        _stacked([history], backend)
        if history.hidden is None
        else (history.hidden[None], history.memory[None], history.speaker_ids[None])
    )
    logits, memory, speakers = backend.run("turn", vector[None], np.array([[speaker]], np.int64), *state)
    first = 0 if window is None else max(memory.shape[1] - window, 0)
    numbers = np.array([*history.turn_numbers.tolist(), history.messages][first:], np.int64)
    counts = history.messages + 1, history.spoken + 1
    return History(history.salt, *counts, memory[0, -1], memory[0, first:], speakers[0, first:], numbers), logits


def _read_group(
    backend: Backend,
    histories: Sequence[History],
    numbers: Sequence[list[int]],
    speakers: np.ndarray,
    vectors: np.ndarray,
    explain: bool,
) -> Context:
    state, blocks = _stacked(histories, backend), []
    by_lag: list[list[Any]] = [[] for _ in range(len(histories) * explain)]
    for start in range(0, vectors.shape[1], TURNS_AT_ONCE):
        block = slice(start, start + TURNS_AT_ONCE)
        logits, weights, *state, head_logits = backend.run("dialog", vectors[:, block], speakers[:, block], *state)
        blocks.append(np.concatenate([logits, head_logits], -1))
        for so_far, rows in zip(by_lag, weights, strict=False):
            so_far += rows.tolist()

    hidden, memory, remembered = state
    continued, attention, slots = [], [], memory.shape[1]
    for row, (history, new) in enumerate(zip(histories, numbers, strict=True)):
        seen = history.turn_numbers.tolist() + new
        kept = min(len(seen), slots)
        continued.append(
            History(  # copies, so that a conversation does not keep its whole batch alive
                history.salt,
                history.messages,
                history.spoken + len(new),
                hidden[row].copy(),
                memory[row, slots - kept :].copy(),
                remembered[row, slots - kept :].copy(),
                np.array(seen[len(seen) - kept :], np.int64),
            )
        )
        if explain:
            attention += _name_turns(by_lag[row][: len(new)], seen)
    logits = blocks[0] if len(blocks) == 1 else np.concatenate(blocks, 1)
    return Context(continued, logits[0] if len(histories) == 1 else logits[speakers != ABSENT], attention)


def _stacked(histories: Sequence[History], backend: Backend) -> list[np.ndarray]:
    """The fields of a `SernState`."""
    slots = max(len(history.memory) for history in histories)
    hidden = backend.initial_hidden()[None].repeat(len(histories), 0)
    memory = np.zeros((len(histories), slots, hidden.shape[1]), np.float32)
    speakers = np.full((len(histories), slots), ABSENT, np.int64)
    for row, history in enumerate(histories):
        if history.hidden is not None:
            first = slots - len(history.memory)
            hidden[row], memory[row, first:], speakers[row, first:] = (
                history.hidden,
                history.memory,
                history.speaker_ids,
            )
    return [hidden, memory, speakers]


def _name_turns(by_lag: list[list[float]], seen: list[int]) -> list[Attention]:
    """From weights by steps back to weights by turn number, oldest first. The rows belong to the end of `seen`."""
    return [
        [{"turn": seen[now - lag], "weight": weights[lag]} for lag in reversed(range(min(len(weights), now + 1)))]
        for now, weights in enumerate(by_lag, len(seen) - len(by_lag))
    ]
