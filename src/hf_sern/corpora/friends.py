"""MELD and EmoryNLP: lines from the series Friends, one turn a CSV row."""

import ast
from collections import defaultdict
from pathlib import Path
from typing import ClassVar

from .builder import DialogBuilder, Source
from .reading import look_up, published_rows, whole_number
from .schema import Dialog, Turn

# Older copies hold Windows-1252 punctuation, as bare bytes (read as surrogates) or as the control codes of that value.
WINDOWS_1252 = {
    code: bytes([code & 0xFF]).decode("cp1252", "replace") for code in (*range(0x80, 0xA0), *range(0xDC80, 0xDD00))
}


class FriendsBuilder(DialogBuilder):
    file_name: ClassVar[str]
    dialog_columns: ClassVar[tuple[str, ...]]
    dialog_id: ClassVar[str]  # formatted with the dialog columns' values

    def files(self, split: str) -> list[Path]:
        return [self.find(self.file_name.format(_published_name(split)))]

    def read(self, split: str) -> list[Dialog]:
        columns = ("Utterance", "Speaker", "Emotion", "Utterance_ID", *self.dialog_columns)
        emotions = {name: name for name in self.labels}
        dialogs: dict[str, dict[int, Turn]] = defaultdict(dict)
        for place, cells in published_rows(self.files(split)[0], columns, errors="surrogateescape"):
            text, speaker, emotion, number, *key = (cell.translate(WINDOWS_1252).strip() for cell in cells)
            dialog = self.dialog_id.format(*key, split=_published_name(split))
            position = whole_number(number, "Utterance_ID", place)
            if position in dialogs[dialog]:
                raise ValueError(f"{place}: {dialog} already has an Utterance_ID {position}.")
            dialogs[dialog][position] = Turn(
                id=f"{dialog}_utt{position}",
                speaker=self.speaker(speaker, place),
                text=text,
                label=look_up(emotion, emotions, "emotion", place) if emotion else None,
            )
        return [Dialog(id=name, turns=[turns[key] for key in sorted(turns)]) for name, turns in dialogs.items()]

    def speaker(self, cell: str, place: str) -> str:
        return cell


class Meld(FriendsBuilder):
    source = Source(
        title="MELD",
        credit="Poria et al. (2019), MELD: A Multimodal Multi-Party Dataset for Emotion Recognition in Conversations",
        licence="GPL-3.0",
        url="https://github.com/declare-lab/MELD/tree/master/data/MELD",
    )
    layout = "a folder with train_sent_emo.csv, dev_sent_emo.csv and test_sent_emo.csv"
    labels = ("anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise")
    file_name = "{}_sent_emo.csv"
    dialog_columns = ("Dialogue_ID",)
    dialog_id = "{split}_dia{}"  # the numbers restart in each split


class EmoryNlp(FriendsBuilder):
    source = Source(
        title="EmoryNLP",
        credit="Zahiri and Choi (2018), Emotion Detection on TV Show Transcripts with Sequence-Based Convolutional "
        "Neural Networks",
        licence="Apache-2.0",
        url="https://github.com/declare-lab/MELD/tree/master/data/emorynlp",
    )
    layout = "a folder with emorynlp_train_final.csv, emorynlp_dev_final.csv and emorynlp_test_final.csv"
    labels = ("joyful", "mad", "neutral", "peaceful", "powerful", "sad", "scared")
    file_name = "emorynlp_{}_final.csv"
    dialog_columns = ("Season", "Episode", "Scene_ID")
    dialog_id = "sea{}_ep{}_sc{}"

    def speaker(self, cell: str, place: str) -> str:
        """People who say a line together count as one speaker."""
        try:
            return " & ".join(sorted(ast.literal_eval(cell)))
        except ValueError, SyntaxError, TypeError:
            raise ValueError(f"{place}: the Speaker {cell!r} is not a list of names such as ['Ana'].") from None


def _published_name(split: str) -> str:
    return "dev" if split == "validation" else split
