"""What the bundled narrative model learns from: personal narratives, and short texts of every shade of sentiment.

Each row has a `target` beside its label: the weight of negative and of positive. A neutral text has no label and an
even target, which is what teaches the model to score it near 0.5.
"""

import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from datasets import Features, List, Value

from .builder import Choices, NarrativeBuilder, Source
from .reading import published_rows, read_lines, visible_files
from .schema import SENTIMENTS
from .short_texts import read_goemotions, read_xed

GOEMOTIONS = {
    **dict.fromkeys("admiration amusement excitement gratitude joy love optimism pride relief".split(), 1.0),  # noqa: SIM905
    **dict.fromkeys("anger annoyance disappointment disapproval disgust embarrassment".split(), 0.0),  # noqa: SIM905
    **dict.fromkeys(["fear", "grief", "nervousness", "remorse", "sadness"], 0.0),
    "neutral": 0.5,
}
XED = {"1": 0.0, "3": 0.0, "4": 0.0, "5": 1.0, "6": 0.0, "9": 0.5}  # anger, disgust, fear, joy, sadness, neutral
# At most this many texts of a kind, so that thanks and praise do not make up most of what is positive.
MOST_OF_A_KIND = {"neutral": 2500, "xed 1": 300, "xed 3": 200, "xed 4": 500, "xed 5": 1800, "emobank": 10_000}
MOST_OF_OTHER_KINDS = 900
WRITTEN_DIARIES = Path(__file__).with_name("written_diaries")
DIARY_LABELS = {"negative": 0.0, "neutral": 0.5, "positive": 1.0}
DIARY_REPEATS = 2
MADE_NARRATIVES = {"train": 6000, "validation": 1000}


class Rated(NamedTuple):
    text: str
    positive: float  # from 0 to 1
    weight: float = 1.0


class SentimentMix(NarrativeBuilder):
    source = Source(
        title="a mix of GoEmotions, XED, EmoBank, Real World Worry and model-written, model-labelled diary entries",
        credit="Demszky et al. (2020), Öhman et al. (2020), Buechel and Hahn (2017), Kleinberg et al. (2020)",
        licence="CC BY 4.0 (GoEmotions, XED), CC BY-SA 4.0 (EmoBank), GPL-3.0 (Real World Worry), "
        "Apache-2.0 (the entries)",
        url=None,
    )
    layout = (
        "goemotions/{train,dev}.tsv and emotions.txt (github.com/google-research/google-research), "
        "xed/{en-annotated.tsv,neu_en.txt} (github.com/Helsinki-NLP/XED), emobank/emobank.csv "
        "(github.com/JULIELab/EmoBank) and real_world_worry/wave1.csv (github.com/ben-aaron188/covid19worry)"
    )
    labels = SENTIMENTS
    choices: ClassVar[Choices] = {"part": ("narratives", "sentences")}

    def files(self, split: str) -> list[Path]:
        names = ["real_world_worry/wave1.csv"]
        if split != "test":
            names += [f"goemotions/{'train' if split == 'train' else 'dev'}.tsv", "goemotions/emotions.txt"]
            names += ["xed/en-annotated.tsv", "xed/neu_en.txt", "emobank/emobank.csv"]
        return [self.find(name) for name in names]

    def read(self, split: str) -> list[dict[str, Any]]:
        worry, *short = self.files(split)
        rated = {"worry": _worry(worry, split)}
        if split != "test":
            part = self.options["part"]
            sentences, entries = (_share(texts, split, part) for texts in (_sentences(split, *short), _diaries(split)))
            entries *= DIARY_REPEATS if split == "train" else 1
            if part == "narratives":
                made = _made_narratives(sentences + entries, MADE_NARRATIVES[split])
                rated |= {"diary": entries, "made": list(made)}
            else:
                rated = {"sentence": sentences, "diary": entries}
        return [
            {
                "id": f"{split}-{source}-{index}",
                "person": f"{split}-{source}-{index}",
                "position": 1,
                "text": text,
                "label": None if 0.3 < positive < 0.7 else SENTIMENTS[positive > 0.5],
                "baseline": None,
                "target": [(1 - positive) * weight, positive * weight],
            }
            for source, rows in rated.items()
            for index, (text, positive, weight) in enumerate(rows)
        ]

    def _features(self) -> Features:
        return Features({**super()._features(), "target": List(Value("float32"))})


def _share(texts: list[Rated], split: str, part: str) -> list[Rated]:
    """The encoder never sees the train texts that the narrative level learns from, which would then over-trust it."""
    return [text for index, text in enumerate(texts) if split != "train" or (index % 6 == 0) == (part == "narratives")]


def _diaries(split: str) -> list[Rated]:
    """Model-written and model-labelled, as `label|text`. Published corpora tell of feelings, and these of events."""
    rows = [line.split("|", 1) for path in visible_files(WRITTEN_DIARIES, "*.txt") for _, line in read_lines(path)]
    random.Random(0).shuffle(rows)
    held_out = len(rows) // 15
    return [
        Rated(text, DIARY_LABELS[label]) for label, text in (rows[held_out:] if split == "train" else rows[:held_out])
    ]


def _worry(path: Path, split: str) -> list[Rated]:
    """Every fifth row, from the first, is test, and the one after it validation. The two classes weigh the same."""
    rows = [
        (text, emotion in ("Relaxation", "Happiness"))
        for index, (_, (text, emotion)) in enumerate(published_rows(path, ("text_long", "chosen_emotion")))
        if {0: "test", 1: "validation"}.get(index % 5, "train") == split and emotion != "Desire"
    ]
    positives = sum(is_positive for _, is_positive in rows)
    return [
        Rated(text, float(is_positive), len(rows) / 2 / (positives if is_positive else len(rows) - positives))
        for text, is_positive in rows
    ]


def _sentences(split: str, goemotions: Path, emotions: Path, xed: Path, neutral: Path, emobank: Path) -> list[Rated]:
    found: list[tuple[str, Rated]] = []
    for text, kinds in read_goemotions(goemotions, emotions):
        if len(sentiments := {GOEMOTIONS.get(kind) for kind in kinds}) == 1 and None not in sentiments:
            found.append((kinds[-1], Rated(text, GOEMOTIONS[kinds[-1]])))
    for number, text, kind in read_xed(xed, neutral):  # it has no splits
        if (number % 20 == 0) == (split == "validation") and kind in XED:
            found.append((f"xed {kind}", Rated(text, XED[kind])))
    for _, (part, valence, text) in published_rows(emobank, ("split", "V", "text")):
        if part == ("train" if split == "train" else "dev"):
            shift = float(valence) - 3  # on a scale of 1 to 5; the raters' noise is about 0.2
            found.append(("emobank", Rated(text, 1 / (1 + math.exp(-4 * shift)) if abs(shift) > 0.15 else 0.5)))

    random.Random(0).shuffle(found)
    room = {kind: MOST_OF_A_KIND.get(kind, MOST_OF_OTHER_KINDS) // (1 if split == "train" else 10) for kind, _ in found}
    sentences = []
    for kind, rated in found:
        room[kind] -= 1
        if room[kind] >= 0:
            sentences.append(rated)
    random.Random(1).shuffle(sentences)  # the caps thinned out the end
    return sentences


def _made_narratives(sentences: list[Rated], count: int) -> Iterator[Rated]:
    """Short texts strung together: neutral ones, with some of one sentiment and now and then the opposite."""
    rng = random.Random(0)
    neutral = [rated for rated in sentences if rated.positive == 0.5]
    sides = [
        [rated for rated in sentences if rated.positive < 0.4],
        [rated for rated in sentences if rated.positive > 0.6],
    ]
    for _ in range(count):
        length, side = rng.choice([1, 1, 1, 2, 3, 4, 6, 10, 16, 40]), rng.randrange(2)
        emotional = rng.choice([0, 1, rng.randint(1, length), rng.randint(1, length)])
        parts = [rng.choice(sides[side if rng.random() < 0.85 else 1 - side]) for _ in range(emotional)]
        parts += rng.choices(neutral, k=length - emotional)
        rng.shuffle(parts)
        leanings = [2 * part.positive - 1 for part in parts]
        yield Rated("\n\n".join(part.text for part in parts), (1 + sum(leanings) / max(sum(map(abs, leanings)), 1)) / 2)
