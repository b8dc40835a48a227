"""Ways to draw a line for training, most of which change its text and keep its labels."""

import random
from collections import defaultdict

from .batches import Draw
from .dictionary import Dictionary, word_for_word
from .languages import UNSPACED
from .lines import Line, flags, shares, with_affect
from .typing_noise import SYMBOLS, as_typed, with_symbol

LONG_TURN_CHARACTERS = 420  # about as much as a row holds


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


def long_turns(lines: list[Line], most: int = 8, characters: int = LONG_TURN_CHARACTERS) -> Draw:
    """One line among neutral ones, which leave its emotion as it is."""
    neutral = defaultdict(list)
    for line in lines:
        if line.label == "neutral" and abs(line.valence) < 0.15:
            neutral[line.language].append(line)

    def draw(rng: random.Random) -> Line:
        line = rng.choice(lines)
        parts = [other.text for other in rng.choices(neutral[line.language], k=rng.randint(1, most))]
        while parts and sum(map(len, [*parts, line.text])) * (3 if line.language in UNSPACED else 1) > characters:
            parts.pop()
        parts.insert(rng.choice([0, len(parts), rng.randint(0, len(parts))]), line.text)
        text = " ".join(part + "." * part[-1:].isalnum() for part in parts)
        return line._replace(text=text, valence=line.valence * 0.85, vectors=None)

    return draw


def symbols(lines: list[Line]) -> Draw:
    """A plain statement, or nothing at all, with an emoji or emoticon that gives the emotion."""
    plain = [line.text for line in lines if line.label == "neutral" and len(line.text) < 50 and "?" not in line.text]
    weights = [len(each.split()) + 15 for each in SYMBOLS.values()]

    def draw(rng: random.Random) -> Line:
        if rng.random() < 0.02:  # all that is left of a bare link
            return with_affect(Line("", emotion=shares([]), feelings=flags([])))
        label = rng.choices(list(SYMBOLS), weights)[0]
        text = with_symbol(rng.choice(plain) * (rng.random() < 0.75), label, rng)
        return with_affect(Line(text, emotion=shares([label])))

    return draw
