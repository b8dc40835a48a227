"""A text with whatever is known of it, and the tables that carry one kind of label to another (model-labelled)."""

import re
from collections.abc import Iterable
from math import nan
from typing import NamedTuple

import numpy as np

EMOTIONS = ("anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise")
NEGATIVE = ("anger", "disgust", "fear", "sadness")
# The usual valence and arousal of each of GoEmotions' kinds.
AFFECT = {
    "admiration": (0.65, 0.45),
    "amusement": (0.6, 0.55),
    "anger": (-0.8, 0.85),
    "annoyance": (-0.5, 0.55),
    "approval": (0.3, 0.3),
    "caring": (0.3, 0.3),
    "confusion": (-0.15, 0.4),
    "curiosity": (0.0, 0.35),
    "desire": (0.15, 0.45),
    "disappointment": (-0.55, 0.35),
    "disapproval": (-0.35, 0.4),
    "disgust": (-0.7, 0.6),
    "embarrassment": (-0.45, 0.5),
    "excitement": (0.75, 0.85),
    "fear": (-0.65, 0.75),
    "gratitude": (0.6, 0.35),
    "grief": (-0.85, 0.35),
    "joy": (0.75, 0.6),
    "love": (0.8, 0.5),
    "nervousness": (-0.5, 0.65),
    "optimism": (0.4, 0.4),
    "pride": (0.7, 0.6),
    "realization": (0.0, 0.35),
    "relief": (0.55, 0.3),
    "remorse": (-0.3, 0.3),
    "sadness": (-0.7, 0.3),
    "surprise": (0.05, 0.7),
    "neutral": (0.0, 0.27),
}
FEELINGS = tuple(name for name in AFFECT if name != "neutral")
EMOTION_AFFECT = np.array([AFFECT[name] for name in EMOTIONS]) * (0.85, 1)  # an emotion takes in its milder kinds
TROUBLED = np.array([0.22, 0, 0.1, 0, 0.4, 0.28, 0], np.float32)  # a customer who states a problem, and no feeling
SENTENCE_END = re.compile(r"(?<=[.!?؟।]) +(?=\w)|(?<=[。！？])(?=\w)")


class Line(NamedTuple):
    text: str
    language: str = "en"
    speaker: str = "A"
    emotion: np.ndarray | None = None  # a probability for each of EMOTIONS
    valence: float = nan
    arousal: float = nan
    feelings: tuple[str, ...] | None = None
    original: str | None = None  # the English line that this one translates
    meaning: np.ndarray | None = None  # the 12-layer encoder's vector
    released: np.ndarray | None = None  # the released model's vector

    @property
    def label(self) -> str | None:
        return None if self.emotion is None else EMOTIONS[self.emotion.argmax()]


Chat = list[Line]


def shares(emotions: Iterable[str]) -> np.ndarray:
    """The named emotions in equal parts, or neutral if there is none."""
    named = set(emotions) or {"neutral"}
    return np.array([name in named for name in EMOTIONS], np.float32) / len(named)


def flat(chats: Iterable[Chat]) -> list[Line]:
    return [line for chat in chats for line in chat]
