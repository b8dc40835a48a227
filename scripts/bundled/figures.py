"""The figures that a dialog model is judged by. They need only a function that reads dialogs."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from hf_sern.corpora.dailydialog import DailyDialog

from . import published, written
from .languages import LANGUAGES
from .lines import EMOTIONS, FEELINGS, NEGATIVE, Chat, Line, flat, shares
from .maia import read_maia

BRIGHTER_MEAN = ("deu", "esp", "ptbr", "ron", "swe", "rus", "ukr", "hin", "chn")
LATE_TURN, CALIBRATION_BINS = 1000, 15


class Readings(NamedTuple):
    """A row for each turn."""

    emotions: np.ndarray  # probabilities, in the order of EMOTIONS
    valence: np.ndarray
    feelings: np.ndarray  # whether each of FEELINGS passed its threshold


Read = Callable[[list[Chat]], Readings]
Results = dict[str, Any]  # as stored in test_results.json


def through(pipe: Callable[[list], list[list[dict]]]) -> Read:
    """A model without the named heads has no feelings, and its valence is joy less the negative emotions."""

    def read(chats: list[Chat]) -> Readings:
        dialogs = [[{"speaker": line.speaker, "text": line.text} for line in chat] for chat in chats]
        results = [result for dialog in pipe(dialogs) for result in dialog]
        return Readings(
            np.array([[result["scores"][name] for name in EMOTIONS] for result in results]),
            np.array([result.get("valence", _balance(result["scores"])) for result in results]),
            np.array([[name in result.get("feelings", ()) for name in FEELINGS] for result in results]),
        )

    return read


def alone(lines: list[Line]) -> list[Chat]:
    return [[line] for line in lines]


def f1(kind: str, lines: list[Line], emotions: np.ndarray) -> float:
    """Over the labels that occur in `lines`."""
    true = [EMOTIONS.index(str(line.label)) for line in lines]
    return f1_score(true, emotions.argmax(1), labels=np.unique(true), average=kind)


def support(read: Read, data_dir: Path, split: str) -> dict[str, float]:
    found = {}
    for name, english in {"English": True, "own language": False}.items():
        chats = read_maia(data_dir / "maia", split, english)
        readings = read([[Line(each.text, speaker=each.speaker) for each in chat] for chat in chats])
        sentences = [sentence for chat in chats for sentence in chat]
        rated = np.array([each.speaker == "customer" and each.emotion is not None for each in sentences])
        unhappy = np.array([each.is_unhappy for each in sentences])[rated]
        negative = np.isin(np.array(EMOTIONS)[readings.emotions.argmax(1)], NEGATIVE)
        agents = np.array([each.speaker == "agent" for each in sentences])
        found[f"MAIA, {name}: AUC of `valence` for unhappy customers"] = roc_auc_score(
            unhappy, -readings.valence[rated]
        )
        found[f"MAIA, {name}: F1 of a negative label for them"] = f1_score(unhappy, negative[rated])
        found[f"MAIA, {name}: agents' sentences with a negative label"] = negative[agents].mean()
    return found


def sitcom(read: Read, data_dir: Path, split: str) -> dict[str, float]:
    scenes = published.meld(data_dir, split)
    turns, whole = flat(scenes), read(scenes).emotions
    late = read([(turns * 2)[-len(turns) - LATE_TURN :]]).emotions[LATE_TURN:]
    right = np.array([line.label for line in turns]) == np.array(EMOTIONS)[whole.argmax(1)]
    gaps = np.bincount((whole.max(1) * CALIBRATION_BINS).astype(int), whole.max(1) - right)
    return {
        "MELD, weighted F1": f1("weighted", turns, whole),
        "the same, each turn alone": f1("weighted", turns, read(alone(turns)).emotions),
        f"the same, all dialogs as one chat from turn {LATE_TURN:,} on": f1("weighted", turns, late),
        "MELD, expected calibration error": np.abs(gaps).sum() / len(turns),
    }


def comments(read: Read, data_dir: Path, split: str) -> dict[str, float]:
    lines = published.goemotions(data_dir, split)
    readings, single = read(alone(lines)), _have_one_emotion(lines)
    true = [[name in (line.feelings or ()) for name in FEELINGS] for line in lines]
    return {
        "GoEmotions, macro F1 of the label": f1("macro", [lines[at] for at in single], readings.emotions[single]),
        "GoEmotions, macro F1 of `feelings`": f1_score(true, readings.feelings, average="macro", zero_division=0),
    }


def everyday(read: Read, data_dir: Path, split: str) -> dict[str, float]:
    dialogs = _daily_dialogs(data_dir, split)
    return {"DailyDialog, macro F1": f1("macro", flat(dialogs), read(dialogs).emotions)}


def brighter(read: Read, data_dir: Path, split: str) -> dict[str, float]:
    """Macro F1 for each of its language codes, on the rows with one emotion or none."""
    found = {}
    for code in (code for language in LANGUAGES.values() for code in language.brighter):
        lines = published.brighter(data_dir, split, code)
        lines = [lines[at] for at in _have_one_emotion(lines)]
        found[code] = f1("macro", lines, read(alone(lines)).emotions)
    return found


def agreement(read: Read, data_dir: Path) -> dict[str, tuple[int, float, float]]:
    """For each language, its held-out subtitles: how many, the share with the English line's label, and valence's r."""
    pairs, found = published.xed_pairs(data_dir, held_out=True), {}
    for language in dict.fromkeys(line.language for line in pairs):
        lines = [line for line in pairs if line.language == language]
        own, english = read(alone(lines)), read([[Line(str(line.original))] for line in lines])
        same = np.mean(own.emotions.argmax(1) == english.emotions.argmax(1))
        found[language] = len(lines), same, np.corrcoef(own.valence, english.valence)[0, 1]
    return found


def written_chats(read: Read) -> dict[str, tuple[int, float, float]]:
    """The same for each language's held-out written chats, against their writer's labels."""
    chats, found = written.rated_chats(held_out=True), {}
    for language in dict.fromkeys(chat[0].language for chat in chats):
        own = [chat for chat in chats if chat[0].language == language]
        lines, readings = flat(own), read(own)
        same = np.mean(np.array(EMOTIONS)[readings.emotions.argmax(1)] == [line.label for line in lines])
        found[language] = len(lines), same, np.corrcoef(readings.valence, [line.valence for line in lines])[0, 1]
    return found


def headline(read: Read, data_dir: Path, split: str, by_language: dict[str, float]) -> dict[str, float]:
    found = support(read, data_dir, split)
    found["BRIGHTER, mean macro F1 of nine languages"] = float(np.mean([by_language[code] for code in BRIGHTER_MEAN]))
    return found | comments(read, data_dir, split) | sitcom(read, data_dir, split) | everyday(read, data_dir, split)


def _balance(scores: dict[str, float]) -> float:
    return scores["joy"] - sum(scores[name] for name in NEGATIVE)


def _have_one_emotion(lines: list[Line]) -> np.ndarray:
    return np.flatnonzero([line.emotion is not None and line.emotion.max() == 1 for line in lines])


@cache
def _daily_dialogs(data_dir: Path, split: str) -> list[Chat]:
    return [
        [
            Line(
                turn["text"], speaker=turn["speaker"], emotion=shares([str(turn["label"]).replace("happiness", "joy")])
            )
            for turn in dialog["turns"]
        ]
        for dialog in DailyDialog(data_dir / "dailydialog", splits=[split]).read(split)
    ]
