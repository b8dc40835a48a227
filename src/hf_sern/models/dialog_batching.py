"""Runs SERN on the new turns of many dialogs at once, whatever their lengths and histories."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch

from .collation import ABSENT
from .conversation import History
from .dialog_context import SernState
from .pipeline_base import to_probabilities
from .ragged import length_groups, offsets
from .turns import Turn, speaker_id


class Stretch(NamedTuple):
    """Consecutive messages of one dialog, and what came before them."""

    history: History
    turns: list[Turn]


class Reading(NamedTuple):
    """What the model made of a stretch. There is a row for each turn that is part of the dialog."""

    history: History
    probabilities: list[list[float]]
    attention: list[list[dict[str, Any]]] | None


def read_stretches(model: Any, stretches: list[Stretch], tokens: list[list[int]], explain: bool) -> list[Reading]:
    """`tokens` has an entry for each spoken turn, in order."""
    device = model.device
    flat = torch.from_numpy(np.fromiter(chain.from_iterable(tokens), np.int64)).to(device)
    utterances = model.text_encoder(flat, np.fromiter(map(len, tokens), np.int64))[0]
    numbers, speakers, is_speaker_aware = [], [], model.config.speaker_aware
    for history, turns in stretches:
        for number, turn in enumerate(turns, history.messages):
            if turn.identity is not None:
                numbers.append(number)
                speakers.append(speaker_id(turn.identity, history.salt) if is_speaker_aware else 0)
    all_numbers, all_speakers = np.array(numbers, np.int64), np.array(speakers, np.int64)
    counts = np.array([sum(turn.identity is not None for turn in stretch.turns) for stretch in stretches])
    starts, active = offsets(counts), np.flatnonzero(counts)

    readings = [
        Reading(history._replace(messages=history.messages + len(turns)), [], []) for history, turns in stretches
    ]
    # A long memory pads its neighbours as a long stretch does.
    sizes = np.array([counts[index] + len(stretches[index].history.memory) for index in active], np.int64)
    for group in length_groups(sizes, 8192, lambda width: 16 * width):
        members = active[group]
        steps = np.arange(counts[members].max())
        is_turn = steps < counts[members, None]
        rows = np.where(is_turn, starts[members, None] + steps, 0)
        logits, attentions, state = model.read_turns(
            utterances[torch.from_numpy(rows).to(device)],
            torch.from_numpy(np.where(is_turn, all_speakers[rows], ABSENT)).to(device),
            _stack([stretches[index].history for index in members], model),
            explain,
        )
        probabilities = to_probabilities(logits)
        hidden, memory = state.hidden.float().cpu().numpy(), state.memory.float().cpu().numpy()
        remembered = state.speaker_ids.cpu().numpy()
        for row, index in enumerate(members.tolist()):
            history, count = readings[index].history, int(counts[index])
            seen = np.concatenate([history.turn_numbers, all_numbers[starts[index] : starts[index] + count]])
            kept = min(len(seen), memory.shape[1])
            first = memory.shape[1] - kept
            history = History(  # copies, so that a conversation does not keep its whole batch alive
                history.salt,
                history.messages,
                history.spoken + count,
                hidden[row].copy(),
                memory[row, first:].copy(),
                remembered[row, first:].copy(),
                seen[len(seen) - kept :].copy(),
            )
            attention = _name_turns(attentions[row, :count].tolist(), seen.tolist()) if explain else None
            readings[index] = Reading(history, probabilities[row, :count].tolist(), attention)
    return readings


def _stack(histories: list[History], model: Any) -> SernState | None:
    if all(history.hidden is None for history in histories):
        return None
    initial = model.context.initial_hidden
    slots = max(len(history.memory) for history in histories)
    hidden = np.tile(initial.float().cpu().numpy(), (len(histories), 1))
    memory = np.zeros((len(histories), slots, hidden.shape[1]), np.float32)
    speakers = np.full((len(histories), slots), ABSENT)
    for row, history in enumerate(histories):
        if history.hidden is not None:
            first = slots - len(history.memory)
            hidden[row], memory[row, first:], speakers[row, first:] = (
                history.hidden,
                history.memory,
                history.speaker_ids,
            )
    return SernState(
        torch.from_numpy(hidden).to(initial),
        torch.from_numpy(memory).to(initial),
        torch.from_numpy(speakers).to(initial.device),
    )


def _name_turns(by_lag: list[list[float]], seen: list[int]) -> list[list[dict[str, Any]]]:
    """From weights by steps back to weights by turn number, oldest first. The rows belong to the end of `seen`."""
    return [
        [{"turn": seen[now - lag], "weight": weights[lag]} for lag in reversed(range(min(len(weights), now + 1)))]
        for now, weights in enumerate(by_lag, len(seen) - len(by_lag))
    ]
