"""Lets an uncased WordPiece encoder see emoji, emoticons, SHOUTING and "sooo", all of which it would lose."""

import json
import unicodedata

from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers

SHOUTED, STRETCHED = "⇑", "⇝"  # each stands after the word that it is about
PICTURE_RANGES = [(0x2600, 0x27BF), (0x2B50, 0x2B55), (0x1F300, 0x1F6FF), (0x1F90C, 0x1F9FF), (0x1FA70, 0x1FAFF)]
SKIN_TONES = "[\U0001f3fb-\U0001f3ff]"
EMOTICONS = {
    "😠": r">:-?[(\[]+",
    "😢": r":['’]-?\(+|T_T|;[_-];",
    "🙂": r"[:=]-?[)\]]+|\^[_-]{0,9}\^",
    "🙁": r"[:=]-?[(\[]+",
    "😃": r"[:=]-?D+",
    "😆": r"\b[xX]D+",
    "😉": r";-?\)+",
    "😛": r"[:;]-?[pP]",
    "😮": r":-?[oO]|\b[oO][_.][oO]",
    "😕": r":-?[/\\sS](?!/)",
    "😧": r"(?<!\S)D:(?=\s*$)",
    "😑": r"-_{1,9}-|:-?\|",
    "💔": r"</3+",
    "❤": r"<3+",
}
# A stretched letter was mostly a single one. These are the starts of common words in which it was double.
DOUBLED = "goo|coo|too|swee|fee|see|free|well|hell|all|reall|miss|sorr|happ"
REWRITES = [
    (SKIN_TONES, ""),
    *((rf"(?:{pattern})(?!\w)", f" {picture} ") for picture, pattern in EMOTICONS.items()),
    # Several words in capitals, or one that is exclaimed or too long for a common acronym. `\K` keeps what it follows.
    (r"\b(?:[A-Z]{2,}(?: [A-Z]{2,}\b)+|[A-Z]{4,}|[A-Z]{2,}(?=!))\b\K", f" {SHOUTED} "),
    (r"(?i)\b(?!www\b)[a-z]{0,20}?([a-z])\1\1[a-z]*\K", f" {STRETCHED} "),
    (rf"(?i)\b(?!goo+\b)(?:{DOUBLED})\K(?<=([a-z]))\1+", ""),
    (r"(?i)([a-vx-z]|(?<=[a-vx-z])w)\K\1{2,}", ""),
]


def with_chat_tokens(backend: Tokenizer) -> tuple[Tokenizer, list[list[int]]]:
    """The tokenizer with new tokens at its end, and for each of them the ids of the words that describe it."""
    description = json.loads(backend.to_str())
    if (kind := description["model"]["type"]) != "WordPiece":
        raise ValueError(f"chat_tokens is for WordPiece encoders, which lose emoji. This one is {kind}.")
    pictures = [chr(code) for first, last in PICTURE_RANGES for code in range(first, last + 1)]
    names = {SHOUTED: "shout !", STRETCHED: "very"} | {picture: unicodedata.name(picture, "") for picture in pictures}
    vocabulary, meanings = description["model"]["vocab"], []
    for token, name in names.items():
        if name and token not in vocabulary:
            vocabulary[token] = len(vocabulary)
            meanings.append(backend.encode(name.lower(), add_special_tokens=False).ids)

    extended = Tokenizer.from_str(json.dumps(description))
    rewrites = [normalizers.Replace(Regex(pattern), replacement) for pattern, replacement in REWRITES]
    extended.normalizer = normalizers.Sequence([*rewrites, backend.normalizer])
    # WordPiece would make one unknown token of a word and the symbol that touches it.
    symbols = pre_tokenizers.Split(Regex(r"[\p{So}\x{1F000}-\x{1FAFF}]"), "isolated")
    extended.pre_tokenizer = pre_tokenizers.Sequence([symbols, backend.pre_tokenizer])
    return extended, meanings
