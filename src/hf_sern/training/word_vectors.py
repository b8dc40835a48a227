"""Starting values for word embeddings: learned from the training text, or read from a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np


def learn_word2vec(texts: Sequence[str], tokenizer: Any, size: int, seed: int) -> dict[int, np.ndarray]:
    """Skip-gram vectors by token id."""
    try:
        from gensim.models import Word2Vec
    except ImportError:
        raise ValueError(
            "word_vectors: word2vec needs gensim: pip install 'hf_sern[word2vec]'. Or name a file of word vectors, or "
            "start from random ones with --word_vectors none."
        ) from None

    sentences = [encoding.ids for encoding in tokenizer.encode_texts(list(texts))]
    # One worker makes the result repeatable.
    vectors = Word2Vec(
        [list(map(str, ids)) for ids in sentences], vector_size=size, sg=1, min_count=1, workers=1, seed=seed
    ).wv
    return {int(token): vectors[token] for token in vectors.index_to_key}


def read_word_vectors(path: Path, tokenizer: Any) -> dict[int, np.ndarray]:
    """Vectors by token id, from a word2vec, fastText or GloVe text file.

    Words are matched as the tokenizer normalises them. Files list frequent words first, so of "Haus" and "haus" the
    first one counts.
    """
    vocabulary, normalise = tokenizer.get_vocab(), tokenizer.backend_tokenizer.normalizer.normalize_str
    vectors: dict[int, np.ndarray] = {}
    size = None
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if not (cells := list(filter(None, line.rstrip("\n").replace("\t", " ").split(" ")))):  # not at U+00A0
                    continue
                if size is None:
                    is_header = len(cells) == 2 and all(map(str.isdigit, cells))
                    size = int(cells[1]) if is_header else len(cells) - 1
                    if is_header:
                        continue
                if len(cells) <= size or not size:
                    raise ValueError(f"line {number} has {len(cells) - 1} numbers, not {size or 'a vector'}")
                token = vocabulary.get(normalise(" ".join(cells[:-size])))  # a few GloVe words hold spaces
                if token is not None and token not in vectors:
                    vectors[token] = np.array(cells[-size:], np.float32)
    except ValueError as error:
        raise ValueError(f"{path} is no UTF-8 text file of word vectors (word2vec, fastText, GloVe): {error}") from None
    if not vectors:
        raise ValueError(f"{path} has a vector for none of the {len(vocabulary):,} words of the training text.")
    return vectors
