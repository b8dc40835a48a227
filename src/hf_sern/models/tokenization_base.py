"""What the two tokenizers share: a word vocabulary learned from text, or a pretrained encoder's own."""

import sys
from collections.abc import Iterable
from typing import Any, Self

from tokenizers import Encoding, Regex, Tokenizer, normalizers, pre_tokenizers, processors
from tokenizers.models import WordLevel
from tokenizers.trainers import WordLevelTrainer
from transformers import TokenizersBackend

from .engine_base import encode_texts
from .installed import Installed, PrivateByDefault

PAD, UNKNOWN = "[PAD]", "[UNK]"
# Words as NLTK cuts them, "do" + "n't" and "it" + "'s"; any other character stands alone.
WORD = r"n't\b|(?<=\w)'(?:s|m|d|re|ve|ll)\b|\w+(?=n't\b)|\w+|\.\.\.|\S"


class TextTokenizer(PrivateByDefault, TokenizersBackend):
    # No __init__ here or in a subclass: with one, transformers reloads a WordLevel model as BPE. Settings are read
    # from `init_kwargs`, which it saves and restores.

    @classmethod
    def from_pretrained(cls, source: Any, *args: Any, **kwargs: Any) -> Self:
        """As in transformers, but never with default settings in place of those of a missing file."""
        if Installed.hooks and (shared := Installed.hooks.bundled_tokenizer(source)):
            kwargs["tokenizer_file"] = str(shared)
        try:
            tokenizer = super().from_pretrained(source, *args, **kwargs)
        except OSError:
            raise
        except Exception as error:  # `tokenizers` raises the bare class
            raise OSError(f"The tokenizer files in {source} are missing, truncated or damaged: {error}") from error
        if not tokenizer.split_special_tokens:
            raise OSError(f"{source} is no whole checkpoint: it lacks tokenizer_config.json.")
        return tokenizer

    @classmethod
    def from_texts(cls, texts: Iterable[str], min_frequency: int = 5, **settings: Any) -> Self:
        """Learn a vocabulary of lower-cased words. Both tokenizers have this method.

        Args:
            texts: The training texts.
            min_frequency: How often a word must occur.
            settings: For HAN, how sentences are split.

        Returns:
            The tokenizer.
        """
        backend = Tokenizer(WordLevel(unk_token=UNKNOWN))
        backend.normalizer = normalizers.Sequence(
            [
                normalizers.Replace(Regex("[‘’`´]"), "'"),
                normalizers.Replace(Regex("[“”„]"), '"'),
                normalizers.Replace(Regex("[\ufeff\u200b\u00ad\ufe0f]"), ""),  # invisible
                normalizers.NFKC(),
                normalizers.Lowercase(),
            ]
        )
        backend.pre_tokenizer = pre_tokenizers.Split(Regex(WORD), behavior="removed", invert=True)
        trainer = WordLevelTrainer(
            vocab_size=sys.maxsize, min_frequency=min_frequency, special_tokens=[PAD, UNKNOWN], show_progress=False
        )
        backend.train_from_iterator(texts, trainer)
        return cls.from_backend(backend, PAD, UNKNOWN, **settings)

    @classmethod
    def from_backend(cls, backend: Tokenizer, pad_token: str | None, unk_token: str | None, **settings: Any) -> Self:
        """Wrap a `tokenizers` tokenizer so that it cuts nothing, adds nothing, and reads "[SEP]" in a chat as text."""
        backend = Tokenizer.from_str(backend.to_str())
        backend.no_truncation()
        backend.no_padding()
        backend.post_processor = processors.Sequence([])  # the model adds special tokens, to every piece
        return cls(
            tokenizer_object=backend, pad_token=pad_token, unk_token=unk_token, split_special_tokens=True, **settings
        )

    def encode_texts(self, texts: list[str], with_offsets: bool = False) -> list[Encoding]:
        """Every text whole."""
        return encode_texts(self.backend_tokenizer, texts, with_offsets)


def end_to_end(token_lists: list[list[int]]) -> dict[str, list[int]]:
    """The texts of one dialog or narrative, as the models take them."""
    return {
        "input_ids": [token for tokens in token_lists for token in tokens],
        "text_lengths": [len(tokens) for tokens in token_lists],
    }
