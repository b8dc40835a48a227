"""Fits an existing tokenizer's vocabulary to new training text."""

import json
from collections.abc import Sequence
from typing import Any

from tokenizers import Tokenizer


def with_new_words(backend: Tokenizer, words: Sequence[str]) -> Tokenizer:
    """A word vocabulary with `words` appended, so that the known ones keep their ids."""
    description = json.loads(backend.to_str())
    vocabulary = description["model"]["vocab"]
    for word in words:
        vocabulary.setdefault(word, len(vocabulary))
    return Tokenizer.from_str(json.dumps(description))


def pruned(tokenizer: Any, texts: Sequence[str], size: int) -> tuple[Tokenizer, list[int]]:
    """A WordPiece vocabulary cut to `size`, and the old id of each token.

    Special tokens, ASCII characters and the tokens of `texts` stay; the most frequent of the other Latin ones, which
    WordPiece lists first, fill it up. A word that is cut is spelled with shorter pieces.
    """
    description = json.loads(tokenizer.backend_tokenizer.to_str())
    if description["model"]["type"] != "WordPiece":
        raise ValueError(f"max_vocabulary needs a WordPiece encoder, and this one is {description['model']['type']}.")
    vocabulary = description["model"]["vocab"]
    used = {token for encoding in tokenizer.encode_texts(list(texts)) for token in encoding.ids}
    special = {token["id"] for token in description["added_tokens"]}

    def rank(token: str) -> tuple[bool, bool, bool, int]:
        is_essential = vocabulary[token] in special or (token.isascii() and len(token.removeprefix("##")) == 1)
        is_rare = not token.isascii() or token.startswith("[unused")
        return not is_essential, vocabulary[token] not in used, is_rare, vocabulary[token]

    kept = sorted(sorted(vocabulary, key=rank)[:size], key=vocabulary.get)
    description["model"]["vocab"] = {token: index for index, token in enumerate(kept)}
    for token in description["added_tokens"]:
        token["id"] = description["model"]["vocab"][token["content"]]
    return Tokenizer.from_str(json.dumps(description)), [vocabulary[token] for token in kept]
