"""Turns dialogs into SERN's inputs."""

from collections.abc import Mapping, Sequence
from typing import Any

from transformers import BatchEncoding

from .engine_turns import is_sequence, read_turns, speaker_id
from .tokenization_base import TextTokenizer, end_to_end
from .tokenization_collate import IGNORED, collate


class SernTokenizer(TextTokenizer):
    """Dialogs have methods of their own, because to `tokenizer([["a", "b"]])` two strings are a sentence pair.

    Args:
        kwargs: As for any tokenizer of transformers. Make one with `from_texts` or `from_pretrained`.

    >>> SernTokenizer.from_texts(["I don't know."], min_frequency=1).tokenize("I don't care.")
    ['i', 'do', "n't", '[UNK]', '.']
    """

    def encode_dialog(self, dialog: Sequence[Any], label2id: Mapping[str, int] | None = None) -> dict[str, Any]:
        """One example for `hf_sern.collate`. System and tool messages are left out.

        Args:
            dialog: The turns. A turn's `label` is an index (-1 for none), a name, a float for a rating, or a list with
                a 0 or 1 for each label.
            label2id: That of the model's config, for labels that are names.

        Returns:
            The model's inputs, with `labels` if any turn has one.

        >>> tokenizer = SernTokenizer.from_texts(["Hi!"], min_frequency=1)
        >>> tokenizer.encode_dialog([{"text": "Hi!", "label": "joy"}, "Hi"], {"anger": 0, "joy": 1})["labels"]
        [1, -100]
        """
        if not is_sequence(dialog):
            raise TypeError(f"A dialog is a list of turns, not a {type(dialog).__name__}.")
        turns = read_turns(dialog)
        spoken = [turn for turn in turns if turn.identity is not None]
        example: dict[str, Any] = end_to_end(
            [encoding.ids for encoding in self.encode_texts([turn.text for turn in spoken])]
        )
        example["speaker_ids"] = [speaker_id(turn.identity) for turn in turns if turn.identity is not None]
        labels = [
            _target(message.get("label"), label2id) if isinstance(message, Mapping) else None
            for message, turn in zip(dialog, turns, strict=True)
            if turn.identity is not None
        ]
        if given := [label for label in labels if label is not None]:
            missing = [IGNORED] * len(given[0]) if isinstance(given[0], list) else IGNORED
            example["labels"] = [missing if label is None else label for label in labels]
        return example

    def encode_dialogs(
        self, dialogs: Sequence[Sequence[Any]], label2id: Mapping[str, int] | None = None
    ) -> BatchEncoding:
        """Several dialogs, for `model(**inputs)`.

        Args:
            dialogs, label2id: As for `encode_dialog`.

        Returns:
            A padded batch of tensors.

        >>> SernTokenizer.from_texts(["Hi!"], min_frequency=1).encode_dialogs([["Hi!", "Hi"], ["Hi"]])["text_lengths"]
        tensor([[ 2,  1],
                [ 1, -1]])
        """
        return BatchEncoding(collate([self.encode_dialog(dialog, label2id) for dialog in dialogs]))


def _target(label: Any, label2id: Mapping[str, int] | None) -> int | float | list[float] | None:
    label = label.tolist() if hasattr(label, "tolist") else label  # NumPy's and PyTorch's
    if label is None or label == "" or label != label:
        return None
    if isinstance(label, str):
        if label not in (label2id or {}):
            advice = f"it must be one of {list(label2id)}" if label2id else "pass label2id=model.config.label2id"
            raise ValueError(f"A turn's label is the name {label!r}: {advice}.")
        return (label2id or {})[label]
    if isinstance(label, int):
        return int(label) if label >= 0 else IGNORED
    if isinstance(label, float):
        return label + 1e-5 * (label == IGNORED)  # or the loss would take it for missing
    if is_sequence(label):
        if any(isinstance(each, str) for each in label) or (label2id and not label):
            indices = [_target(each, label2id) for each in label]
            return [float(index in indices) for index in range(len(label2id or ()))]
        return [float(each) for each in label]
    raise TypeError(f"A turn's label is a {type(label).__name__}; it must be an index, a name, a float or a list.")
