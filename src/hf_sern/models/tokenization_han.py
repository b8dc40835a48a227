"""Turns raw narratives into HAN's inputs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tokenizers import Encoding
from transformers import BatchEncoding

from .collation import collate
from .limits import MAX_NARRATIVE_CHARACTERS
from .sentences import sentence_spans
from .tokenization_base import TextTokenizer, end_to_end
from .turns import checked_text


class Splitting(NamedTuple):
    """The tokenizer's settings. They are saved with it, so that training and use agree."""

    language: str = "en"
    split_at_conjunctions: bool = False
    max_sentences: int | None = None  # the paper's T and L; by default nothing is cut
    max_sentence_tokens: int | None = None


class SplitNarrative(NamedTuple):
    text: str
    spans: list[tuple[int, int]]
    sentences: list[Encoding]  # their offsets count from the start of the sentence
    cut_tokens: int


class HanTokenizer(TextTokenizer):
    """Splits text into sentences, and those into tokens."""

    @property
    def splitting(self) -> Splitting:
        return Splitting(**{key: self.init_kwargs[key] for key in Splitting._fields if key in self.init_kwargs})

    def split(self, text: str, with_offsets: bool = False) -> SplitNarrative:
        text, settings = checked_text(text, "the narrative", MAX_NARRATIVE_CHARACTERS), self.splitting
        spans = sentence_spans(text, settings.language, settings.split_at_conjunctions)
        # A line break within a sentence is a space, which a byte-level vocabulary would read differently.
        texts = [text[start:end].replace("\r", " ").replace("\n", " ") for start, end in spans]
        sentences = self.encode_texts(texts, with_offsets)
        tokens = sum(map(len, sentences))
        sentences = sentences[: settings.max_sentences]
        if settings.max_sentence_tokens:
            for sentence in sentences:
                sentence.truncate(settings.max_sentence_tokens)
        return SplitNarrative(text, spans[: len(sentences)], sentences, tokens - sum(map(len, sentences)))

    def encode_narrative(self, text: str) -> dict[str, Any]:
        """One example for `hf_sern.collate`."""
        return narrative_example([self.split(text)])

    def encode_person(self, narratives: Sequence[str], baseline: int) -> dict[str, Any]:
        """One state-of-mind example for `hf_sern.collate`; `baseline` is the index of a label."""
        return narrative_example([self.split(text) for text in narratives], baseline)

    def __call__(
        self, text: str | Sequence[str], return_tensors: str | None = None, padding: Any = None, truncation: Any = None
    ) -> BatchEncoding:
        """`model(**tokenizer(narratives, return_tensors="pt"))`. Tensors are always padded, and never truncated."""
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
