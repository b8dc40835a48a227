"""What the narrative models learn from, above the encoder. A line's speaker is the person who wrote it."""

import random
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hf_sern.corpora.ecological_essays import EcologicalEssays
from hf_sern.corpora.reading import published_rows

from . import published, written
from .dictionary import dictionaries, word_for_word
from .lines import Line, flat
from .self_ratings import smoothed
from .typing_noise import SYMBOLS

Diary = list[Line]
WORRY_RATINGS = ("happiness", "relaxation", "worry", "anxiety", "sadness", "fear")
UNHAPPY_WORRY_ESSAYS, PLAIN_ENTRIES, TRANSLATED, PADDED, WITH_SYMBOL = 900, 800, 1200, 700, 600
WRITTEN_WEIGHT = 0.25
# What an entry's last symbol makes of it, whatever the words say: its valence and arousal.
LAST_WORDS = {"😠 😡 🤬 🤬 🤬 😤 👿 💢 🖕 >:(": (-0.7, 0.85), "😢 😞 😔 ☹️ 💔 😩 😫 :( :-( :'(": (-0.55, 0.35)}


class Part(NamedTuple):
    lines: list[Line]
    weight: float
    is_balanced: bool = False  # its negative and its positive lines weigh the same


def diaries(data_dir: Path, split: str, punctuation: str = "typed") -> list[Diary]:
    """Ecological Essays. Validation is only the people held out whole, since the encoder learned from all others."""
    builder = EcologicalEssays(data_dir / "ecological_essays", splits=[split], punctuation=punctuation)
    rows = builder.read("test" if split == "test" else "train")
    if split != "test":
        seen = {row["person"] for row in rows}
        rows = [row for row in rows + builder.read("validation") if (row["person"] in seen) == (split == "train")]
    people = defaultdict(list)
    for row in rows:
        ratings: dict[str, Any] = row["targets"]
        people[row["person"]].append(Line(row["text"], speaker=row["person"], **ratings))
    return list(people.values())


def worry_essays(data_dir: Path, split: str) -> list[Line]:
    """Real World Worry. Every fifth row, from the first, is test, and the one after it validation.

    The valence is above 0 if the writer chose relaxation or happiness, and their ratings say how far.
    """
    path, lines = data_dir / "real_world_worry" / "wave1.csv", []
    for index, (_, (text, chosen, *cells)) in enumerate(
        published_rows(path, ("text_long", "chosen_emotion", *WORRY_RATINGS))
    ):
        if {0: "test", 1: "validation"}.get(index % 5, "train") == split and chosen != "Desire":
            ratings = np.array(cells, float)
            side = 1 if chosen in ("Relaxation", "Happiness") else -1
            valence = 0.35 * side + 0.3 * (ratings[:2].mean() - ratings[2:].mean()) / 8
            lines.append(Line(text.strip(), valence=float(valence)))
    return lines


def mix(data_dir: Path, work_dir: Path, rng: random.Random) -> dict[str, Part]:
    essays = flat(diaries(data_dir, "train"))
    worry = worry_essays(data_dir, "train")
    unhappy = _some([line for line in worry if line.valence < 0], UNHAPPY_WORRY_ESSAYS, rng)
    rated, plain = written.rated_diaries(), _some(written.plain_diaries(), PLAIN_ENTRIES, rng)
    english = [line for line in rated + plain if line.language == "en"]
    neutral = [line for line in english if line.valence == 0]
    words = dictionaries(work_dir)

    def translated(line: Line) -> Line:
        language = rng.choice(list(words))
        return line._replace(text=word_for_word(line.text, words[language], language, rng), language=language)

    def padded(line: Line) -> Line:
        """Plain events around a feeling hardly weaken it."""
        parts = [other.text for other in rng.choices(neutral, k=rng.choice([1, 1, 2, 3, 5, 10]))]
        parts.insert(rng.randint(0, len(parts)), line.text)
        return line._replace(text="\n\n".join(parts), valence=line.valence * 0.9)

    def with_symbol(line: Line) -> Line:
        if line.valence >= 0 and rng.random() < 0.3:
            symbol, valence, arousal = rng.choice(SYMBOLS["joy"].split()), max(line.valence, 0.45), line.arousal
        else:
            symbols, (valence, arousal) = rng.choice(list(LAST_WORDS.items()))
            symbol, valence = rng.choice(symbols.split()), min(valence, line.valence)
        text = line.text.rstrip(".") if rng.random() < 0.5 else line.text
        return line._replace(text=f"{text} {symbol}", valence=valence, arousal=arousal)

    return {
        "essays": Part(essays, 1.5, is_balanced=True),
        "worry": Part(unhappy, 2.0),
        "relaxed worry": Part([line for line in worry if line.valence > 0] * 2, 5.5),  # they are few, and sound worried
        "rated": Part(rated, 1.2),
        # Calm sorrow is easily read as contentment, and plain events as a mood. Plain joy is their counterweight.
        "calm sorrow": Part([line for line in english if line.valence < -0.3 and line.arousal <= 0.2], 2.0),
        "plain joy": Part([line for line in english if line.valence > 0.5 and len(line.text) < 70], 2.0),
        "neutral": Part(neutral, 3.0),
        "hard": Part(written.rated_diaries("hard") * 8, 2.0),
        "plain": Part(plain, 0.7),
        "translated": Part([translated(line) for line in _some(english + essays, TRANSLATED, rng)], 0.5),
        "padded": Part([padded(line) for line in _some(english, PADDED, rng)], 0.7),
        "symbols": Part([with_symbol(line) for line in _some(rated + plain, WITH_SYMBOL, rng)], 0.7),
    }


def mind_mix(parts: dict[str, Part], data_dir: Path, work_dir: Path) -> dict[str, Part]:
    """State of mind follows people's own ratings. The written entries are there for what those lack, such as grief.

    It learns from the validation people too, so leave them out to choose a setting.
    """
    essays, essay_parts = smoothed(published.ecological_essays(data_dir), work_dir)
    written_parts = {
        name: Part(part.lines, part.weight * WRITTEN_WEIGHT) for name, part in parts.items() if "worry" not in name
    }
    return written_parts | {
        "essays": Part((essays + flat(diaries(data_dir, "validation"))) * 2, 1.5),
        "essay parts": Part(essay_parts[::3], 0.3),
        "hard": parts["hard"],
    }


def line_weights(part: Part) -> np.ndarray:
    signs = np.sign([line.valence for line in part.lines])
    weights = np.full(len(signs), part.weight, np.float32)
    for sign in (-1, 1) if part.is_balanced else ():
        weights[signs == sign] *= np.count_nonzero(signs) / 2 / (signs == sign).sum()
    return weights


def _some(lines: list[Line], count: int, rng: random.Random) -> list[Line]:
    return rng.sample(lines, min(count, len(lines)))
