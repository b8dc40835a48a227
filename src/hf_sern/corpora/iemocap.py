"""IEMOCAP's text, from the raw release or from the TSV edition that later papers use."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import ClassVar

from .builder import Choices, DialogBuilder, Source
from .reading import look_up, read_lines, visible_files
from .schema import Dialog, Turn

CODES = {"ang": "angry", "exc": "excited", "fru": "frustrated", "hap": "happy", "neu": "neutral", "sad": "sad"}
UNUSED_CODES = dict.fromkeys(("xxx", "sur", "fea", "oth", "dis"))

# Section 4.4 of the paper: what each emotion counts as. One that is absent leaves its turns unlabelled.
SIX = {name: name for name in CODES.values()}
FIVE = {name: name for name in SIX if name != "frustrated"}
CLASSES = {6: SIX, 5: FIVE, 4: FIVE | {"excited": "happy"}}

SESSIONS = {"train": (1, 2, 3, 4), "validation": (1, 2, 3, 4), "test": (5,)}
VALIDATION_DIALOGS = ("*F_impro02", "*F_script02_1")

TIMED_LINE = re.compile(r"(?P<id>Ses\w+_(?P<speaker>[FM])\w+)\s*\[[^\]]*\]:(?P<text>.*)")
UNTIMED_LINE = re.compile(r"(?P<speaker>[FM]):(?P<text>.*)")
LABEL_LINE = re.compile(r"\[[^\]]*\]\s+(?P<id>Ses\w+)\s+(?P<code>\w+)")

TSV_MAPPING = "iemocap_emotion.mapping"
TSV_PARTS = ("utterances", "speakers", "emotion", "loss_mask")


class Iemocap(DialogBuilder):
    source = Source(
        title="IEMOCAP",
        credit="Busso et al. (2008), IEMOCAP: Interactive Emotional Dyadic Motion Capture Database",
        licence="USC research licence",
        url="https://sail.usc.edu/iemocap/",
    )
    layout = (
        "the raw release (Session1 to Session5, each with dialog/transcriptions and dialog/EmoEvaluation) or the TSV "
        f"edition ({TSV_MAPPING} and iemocap_{{train,valid,test}}_{{{','.join(TSV_PARTS)}}}.tsv)"
    )
    choices: ClassVar[Choices] = DialogBuilder.choices | {"classes": tuple(CLASSES), "fold": (0, 1, 2, 3, 4)}

    def files(self, split: str) -> list[Path]:
        return [path for part in self._published_splits(split) for path in self._files(part)]

    def read(self, split: str) -> list[Dialog]:
        dialogs = [dialog for part in self._published_splits(split) for dialog in self._read(part)]
        if not self.options["fold"] or split == "test":
            return dialogs
        session = f"Ses0{self.options['fold']}"
        return [dialog for dialog in dialogs if dialog["id"].startswith(session) == (split == "validation")]

    def _published_splits(self, split: str) -> list[str]:
        """With a `fold`, that session is the validation split, and the other three are train."""
        return ["train", "validation"] if self.options["fold"] and split != "test" else [split]

    def _files(self, split: str) -> list[Path]:
        if self._is_tsv_edition():
            name = "valid" if split == "validation" else split
            return [self.find(TSV_MAPPING), *(self.find(f"iemocap_{name}_{part}.tsv") for part in TSV_PARTS)]
        return [path for pair in self._raw_files(split) for path in pair]

    def _read(self, split: str) -> list[Dialog]:
        if self._is_tsv_edition():
            dialogs = list(read_tsv_edition(*self._files(split)))
        else:
            dialogs = [self._read_raw_dialog(*pair) for pair in self._raw_files(split)]
        classes = CLASSES[self.options["classes"]]
        self.labels = sorted(set(classes.values()))
        for dialog in dialogs:
            for turn in dialog["turns"]:
                turn["label"] = classes.get(str(turn["label"]))
        return dialogs

    def _is_tsv_edition(self) -> bool:
        return any(self.root.glob("iemocap_*.tsv"))

    def _raw_files(self, split: str) -> Iterator[tuple[Path, Path]]:
        """The transcript and the label file of each of the split's dialogs."""
        for session in SESSIONS[split]:
            name = f"Session{session}/dialog/transcriptions"
            folder = self.find(name, f"IEMOCAP_full_release/{name}")
            transcripts = visible_files(folder, "Ses*.txt")
            if not transcripts:
                raise self.not_found(f"{name} holds no transcripts")
            for path in transcripts:
                held_out = any(fnmatchcase(path.stem, pattern) for pattern in VALIDATION_DIALOGS)
                if split == "test" or held_out == (split == "validation"):
                    yield path, self.find(f"{folder.parent.relative_to(self.root)}/EmoEvaluation/{path.name}")

    def _read_raw_dialog(self, transcript: Path, evaluation: Path) -> Dialog:
        labels = {
            match["id"]: look_up(match["code"], CODES | UNUSED_CODES, "emotion", f"{evaluation}, line {number}")
            for number, line in read_lines(evaluation)
            if (match := LABEL_LINE.match(line))
        }
        turns, unreadable = [], 0
        for number, line in read_lines(transcript):
            if match := TIMED_LINE.match(line.strip()) or UNTIMED_LINE.match(line.strip()):
                name = match.groupdict().get("id", f"{transcript.stem}_line{number}")
                text = match["text"].strip()
                turns.append(Turn(id=name, speaker=match["speaker"], text=text, label=labels.pop(name, None)))
            else:
                unreadable += 1
        if not turns:
            raise ValueError(f"{transcript} holds no line of the form '<id> [<start>-<end>]: <text>'.")
        self.note(unreadable, f"lines of {transcript.name} that name no speaker, left out")
        self.note(len(labels), f"labels in {evaluation.name} that have no transcript line, left out")
        return Dialog(id=transcript.stem, turns=turns)


def read_tsv_edition(mapping: Path, *parts: Path) -> Iterator[Dialog]:
    """Joins the parallel files, which hold one dialog a line: its id, then a value for each turn."""
    emotions = {"".join(code): look_up(name, SIX, "emotion", str(mapping)) for name, code in _tsv(mapping).items()}
    tables = [_tsv(path) for path in parts]
    for name in dict.fromkeys(name for table in tables for name in table):
        columns = [table.get(name, []) for table in tables]
        if len({len(column) for column in columns}) > 1:
            counts = ", ".join(f"{len(column)} in {path.name}" for column, path in zip(columns, parts, strict=True))
            raise ValueError(f"The files in {mapping.parent} disagree on the number of turns in {name}: {counts}.")
        place = f"{mapping.parent}, dialog {name}"
        turns = [
            Turn(
                id=f"{name}_{index:03d}",
                speaker=look_up(speaker, {"0": "A", "1": "B"}, "speaker", place),
                text=text.strip(),
                label=look_up(code, emotions, "emotion", place) if mask != "0" else None,
            )
            for index, (text, speaker, code, mask) in enumerate(zip(*columns, strict=True))
        ]
        yield Dialog(id=name, turns=turns)


def _tsv(path: Path) -> dict[str, list[str]]:
    lines: dict[str, list[str]] = {}
    for number, line in read_lines(path):
        name, *values = line.split("\t")
        if name in lines:
            raise ValueError(f"{path}, line {number}: {name} is listed twice.")
        lines[name] = values
    return lines
