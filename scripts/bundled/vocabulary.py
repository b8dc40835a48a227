"""The shared encoder's tokenizer: the multilingual one in lower case, cut to our languages, with emoji added.

A word in capitals is read as the word and a mark, so shouting costs one token and loses no meaning.
"""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

import emoji
import numpy as np
import wordfreq
from tokenizers import Regex, Tokenizer, decoders, normalizers, pre_tokenizers, processors
from tokenizers.models import Unigram

from .languages import LANGUAGES, UNSPACED
from .typing_noise import SYMBOLS

SPECIALS = ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]  # in capitals, so that no text can spell them
WORD_START, CAPITALS = "▁", "⇧"
PIECES = 70_000  # of words; emoji and shortcodes come on top
WORDS_OF_A_LANGUAGE, ENGLISH_WEIGHT = 60_000, 6
SCRIPTS = ("LATIN", "CYRILLIC", "ARABIC", "DEVANAGARI", "CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC")
WHOLE = -8.0  # a score with which a piece beats any split of it

INVISIBLE = (
    r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\p{Cf}\x{fe00}-\x{fe0f}\x{fffc}\x{fffd}\x{1f3fb}-\x{1f3ff}"
    r"\x{640}\x{64b}-\x{652}]"  # and Arabic's optional vowel marks and stretching
)
NAME = r"\p{Latin}\p{Cyrillic}0-9_"
UNREAD = [
    rf"(?:[Hh]ttps?://|HTTPS?://|\b[Ww]ww\.)[!-~{NAME}]*[{NAME}/=#-]",
    rf"(?<![{NAME}.+-])[{NAME}.+-]{{1,64}}@[{NAME}-]+(?:\.[{NAME}-]+)+",
    rf"(?<![{NAME}])@[{NAME}]+(?:[.-][{NAME}]+)*(?:,|:(?=\s))?",
    r"<@[!&]?\w{1,32}>",  # a mention as Slack and Discord export it
    r":skin-tone-\d:",
]
SPACED_OUT = r"(?<!\s)\s+(?=[.,!?]|['’] (?:s|m|t|d|re|ve|ll)\b|n['’]t\b)|(?<=\s['’]) (?=(?:s|m|t|d|re|ve|ll)\b)"
SYMBOL = r"[\x{2600}-\x{27bf}\x{2b00}-\x{2bff}\x{231a}-\x{23ff}\x{1f000}-\x{1faff}]"
SHORTCODE = r":(?:[a-z][a-z0-9_+-]{0,60}|[+-]1|100):"


def normaliser() -> normalizers.Normalizer:
    return normalizers.Sequence(
        [
            normalizers.Replace(Regex(rf"\x{{200d}}[♀♂]|{INVISIBLE}"), ""),
            normalizers.Replace(Regex("|".join(UNREAD)), " "),
            normalizers.Replace(Regex("[‘’`´]"), "'"),
            normalizers.NFKC(),
            normalizers.Replace(Regex(SPACED_OUT), ""),
            normalizers.Replace(Regex(r"(?<=\p{Lu}{3})(?![\p{L}\p{M}]|'\p{L})"), CAPITALS),
            normalizers.Replace("İ", "i"),
            normalizers.Lowercase(),
        ]
    )


def tokenizer_of(scores: dict[str, float]) -> Tokenizer:
    tokenizer = Tokenizer(Unigram([(name, 0.0) for name in SPECIALS] + list(scores.items()), unk_id=3))
    tokenizer.normalizer = normaliser()
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(rf"{SYMBOL}|{SHORTCODE}"), "isolated"),
            pre_tokenizers.WhitespaceSplit(),
            pre_tokenizers.Metaspace(split=False),
        ]
    )
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", None, [("[CLS]", 0), ("[SEP]", 2)])
    tokenizer.decoder = decoders.Metaspace()
    return tokenizer


def spellings(original: Tokenizer) -> dict[str, dict[int, float]]:
    """For each piece in lower case, the ids and log-probabilities of the original pieces that it stands for."""
    found: dict[str, dict[int, float]] = defaultdict(dict)
    for number, (piece, score) in enumerate(json.loads(original.to_str())["model"]["vocab"]):
        if number >= len(SPECIALS) and piece != "<mask>":
            found[piece.replace("İ", "i").lower()][number] = score
    return found


def emoji_names() -> dict[str, list[str]]:
    """The shortcodes of each emoji that is one character once skin tone and gender are gone."""
    names: dict[str, list[str]] = defaultdict(list)
    clean = normaliser().normalize_str
    for symbol, facts in emoji.EMOJI_DATA.items():
        if len(symbol := clean(symbol)) == 1 and not symbol.isalnum():
            codes = [code.lower() for code in (facts["en"], *facts.get("alias", []))]
            names[symbol] += [code for code in codes if "skin_tone" not in code and code not in names[symbol]]
    names["🙂"].append(":simple_smile:")
    return names


def shortcodes() -> dict[str, str]:
    """The piece of each shortcode, and that of its emoji, whose embedding it gets."""
    return {
        WORD_START + code: WORD_START + symbol
        for symbol, codes in emoji_names().items()
        for code in codes
        if re.fullmatch(SHORTCODE, code)
    }


def cut_tokenizer(original: Tokenizer, chat_texts: Iterable[str]) -> Tokenizer:
    """Keeps the pieces that the languages' word lists and `chat_texts` use most, and every letter of their scripts."""
    scores = {piece: float(np.logaddexp.reduce(list(each.values()))) for piece, each in spellings(original).items()}
    whole = tokenizer_of(scores)
    use: dict[str, float] = defaultdict(float)
    for language in LANGUAGES:
        frequencies = wordfreq.get_frequency_dict(language)
        for word in wordfreq.top_n_list(language, WORDS_OF_A_LANGUAGE):
            forms = [WORD_START + word] + [word] * (language in UNSPACED)
            for token in (token for form in forms for token in whole.model.tokenize(form)):
                use[token.value] += frequencies[word] * (ENGLISH_WEIGHT if language == "en" else 1)
    counts = Counter(token for encoding in whole.encode_batch(list(chat_texts)) for token in encoding.tokens)
    for piece, count in counts.items():
        use[piece] += ENGLISH_WEIGHT * count / counts.total()
    use |= {piece: np.inf for piece in scores if len(piece) == 1 and _is_ours(piece)}
    kept = sorted(use.keys() & scores.keys(), key=lambda piece: (-use[piece], piece))[:PIECES]
    emoticons = [symbol.lower() for each in SYMBOLS.values() for symbol in each.split() if symbol.isascii()]
    added = [CAPITALS, *(WORD_START + symbol for symbol in [*emoticons, *emoji_names()]), *shortcodes()]
    by_score = sorted(kept, key=lambda piece: -scores[piece])
    return tokenizer_of({piece: round(scores[piece], 3) for piece in by_score} | dict.fromkeys(added, WHOLE))


def first_embeddings(tokenizer: Tokenizer, original: Tokenizer, table: np.ndarray) -> np.ndarray:
    """A piece starts as the mean of its spellings by frequency, and a new emoji as the mean of its name's pieces."""
    known, names = spellings(original), emoji_names()
    rows = np.zeros((tokenizer.get_vocab_size(), table.shape[1]), np.float32)
    for piece, number in tokenizer.get_vocab().items():
        bare = piece.removeprefix(WORD_START)
        if piece in SPECIALS:
            rows[number] = table[number]
        elif found := known.get(piece) or known.get(bare):
            rows[number] = np.average(table[list(found)], 0, np.exp(list(found.values())))
        else:
            name = "!" if piece == CAPITALS else re.sub("[:_]", " ", names[bare][0]) if bare in names else bare
            rows[number] = table[original.encode(name, add_special_tokens=False).ids].mean(0)
    return rows


def _is_ours(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS" or character.isascii() or _script(character) in SCRIPTS


def _script(character: str) -> str:
    return re.split("[ -]", unicodedata.name(character, ""))[0]
