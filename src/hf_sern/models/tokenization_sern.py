"""Turns dialogs into SERN's inputs."""

from collections.abc import Mapping, Sequence
from typing import Any

from transformers import BatchEncoding

from .engine_turns import is_sequence, read_turns, speaker_id
from .tokenization_base import TextTokenizer, end_to_end
from .tokenization_collate import IGNORED, collate


class SernTokenizer(TextTokenizer):
    """Dialogs have methods of their own, because to `tokenizer([["a", "b"]])` two strings are a sentence pair."""

    def encode_dialog(self, dialog: Sequence[Any]) -> dict[str, list[int]]:
        """One example for `hf_sern.collate`, with `labels` if the turns have a `label` index (-1 for none).

        System and tool messages are left out.
        """
        if not is_sequence(dialog):
            raise TypeError(f"A dialog is a list of turns, not a {type(dialog).__name__}.")
        turns = read_turns(dialog)
        spoken = [turn for turn in turns if turn.identity is not None]
        example = end_to_end([encoding.ids for encoding in self.encode_texts([turn.text for turn in spoken])])
        example["speaker_ids"] = [speaker_id(turn.identity) for turn in turns if turn.identity is not None]
        labels = [
            message.get("label") if isinstance(message, Mapping) else None
            for message, turn in zip(dialog, turns, strict=True)
            if turn.identity is not None
        ]
        if any(isinstance(label, int) for label in labels):
            example["labels"] = [label if label is not None and label >= 0 else IGNORED for label in labels]
        return example

    def encode_dialogs(self, dialogs: Sequence[Sequence[Any]]) -> BatchEncoding:
        """A padded batch of tensors: `model(**tokenizer.encode_dialogs([["Hi!", "Oh, you again."]]))`."""
        return BatchEncoding(collate([self.encode_dialog(dialog) for dialog in dialogs]))
