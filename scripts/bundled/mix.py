"""What the encoder learns from: each source's lines, its share of the tokens, and how far its labels are trusted."""

import random
import re
from collections import defaultdict
from collections.abc import Callable
from math import isnan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import published, written
from .dictionary import Dictionary, dictionaries, word_for_word, word_vectors
from .languages import LANGUAGES, UNSPACED
from .lines import EMOTION_AFFECT, NEGATIVE, TROUBLED, Line, flat, shares
from .self_ratings import smoothed
from .teachers import meanings, released_emotions, released_vectors
from .typing_noise import SYMBOLS, as_typed, with_symbol
from .variations import variations

TOPICAL_CHATS = 300
# The released model's share in each corpus's emotions.
TRUST = {"goemotions": 0.4, "meld": 0.65, "xed": 0.7, "pairs": 0.7, "topical": 0.8, "plain chats": 0.3, "variations": 1}
SYMPATHY = re.compile(r"\b(sorry|apolog)", re.IGNORECASE)

Draw = Callable[[random.Random], Line]


class Source(NamedTuple):
    draw: Draw
    share: float
    emotion: float = 1.0  # the weights of the losses
    affect: float = 1.0
    feelings: float = 1.0


def corpora(data_dir: Path, work_dir: Path) -> dict[str, list[Line]]:
    """The lines of each corpus, with what the teachers say of them."""
    codes = [code for each in LANGUAGES.values() for code in each.brighter]
    chats = written.rated_chats()
    found = {
        "goemotions": published.goemotions(data_dir, "train"),
        "meld": flat(published.meld(data_dir, "train")),
        "xed": published.xed(data_dir),
        "pairs": [line for line in published.xed_pairs(data_dir) if _is_aligned(line)],
        "topical": flat(published.topical_chat(data_dir)[:TOPICAL_CHATS]),
        "plain chats": flat(written.plain_chats()),
        "chats": [_with_trouble(line) for line in flat(chats)],
        "support": [_with_trouble(line) for line in flat(written.support_chats())],
        "remarks": written.remarks(),
        "brighter": [line for code in codes for line in published.brighter(data_dir, "train", code)],
        "banking": published.banking77(data_dir),
        "essays": published.ecological_essays(data_dir),
        "worry": published.real_world_worry(data_dir),
        "emobank": published.emobank(data_dir),
        "diaries": written.rated_diaries(),
        "plain diaries": written.plain_diaries(),
    }
    subtitles = {published.letters(line.text): line.emotion for line in found["xed"]}
    found["pairs"] = [line._replace(emotion=subtitles.get(published.letters(_key(line)))) for line in found["pairs"]]
    rare = [line for line in found["goemotions"] if line.label in NEGATIVE]
    found["variations"] = variations(found["meld"] * 3 + found["plain chats"] * 2 + found["xed"][::2] + rare)
    for name, trust in TRUST.items():
        found[name] = _taught(found[name], work_dir, trust)
    found["essays"], found["essay parts"] = smoothed(found["essays"], work_dir)
    # The 12 layers are slow, so they read only every few lines.
    strides = {"pairs": 1, "banking": 2, "chats": 2, "goemotions": 6, "diaries": 4, "meld": 4}
    strides |= {"essays": 1, "essay parts": 1}
    known = meanings(work_dir, (_key(line) for name, stride in strides.items() for line in found[name][::stride]))
    found["instructions"] = flat(chat for chat in chats if {line.speaker for line in chat} == {"S"})
    return {
        name: [_with_affect(line._replace(meaning=known.get(_key(line)))) for line in lines]
        for name, lines in found.items()
    }


def sources(lines: dict[str, list[Line]], work_dir: Path) -> dict[str, Source]:
    words = dictionaries(work_dir)
    chats, diaries = lines["chats"], lines["diaries"] + lines["plain diaries"]
    comments = lines["goemotions"]
    emotional = [line for line in comments if line.label not in ("joy", "neutral")]
    english = [line for line in chats if line.language == "en"]
    return {
        "goemotions": Source(typed(comments, 0.15), 14, affect=0.5),
        "goemotions translated": Source(translated(comments + emotional, words), 3, 0.7, 0.4, 0.6),
        "meld": Source(typed(lines["meld"], 0.1), 4, affect=0.2),
        "variations": Source(typed(lines["variations"], 0.05), 7, affect=0.1),
        "xed": Source(typed(lines["xed"], 0.1), 3, 0.7, 0.1),
        "pairs": Source(typed(lines["pairs"], 0.1), 4, 0.6, 0.15),
        "brighter": Source(typed(lines["brighter"], 0.15), 9, 1.8, 0.4),
        "topical": Source(typed(lines["topical"], 0.1), 1, 0.7, 0.2),
        "chats": Source(typed(chats, 0.5), 7, affect=2, feelings=0.6),
        "support": Source(typed(lines["support"], 0.4), 7, affect=3, feelings=0.3),
        "support translated": Source(translated(lines["support"], words), 3, affect=3, feelings=0.3),
        "remarks": Source(typed(lines["remarks"], 0.5), 3, feelings=0.4),
        "remarks translated": Source(translated(lines["remarks"], words), 1, feelings=0.4),
        "chats translated": Source(translated(english, words), 2, affect=2, feelings=0.6),
        "instructions": Source(typed(lines["instructions"], 0.5), 0.5, affect=2),
        "instructions translated": Source(translated(lines["instructions"], words), 0.6, affect=2),
        "plain chats": Source(typed(lines["plain chats"], 0.6), 3, affect=0.3),
        "plain chats translated": Source(translated(lines["plain chats"], words), 1, affect=0.3),
        "banking": Source(typed(lines["banking"], 0.2), 1.5, 0.5),
        "banking translated": Source(translated(lines["banking"], words), 1.5, 0.5),
        "essays": Source(typed(lines["essays"], 0.1), 3, affect=4),
        "essay parts": Source(typed(lines["essay parts"], 0.1), 1.5, affect=2),
        "worry": Source(typed(lines["worry"], 0.1), 1.5, affect=4),
        "emobank": Source(typed(lines["emobank"], 0.1), 0.5),
        "diaries": Source(typed(diaries, 0.3), 5, affect=3),
        "diaries translated": Source(translated([*diaries, *lines["essays"]], words), 1.5),
        "long turns": Source(long_turns(chats + lines["plain chats"]), 2.5, 2, 2),
        "symbols": Source(symbols(chats + lines["plain chats"]), 0.7, affect=0.5),
        "words": Source(word_strings(work_dir), 1),
    }


def typed(lines: list[Line], share: float) -> Draw:
    def draw(rng: random.Random) -> Line:
        line = rng.choice(lines)
        return line._replace(text=as_typed(line.text, line.label, rng)) if rng.random() < share else line

    return draw


def translated(lines: list[Line], words: dict[str, Dictionary]) -> Draw:
    """One line in five is left half in English, as people mix languages."""
    english, languages = [line for line in lines if line.language == "en"], list(words)

    def draw(rng: random.Random) -> Line:
        line, language = rng.choice(english), rng.choice(languages)
        text = word_for_word(line.text, words[language], language, rng, 1.0 if rng.random() < 0.8 else 0.5)
        return line._replace(text=text, language=language)

    return draw


def long_turns(lines: list[Line], most: int = 8) -> Draw:
    """One line among neutral ones, which leave its emotion as it is."""
    neutral = defaultdict(list)
    for line in lines:
        if line.label == "neutral" and not line.feelings and abs(line.valence) < 0.15:
            neutral[line.language].append(line)

    def draw(rng: random.Random) -> Line:
        line = rng.choice(lines)
        parts = [other.text for other in rng.choices(neutral[line.language], k=rng.randint(1, most))]
        parts.insert(rng.choice([0, len(parts), rng.randint(0, len(parts))]), line.text)
        text = " ".join(part + "." * part[-1].isalnum() for part in parts)
        return line._replace(text=text, valence=line.valence * 0.85, meaning=None, released=None)

    return draw


def symbols(lines: list[Line]) -> Draw:
    """A plain statement, or nothing at all, with an emoji or emoticon that gives the emotion."""
    plain = [line.text for line in lines if line.label == "neutral" and len(line.text) < 50 and "?" not in line.text]
    weights = [len(each.split()) + 15 for each in SYMBOLS.values()]

    def draw(rng: random.Random) -> Line:
        if rng.random() < 0.02:  # all that is left of a bare link
            return _with_affect(Line("", emotion=shares([]), feelings=()))
        label = rng.choices(list(SYMBOLS), weights)[0]
        text = with_symbol(rng.choice(plain) * (rng.random() < 0.75), label, rng)
        return _with_affect(Line(text, emotion=shares([label])))

    return draw


def word_strings(work_dir: Path) -> Draw:
    """A few common words, so that pieces which no corpus uses keep their meaning."""
    vocabularies = [list(each.items()) for each in word_vectors(work_dir).values()]

    def draw(rng: random.Random) -> Line:
        words, vectors = zip(*rng.choices(rng.choice(vocabularies), k=rng.randint(1, 3)), strict=True)
        return Line(" ".join(words), meaning=np.mean(vectors, 0))

    return draw


def _key(line: Line) -> str:
    return line.original or line.text


def _is_aligned(pair: Line) -> bool:
    ratio = (len(pair.text) * (3 if pair.language in UNSPACED else 1) + 8) / (len(_key(pair)) + 8)
    return 0.6 < ratio < 1.6


def _taught(lines: list[Line], work_dir: Path, trust: float) -> list[Line]:
    """With the released model's vector, and its scores mixed into the emotion.

    It and GoEmotions' raters hear sadness in every apology, so such lines get a mild valence.
    """
    known = released_vectors(work_dir, map(_key, lines))
    vectors = np.array([known[_key(line)] for line in lines])
    taught = []
    for line, vector, scores in zip(lines, vectors, released_emotions(work_dir, vectors), strict=True):
        emotion = scores if line.emotion is None else trust * scores + (1 - trust) * line.emotion
        line = line._replace(emotion=emotion, released=vector)
        taught.append(line._replace(valence=-0.15) if line.label == "sadness" and SYMPATHY.search(_key(line)) else line)
    return taught


def _with_trouble(line: Line) -> Line:
    is_troubled = line.speaker == "C" and line.label == "neutral" and line.valence <= -0.2
    return line._replace(emotion=TROUBLED, valence=line.valence - 0.1) if is_troubled else line


def _with_affect(line: Line) -> Line:
    if line.emotion is None or not isnan(line.valence + line.arousal):
        return line
    valence, arousal = line.emotion @ EMOTION_AFFECT
    return line._replace(valence=valence if isnan(line.valence) else line.valence, arousal=arousal)
