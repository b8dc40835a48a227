"""People's own dated entries over months, each rated by its writer for valence and arousal."""

import re
from collections import defaultdict
from pathlib import Path
from typing import ClassVar, NamedTuple

from hf_sern.models.engine_heads import NUMBER, Head

from .builder import Choices, NarrativeBuilder, Source
from .dailydialog import respace
from .reading import look_up, published_rows, whole_number
from .schema import RATINGS, Heads, Narrative

COLUMNS = ("user_id", "text_id", "text", "timestamp", "valence", "arousal")
# The published scales, -2 to 2 and 0 to 2, are halved to those of the bundled models.
VALENCES = {spelling: step / 2 for step in range(-2, 3) for spelling in (f"{step}", f"{step}.0")}
AROUSALS = {spelling: value for spelling, value in VALENCES.items() if value >= 0}
LINE_BREAK = re.compile(r"\\ ?n")


class Entry(NamedTuple):
    time: str
    number: int
    text: str
    valence: float
    arousal: float

    @property
    def label(self) -> str:
        return RATINGS[(self.valence >= 0) + (self.valence > 0)]


class EcologicalEssays(NarrativeBuilder):
    """Validation is like test, which has new people and the later entries of known ones.

    In the order of their ids, one person in `held_out_every` is held out whole, and the next one's later half.
    With `baseline="first"`, a person's first rating is their baseline, and that entry is left out.
    """

    source = Source(
        title="Ecological Essays",
        credit="The organisers of SemEval-2026 Task 2, on variation in valence and arousal over time",
        licence="CC0",
        url="https://github.com/semeval2026task2/EmotionValArouTimeVariation2026",
    )
    layout = "a folder with train_subtask1.csv and test_labels_subtask1.csv"
    labels = RATINGS
    choices: ClassVar[Choices] = {
        "held_out_every": (5, 20),
        "baseline": ("none", "first"),
        "punctuation": ("typed", "published"),
    }

    @property
    def heads(self) -> Heads:
        return {**super().heads, "valence": Head(NUMBER, bounds=[-1, 1]), "arousal": Head(NUMBER, bounds=[0, 1])}

    def files(self, split: str) -> list[Path]:
        return [self.find("test_labels_subtask1.csv" if split == "test" else "train_subtask1.csv")]

    def read(self, split: str) -> list[Narrative]:
        narratives = []
        for index, (person, entries) in enumerate(sorted(self._people(split).items())):
            if split != "test":
                kept = {0: 0, 1: (len(entries) + 1) // 2}.get(index % self.options["held_out_every"], len(entries))
                entries = entries[:kept] if split == "train" else entries[kept:]
            baseline = entries.pop(0).label if entries and self.options["baseline"] == "first" else None
            narratives += [
                Narrative(
                    id=str(entry.number),
                    person=str(person),
                    position=position,
                    text=entry.text,
                    label=entry.label,
                    baseline=baseline,
                    targets={"valence": entry.valence, "arousal": entry.arousal},
                )
                for position, entry in enumerate(entries, 1)
            ]
        return narratives

    def _people(self, split: str) -> dict[int, list[Entry]]:
        people = defaultdict(list)
        for place, (person, number, text, time, valence, arousal) in published_rows(self.files(split)[0], COLUMNS):
            if self.options["punctuation"] == "typed":
                text = "\n".join(filter(None, map(respace, LINE_BREAK.split(text))))
            ratings = look_up(valence, VALENCES, "valence", place), look_up(arousal, AROUSALS, "arousal", place)
            entry = Entry(time, whole_number(number, "text_id", place), text, *ratings)
            people[whole_number(person, "user_id", place)].append(entry)
        return {person: sorted(entries) for person, entries in people.items()}
