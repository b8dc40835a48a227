"""Lets a trained WordPiece model read the common typos of emotion words as the words themselves.

Cut into pieces, "angyr" keeps nothing of "angry", and training on noisy text meets too few of the possible typos.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from typing import Any

import torch

from hf_sern.training.vocabulary import with_new_words

# Model-written. A word that is no single token is passed over.
WORDS = """
angry furious annoyed annoying irritated frustrated frustrating outraged pissed hate hated stupid idiot ridiculous
unfair unacceptable useless pathetic awful terrible horrible worst rude disgusting disgusted gross nasty filthy vile
sickening scared afraid frightened frightening terrified terrifying worried worry nervous anxious panic scary creepy
dangerous happy happiest glad excited exciting delighted thrilled love loved lovely wonderful amazing awesome
fantastic great brilliant beautiful perfect excellent proud grateful thankful relieved congratulations hilarious funny
enjoyed pleased sadly sadness unhappy depressed depressing depression lonely miserable crying cried upset sorry
disappointed disappointing devastated hopeless grief hurts miss missed tragic unfortunately ashamed embarrassed
surprised surprise surprising shocked shocking amazed astonished stunned unexpected unbelievable incredible seriously
believe
"""
REAL_WORD_COUNT = 5  # a spelling that people use this often is a word, or a typo that training has taught


def typos(word: str) -> set[str]:
    """A letter doubled, dropped or swapped with the next. A short word without a letter is too often another word."""
    found = set()
    for at in range(1, len(word)):
        found |= {word[:at] + word[at] + word[at:], word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]}
        if len(word) >= 6 or word[at] == word[at - 1]:
            found.add(word[:at] + word[at + 1 :])
    return found - {word}


def with_misspellings(model: Any, tokenizer: Any, texts: Iterable[str]) -> Any:
    """Adds embeddings to the model, and returns its new tokenizer. The words of `texts` keep their reading."""
    vocabulary = tokenizer.get_vocab()
    counts = Counter(word for text in texts for word in re.findall("[a-z]+", text.lower()))
    real = sorted(counts.keys() | vocabulary.keys())

    def is_free(typo: str, word: str) -> bool:
        # WordPiece would also match it at the start of a longer word.
        longer = real[bisect_left(real, typo + "a") : bisect_left(real, typo + "{")]
        return typo not in vocabulary and counts[typo] < REAL_WORD_COUNT and all(w.startswith(word) for w in longer)

    words = [word for word in WORDS.split() if word in vocabulary]
    meanings = {typo: vocabulary[word] for word in words for typo in sorted(typos(word)) if is_free(typo, word)}
    backbone = model.text_encoder.reader.backbone
    rows = backbone.get_input_embeddings().weight.detach()
    rows = torch.cat([rows, rows[list(meanings.values())]])
    backbone.set_input_embeddings(torch.nn.Embedding.from_pretrained(rows))
    model.config.vocab_size = model.config.encoder_config.vocab_size = len(rows)
    backend = with_new_words(tokenizer.backend_tokenizer, list(meanings))
    return tokenizer.from_backend(backend, tokenizer.pad_token, tokenizer.unk_token)
