"""Finds the sentences of a narrative."""

import logging
import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple, Self

import sentencex
from tokenizers import Encoding, Tokenizer

from .engine_base import encode_texts

logger = logging.getLogger(__name__)

ANY_LANGUAGE = "any"
LANGUAGE_NAMES = {
    "ar": "ara arabic العربية",
    "de": "deu ger german deutsch",
    "en": "eng english",
    "es": "spa spanish español",
    "fr": "fra fre french français",
    "hi": "hin hindi हिन्दी",
    "id": "ind indonesian",
    "it": "ita italian italiano",
    "ja": "jpn japanese 日本語",
    "nl": "nld dut dutch nederlands",
    "pl": "pol polish polski",
    "pt": "por portuguese português",
    "ro": "ron rum romanian română",
    "ru": "rus russian русский",
    "sv": "swe swedish svenska",
    "tr": "tur turkish türkçe",
    "uk": "ukr ukrainian українська",
    "zh": "zho chi chinese 中文",
}
CONJUNCTIONS = {
    "de": "und|aber|oder|denn|weil|sondern",
    "en": "and|but|or|because",
}
# sentencex takes quadratic time, so it gets a window of text. A boundary near its end is decided by the next window.
WINDOW, LOOKAHEAD = 4000, 1000
# sentencex ends no sentence between brackets or quotes. These marks look like them, and enclose nothing.
LONE_MARKS = re.compile(
    r"""(?P<pair>(?<!\d)"[^"]*"|</?[a-zA-Z][^<>]*>)
    |(?:[:;=]['’"]?[-^]?|(?<=\b[xX]))(?:[(\[{]+(?!\w)|[)\]}]+)  # :( ;-) :'[ x(
    |(?<!\S)[()\[\]]+[-']?[:;=](?!\w)  # (: ):
    |(?<=[^\W\d])\(+(?![^\s.,!?])|\({2,}(?![\w(])  # a Russian sad smiley((
    |[<>]  # <3 ->
    |(?<=\d)"  # inches
    """,
    re.VERBOSE,
)
# What English rules take for a sentence's end, and other languages do not. None is a word that commonly ends one.
ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:(?![aeiouyéàèяіи])[^\W\d_\u3040-\u9fff]|т\. ?е|bzw|bspw|evtl|ggf|inkl|vgl|hr|fr|nr|sra?|srta|dra"
    r"|dña|dott|avv|mme|mlle|dhr|mevr|bijv|np|tzn|tzw|ul|godz|dl|sn|bpk|jl|ул|вул|напр|डॉ)\. ?$",
    re.IGNORECASE,
)
ORDINAL = re.compile(r"\b(?:[Aa]m|[Vv]om|[Zz]u[mr]|[Dd]e[mnr]|[Dd]ie|[Dd]as|[Ii]m) \d\d?\. $")
LISTED_LINE = re.compile(r"^[ \t]*[-*•–] ", re.MULTILINE)


class Splitting(NamedTuple):
    """The tokenizer's settings. They are saved with it, so that training and use agree.

    `language` is a code, a locale or a name, or `any` for rules that suit text in many languages.
    """

    language: str = "en"
    split_at_conjunctions: bool = False
    max_sentences: int | None = None  # the paper's T and L; by default nothing is cut
    max_sentence_tokens: int | None = None

    @classmethod
    def from_config(cls, tokenizer_config: Mapping[str, Any]) -> Self:
        return cls(**{name: tokenizer_config[name] for name in cls._fields if name in tokenizer_config})


class SplitNarrative(NamedTuple):
    text: str
    spans: list[tuple[int, int]]
    sentences: list[Encoding]  # their offsets count from the start of the sentence
    cut_tokens: int


def split_narrative(text: str, tokenizer: Tokenizer, splitting: Splitting, with_offsets: bool) -> SplitNarrative:
    spans = sentence_spans(text, splitting.language, splitting.split_at_conjunctions)
    # A line break within a sentence is a space, which a byte-level vocabulary would read differently.
    texts = [text[start:end].replace("\r", " ").replace("\n", " ") for start, end in spans]
    sentences = encode_texts(tokenizer, texts, with_offsets)
    tokens = sum(map(len, sentences))
    sentences = sentences[: splitting.max_sentences]
    if splitting.max_sentence_tokens:
        for sentence in sentences:
            sentence.truncate(splitting.max_sentence_tokens)
    return SplitNarrative(text, spans[: len(sentences)], sentences, tokens - sum(map(len, sentences)))


def sentence_spans(text: str, language: str, at_conjunctions: bool) -> list[tuple[int, int]]:
    """Start and end of each sentence, without the space around it.

    With `at_conjunctions` a sentence also starts at each conjunction, which is how the paper cuts up speech that was
    transcribed without punctuation.

    >>> sentence_spans("Dr. Ruiz left. I cried", "en", False)
    [(0, 14), (15, 22)]
    """
    language = language_code(language)
    cuts = {0, len(text), *_sentence_starts(text, "en" if language == ANY_LANGUAGE else language)}
    if language == ANY_LANGUAGE:
        cuts = {cut for cut in cuts if cut == len(text) or not _follows_abbreviation(text, cut)}
        cuts.update(line.start() for line in LISTED_LINE.finditer(text))
    if at_conjunctions:
        words = "|".join(CONJUNCTIONS.values()) if language == ANY_LANGUAGE else CONJUNCTIONS.get(language)
        if words is None:
            raise ValueError(f"Conjunctions are known for {' and '.join(CONJUNCTIONS)}, not for {language!r}.")
        cuts.update(run.start() for run in re.finditer(rf"(?<=\s)(?:(?:{words})\s+)+", text, re.IGNORECASE))
    spans = []
    for start, end in pairwise(sorted(cuts)):
        if sentence := text[start:end].lstrip():
            spans.append((end - len(sentence), end - len(sentence) + len(sentence.rstrip())))
    return spans


@cache
def language_code(language: str) -> str:
    """The code that sentencex knows a language by. For any other spelling it would quietly use English rules.

    >>> [language_code(name) for name in ("de-DE", "pt_BR.UTF-8", "German")]
    ['de', 'pt', 'de']
    """
    name = re.split(r"[-_. (]", language.strip().casefold())[0]
    code = next((code for code, names in LANGUAGE_NAMES.items() if name in names.split()), name)
    if not re.fullmatch("[a-z]{2,3}", code):
        logger.warning("Sentences are split by English rules, since %r is no language code, such as de.", language)
    return code


def _sentence_starts(text: str, language: str) -> Iterator[int]:
    start = 0
    while start < len(text):
        window = LONE_MARKS.sub(lambda mark: mark["pair"] or "~" * len(mark[0]), text[start : start + WINDOW])
        is_last = start + WINDOW >= len(text)
        end = WINDOW if is_last else WINDOW - LOOKAHEAD
        found = (sentence["start_index"] for sentence in sentencex.get_sentence_boundaries(language, window))
        cuts = [start + cut for cut in found if 0 < cut <= end]
        yield from cuts
        # Without a boundary, the next window starts within a sentence: at a word, which may be an abbreviation.
        start = len(text) if is_last else cuts[-1] if cuts else start + (window.rfind(" ", end // 2, end) + 1 or end)


def _follows_abbreviation(text: str, cut: int) -> bool:
    before = text[max(cut - 12, 0) : cut]
    return "." in before[-2:] and bool(ABBREVIATION.search(before) or ORDINAL.search(before))
