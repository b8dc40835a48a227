"""Finds the sentences of a narrative."""

import re
from itertools import pairwise

import sentencex

CONJUNCTIONS = {
    "de": "und|aber|oder|denn|weil|sondern",
    "en": "and|but|or|because",
}


def sentence_spans(text: str, language: str, at_conjunctions: bool) -> list[tuple[int, int]]:
    """Start and end of each sentence, without the space around it.

    With `at_conjunctions` a sentence also starts at each conjunction, which is how the paper cuts up speech that was
    transcribed without punctuation.

    >>> sentence_spans("Dr. Ruiz left. I cried", "en", False)
    [(0, 14), (15, 22)]
    """
    cuts = {0, len(text), *(found["start_index"] for found in sentencex.get_sentence_boundaries(language, text))}
    if at_conjunctions:
        if language not in CONJUNCTIONS:
            raise ValueError(f"Conjunctions are known for {' and '.join(CONJUNCTIONS)}, not for {language!r}.")
        words = CONJUNCTIONS[language]
        cuts.update(run.start() for run in re.finditer(rf"(?<=\s)(?:(?:{words})\s+)+", text, re.IGNORECASE))
    spans = []
    for start, end in pairwise(sorted(cuts)):
        if sentence := text[start:end].lstrip():
            spans.append((end - len(sentence), end - len(sentence) + len(sentence.rstrip())))
    return spans
