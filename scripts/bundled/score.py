"""Fill the tables of docs/bundled.md: the bundled dialog model through the default pipeline, beside the released one."""

import numpy as np
from transformers import Pipeline

from .lines import Chat


def migration_error(released: Pipeline, bundled: Pipeline, chats: list[Chat]) -> float:
    """How far the scores of each chat's last turn lie from those with its true history, against an empty one's."""
    errors = []
    for chat in (chat for chat in chats if len(chat) > 1):
        *earlier, last = [{"speaker": line.speaker, "text": line.text} for line in chat]
        old = released.conversation()
        released.advance([(old, earlier)])
        results = bundled([*earlier, last])[-1], bundled.conversation(old.to_bytes()).add(last), bundled([last])[0]
        true, *guesses = np.array([list(result["scores"].values()) for result in results])
        errors.append(np.abs(guesses - true).sum(1))
    migrated, empty = np.sum(errors, 0)
    return migrated / empty
