"""Starting values for word embeddings: learned from the training text, or read from a file."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

# word2vec's usual settings (Mikolov et al., 2013)
EPOCHS, WINDOW, NEGATIVES, LEARNING_RATE, SUBSAMPLING = 5, 5, 5, 0.025, 1e-3
BATCH_PAIRS = 256


def learn_word2vec(texts: Sequence[str], tokenizer: Any, size: int, seed: int) -> dict[int, np.ndarray]:
    """Vectors by token id, from skip-gram with negative sampling."""
    encoded = [encoding.ids for encoding in tokenizer.encode_texts(list(texts))]
    ids, tokens, counts = torch.tensor([*chain(*encoded)]).unique(return_inverse=True, return_counts=True)
    if not len(ids):
        raise ValueError("word_vectors: word2vec has nothing to learn from, since the training texts are empty.")
    owners = torch.repeat_interleave(torch.tensor([len(text) for text in encoded]))
    rarity, noise = SUBSAMPLING * len(tokens) / counts, counts**0.75
    chances = (rarity.sqrt() + rarity)[tokens]
    random = torch.Generator().manual_seed(seed)
    words, contexts = (2 * torch.rand(len(ids), size, generator=random) - 1) / size, torch.zeros(len(ids), size)
    truth = torch.tensor([1.0] + [0.0] * NEGATIVES)
    batch_size = min(BATCH_PAIRS, len(ids))  # a batch's steps add up, and would overshoot in a tiny vocabulary
    for epoch in range(EPOCHS):
        kept = torch.rand(len(tokens), generator=random) < chances
        batches = _neighbours(tokens[kept], owners[kept], random).split(batch_size)
        for step, pairs in enumerate(batches):
            rate = LEARNING_RATE * (1 - (epoch + step / len(batches)) / EPOCHS)
            drawn = torch.multinomial(noise, batch_size * NEGATIVES, replacement=True, generator=random)
            centres, targets = pairs[:, 0], torch.cat([pairs[:, 1:], drawn.view(-1, NEGATIVES)[: len(pairs)]], 1)
            word, context = words[centres, None], contexts[targets]
            errors = rate * (truth - (word * context).sum(2).sigmoid())[..., None]
            words.index_add_(0, centres, (errors * context).sum(1))
            contexts.index_add_(0, targets.flatten(), (errors * word).flatten(0, 1))
    return dict(zip(ids.tolist(), words.numpy(), strict=True))


def _neighbours(tokens: Tensor, owners: Tensor, random: torch.Generator) -> Tensor:
    """Shuffled pairs of tokens of one text, each the less likely the further they stand apart."""
    pairs = []
    reach = torch.randint(1, WINDOW + 1, tokens.shape, generator=random)
    for gap in range(1, WINDOW + 1):
        are_near = (owners[:-gap] == owners[gap:]) & (reach[gap:] >= gap)
        forwards = torch.stack([tokens[:-gap], tokens[gap:]], 1)[are_near]
        pairs += [forwards, forwards.flip(1)]
    return torch.cat(pairs)[torch.randperm(sum(map(len, pairs)), generator=random)]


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
