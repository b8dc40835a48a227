"""The published corpora, as lines. `split` is train, validation or test."""

import gzip
import json
import re
import zlib
from pathlib import Path

import numpy as np

from hf_sern.corpora.friends import Meld
from hf_sern.corpora.reading import published_rows, read_lines

from .languages import LANGUAGES
from .lines import AFFECT, EMOTIONS, TROUBLED, Chat, Line, shares

FILE_NAMES = {"train": "train", "validation": "dev", "test": "test"}
XED = {"1": "anger", "3": "disgust", "4": "fear", "5": "joy", "6": "sadness", "7": "surprise"}
# The writers' other labels are mostly about the trivia that they were given to talk about.
TOPICAL_NEUTRAL = ("Neutral", "Curious to dive deeper")
TROUBLE = re.compile(
    "not_|declined|failed|wrong|twice|extra_charge|fee_charged|withdrawal_charge|lost|compromised|swallowed|blocked"
    "|unable|reverted|pending|card_arrival|request_refund|forgotten"
)


def meld(data_dir: Path, split: str) -> list[Chat]:
    return [
        [Line(turn["text"], speaker=turn["speaker"], emotion=shares([str(turn["label"])])) for turn in scene["turns"]]
        for scene in Meld(data_dir / "meld", splits=[split]).read(split)
    ]


def goemotions(data_dir: Path, split: str) -> list[Line]:
    folder = data_dir / "goemotions"
    names = [line for _, line in read_lines(folder / "emotions.txt")]
    mapping = json.loads((folder / "ekman_mapping.json").read_bytes())
    ekman = {kind: emotion for emotion, kinds in mapping.items() for kind in kinds}
    lines = []
    for _, row in read_lines(folder / f"{FILE_NAMES[split]}.tsv"):
        text, numbers, _id = row.split("\t")
        kinds = [names[int(number)] for number in numbers.split(",")]
        valence, arousal = np.mean([AFFECT[kind] for kind in kinds], 0)
        emotion = shares(ekman.get(kind, "neutral") for kind in kinds)
        feelings = tuple(kind for kind in kinds if kind != "neutral")
        lines.append(Line(text.strip(), "en", "A", emotion, valence, arousal, feelings))
    return lines


def brighter(data_dir: Path, split: str, code: str) -> list[Line]:
    """One of its languages, by its own code. A comment may have several emotions."""
    language = next(name for name, each in LANGUAGES.items() if code in each.brighter)
    named = [name for name in EMOTIONS if name != "neutral" and (name, code) != ("disgust", "eng")]
    path = data_dir / "brighter" / FILE_NAMES[split] / f"{code}.csv"
    return [
        Line(
            text.strip(), language, emotion=shares(name for name, flag in zip(named, flags, strict=True) if flag == "1")
        )
        for _, (text, *flags) in published_rows(path, ["text", *named])
    ]


def xed(data_dir: Path) -> list[Line]:
    """The English subtitles that are not held out. Anticipation and trust count as neutral."""
    rows = [row.rsplit("\t", 1) for _, row in read_lines(data_dir / "xed" / "en-annotated.tsv")]
    rows += [row.split("\t", 1)[::-1] for _, row in read_lines(data_dir / "xed" / "neu_en.txt")]
    return [
        Line(text.strip(), emotion=shares(XED.get(code, "neutral") for code in codes.split(", ")))
        for text, codes in rows
        if not _is_held_out(text)
    ]


def xed_pairs(data_dir: Path, held_out: bool = False) -> list[Line]:
    """Translations of its subtitles. One English line in twenty is held out, in every language."""
    return [
        Line(text.strip(), language, original=english.strip())
        for language, each in LANGUAGES.items()
        for code in each.xed
        for row in gzip.decompress((data_dir / "xed" / "pairs" / f"{code}.tsv.gz").read_bytes()).decode().split("\n")
        for english, _, text in [row.partition("\t")]
        if text.strip() and _is_held_out(english) == held_out
    ]


def letters(text: str) -> str:
    """XED's files space and punctuate one line in different ways."""
    return re.sub(r"\W", "", text.lower())


def topical_chat(data_dir: Path) -> list[Chat]:
    chats = json.loads(gzip.decompress((data_dir / "topical_chat" / "valid_rare.json.gz").read_bytes()))
    return [
        [
            Line(
                turn["message"].strip(),
                "en",
                turn["agent"],
                shares([]) if turn["sentiment"] in TOPICAL_NEUTRAL else None,
            )
            for turn in chat["content"]
        ]
        for chat in chats.values()
    ]


def banking77(data_dir: Path) -> list[Line]:
    """It has intents and no emotions. A query whose intent is a trouble counts as mildly unhappy."""
    rows = published_rows(data_dir / "banking77" / "train.csv", ["text", "category"])
    return [
        Line(text.strip(), "en", "C", *((TROUBLED, -0.35) if TROUBLE.search(intent) else (shares([]), -0.03)))
        for _, (text, intent) in rows
    ]


def emobank(data_dir: Path) -> list[Line]:
    """Its raters seldom leave 2 to 4 on scales of 1 to 5."""
    rows = published_rows(data_dir / "emobank" / "emobank.csv", ("split", "V", "A", "text"))
    return [
        Line(text.strip(), valence=np.clip((float(v) - 3) * 0.7, -1, 1), arousal=np.clip(float(a) * 0.4 - 0.85, 0, 1))
        for _, (part, v, a, text) in rows
        if part == "train"
    ]


def ecological_essays(data_dir: Path, held_out: bool = False) -> list[Line]:
    """Its train file. Every fifth person is held out, for choosing the narrative models' settings."""
    path = data_dir / "ecological_essays" / "train_subtask1.csv"
    rows = [cells for _, cells in published_rows(path, ("user_id", "text", "valence", "arousal"))]
    fifths = set(sorted({int(person) for person, *_ in rows})[::5])
    return [
        Line(text.replace(" ' ", "'").strip(), speaker=person, valence=float(v) / 2, arousal=float(a) / 2)
        for person, text, v, a in rows
        if (int(person) in fifths) == held_out
    ]


def real_world_worry(data_dir: Path) -> list[Line]:
    """Its train rows: every fifth row, from the first, is test, and the one after it validation."""
    columns = ("text_long", "happiness", "relaxation", "worry", "anxiety", "sadness", "fear")
    rows = [cells for _, cells in published_rows(data_dir / "real_world_worry" / "wave1.csv", columns)]
    return [
        Line(text.strip(), valence=(np.mean(ratings[:2]) - np.mean(ratings[2:])) / 8)
        for index, (text, *cells) in enumerate(rows)
        for ratings in [[float(cell) for cell in cells]]
        if index % 5 > 1
    ]


def _is_held_out(english: str) -> bool:
    return zlib.crc32(letters(english).encode()) % 20 == 0
