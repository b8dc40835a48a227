"""DailyDialog, from its zip files or their unpacked folders."""

import re
import zipfile
from pathlib import Path
from typing import ClassVar

from .builder import Choices, DialogBuilder, Source
from .reading import Readable, look_up, read_lines
from .schema import Dialog, Turn, alternating_speaker

EMOTIONS = ("neutral", "anger", "disgust", "fear", "happiness", "sadness", "surprise")
CODES = {str(code): name for code, name in enumerate(EMOTIONS)}

# Applied in order, they turn the corpus's spaced-out punctuation back into what people type.
RESPACING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?i)(?<=\w) ?(['’]) (s|t|m|d|ll|re|ve|am|clock)\b", lambda match: match[1] + _clitic(match)),
        (r"(?<=\d) , (?=000\b)", ","),
        (r"([$£¥] \d+) \. (?=\d\d\b)", r"\1."),
        (r'" ([^"]*) "', r'"\1"'),
        (r" ([.,?!;:%)”’。])", r"\1"),
        (r"([(“‘]|[$£¥](?= \d)) ", r"\1"),
        (r"(?<=[a-z]{2}\.)(?=[A-Z])", " "),
    )
]


def _clitic(match: re.Match[str]) -> str:
    return "ve" if match[2] == "Ve" else match[2]  # the corpus capitalises this one


def respace(text: str) -> str:
    text = " ".join(text.split())
    for pattern, replacement in RESPACING:
        text = pattern.sub(replacement, text)
    return text


class DailyDialog(DialogBuilder):
    source = Source(
        title="DailyDialog",
        credit="Li et al. (2017), DailyDialog: A Manually Labelled Multi-turn Dialogue Dataset",
        licence="CC BY-NC-SA 4.0",
        url="http://yanran.li/dailydialog",
    )
    layout = "a folder with train.zip, validation.zip and test.zip, or with the three folders that they unpack to"
    labels = tuple(sorted(EMOTIONS))
    choices: ClassVar[Choices] = DialogBuilder.choices | {"drop_seen": (False, True)}

    def files(self, split: str) -> list[Path]:
        return self._own_files(split) + (self._own_files("train") if self.options["drop_seen"] else [])

    def read(self, split: str) -> list[Dialog]:
        lines = self._lines(split)
        drop = self.options["drop_seen"]
        if split != "train" and (drop or "train" in self.splits):
            train = {text for _, text, _ in self._lines("train")}
            unseen = [line for line in lines if line[1] not in train]
            fate = "left out" if drop else "kept as published (drop_seen leaves them out)"
            self.note(len(lines) - len(unseen), f"{split} dialogs that stand verbatim in train, {fate}")
            lines = unseen if drop else lines
        dialogs, misaligned = [], 0
        for number, line, codes in lines:
            name = f"{split}_{number}"
            texts = [respace(text) for text in line.removesuffix("__eou__").split("__eou__")]
            place = f"{self.root}, {split} line {number}"
            labels: list[str | None] = [look_up(code, CODES, "emotion", place) for code in codes.split()]
            if len(labels) != len(texts):  # nothing tells which turn lacks its label
                labels, misaligned = [None] * len(texts), misaligned + 1
            turns = [
                Turn(id=f"{name}_{index}", speaker=alternating_speaker(index), text=text, label=label)
                for index, (text, label) in enumerate(zip(texts, labels, strict=True))
            ]
            dialogs.append(Dialog(id=name, turns=turns))
        self.note(misaligned, f"{split} dialogs whose turns and labels differ in number, read as unlabelled")
        return dialogs

    def _own_files(self, split: str) -> list[Path]:
        if (self.root / split).is_dir():
            return [self.find(name) for name in _members(split)]
        return [self.find(f"{split}.zip")]

    def _lines(self, split: str) -> list[tuple[int, str, str]]:
        """The number, text and label codes of each dialog."""
        files = self._own_files(split)
        if len(files) == 2:
            return _paired_lines(*files)
        with zipfile.ZipFile(files[0]) as archive:
            if missing := set(_members(split)) - set(archive.namelist()):
                raise self.not_found(f"{files[0].name} holds no {min(missing)}")
            return _paired_lines(*(zipfile.Path(archive, name) for name in _members(split)))


def _members(split: str) -> tuple[str, str]:
    return f"{split}/dialogues_{split}.txt", f"{split}/dialogues_emotion_{split}.txt"


def _paired_lines(text_file: Readable, label_file: Readable) -> list[tuple[int, str, str]]:
    texts, labels = list(read_lines(text_file)), list(read_lines(label_file))
    if len(texts) != len(labels):
        raise ValueError(f"{text_file} has {len(texts):,} dialogs, but {label_file} labels {len(labels):,}.")
    return [(number, text.strip(), codes) for (number, text), (_, codes) in zip(texts, labels, strict=True)]
