"""Turns raw narratives into HAN's inputs."""

from collections.abc import Sequence
from typing import Any

from transformers import BatchEncoding

from .engine_batching import ABSENT
from .engine_sentences import SplitNarrative, Splitting, split_narrative
from .engine_turns import MAX_NARRATIVE_CHARACTERS, checked_text
from .tokenization_base import TextTokenizer, end_to_end
from .tokenization_collate import collate


class HanTokenizer(TextTokenizer):
    """Splits text into sentences, and those into tokens.

    Args:
        language: Whose rules split the sentences, such as `de`; `any` suits many languages at once.
        split_at_conjunctions: For unpunctuated speech, also split before "and", "but" and the like.
        max_sentences, max_sentence_tokens: The paper's limits. By default there are none.

    >>> HanTokenizer.from_texts(["We drove."], min_frequency=1)("We drove. To the coast!")["text_lengths"]
    [3, 4]
    """

    @property
    def splitting(self) -> Splitting:
        return Splitting.from_config(self.init_kwargs)

    def split(self, text: str, with_offsets: bool = False) -> SplitNarrative:
        text = checked_text(text, "the narrative", MAX_NARRATIVE_CHARACTERS)
        return split_narrative(text, self.backend_tokenizer, self.splitting, with_offsets)

    def encode_narrative(self, text: str) -> dict[str, Any]:
        """One example for `hf_sern.collate`.

        Args:
            text: A narrative.

        Returns:
            `input_ids`, its sentences end to end, and their `text_lengths`.
        """
        return narrative_example([self.split(text)])

    def encode_person(self, narratives: Sequence[str], baseline: int | None = None) -> dict[str, Any]:
        """One state-of-mind example for `hf_sern.collate`.

        Args:
            narratives: One person's, in order.
            baseline: The index of their label before the first.

        Returns:
            The model's inputs.

        >>> tokenizer = HanTokenizer.from_texts(["We drove."], min_frequency=1)
        >>> tokenizer.encode_person(["We drove. We sang.", "Home again."])["narrative_lengths"]
        [2, 1]
        """
        return narrative_example([self.split(text) for text in narratives], ABSENT if baseline is None else baseline)

    def __call__(
        self, text: str | Sequence[str], return_tensors: str | None = None, padding: Any = None, truncation: Any = None
    ) -> BatchEncoding:
        """Narratives, for `model(**inputs)`.

        Args:
            text: One narrative or several.
            return_tensors: `pt` or `np`; without it, lists.
            padding, truncation: Accepted and unused: tensors are always padded, and never truncated.

        Returns:
            `input_ids` and `text_lengths`.
        """
        examples = [self.encode_narrative(one) for one in ([text] if isinstance(text, str) else text)]
        if return_tensors:
            batch = collate(examples)
            return BatchEncoding(batch if return_tensors == "pt" else {key: batch[key].numpy() for key in batch})
        if isinstance(text, str):
            return BatchEncoding(examples[0])
        return BatchEncoding({key: [example[key] for example in examples] for key in ("input_ids", "text_lengths")})


def narrative_example(narratives: Sequence[SplitNarrative], baseline: int | None = None) -> dict[str, Any]:
    example = end_to_end([sentence.ids for narrative in narratives for sentence in narrative.sentences])
    if baseline is None:
        return example
    return {**example, "narrative_lengths": [len(narrative.spans) for narrative in narratives], "baseline": baseline}
