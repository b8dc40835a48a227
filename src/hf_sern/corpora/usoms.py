"""The Ulm State-of-Mind in Speech corpus, from a table that its holder writes (see docs/data.md)."""

from functools import cached_property
from pathlib import Path
from typing import ClassVar, cast

from hf_sern.files import Table, cell_text
from hf_sern.files.grouping import Grouping
from hf_sern.files.table import Options
from hf_sern.models.engine_heads import Head
from hf_sern.models.engine_turns import MAX_NARRATIVE_CHARACTERS, checked_text

from .builder import Choices, Source
from .reading import look_up, read_text
from .schema import MAIN, RATINGS, SENTIMENTS, Narrative
from .table_builder import Record, column_options
from .table_labels import Column
from .tables import NarrativeTable

QUESTIONS = {str(number): number for number in range(5)}  # 0 is the rating before the interview
QUESTION_SENTIMENTS = {1: "negative", 2: "negative", 3: "positive", 4: "positive"}
RATING_CLASSES = {str(rating): name for rating, name in enumerate(["low"] * 5 + ["medium"] * 3 + ["high"] * 3)}


class Usoms(NarrativeTable):
    source = Source(
        title="USoMS",
        credit="Rathner et al. (2018), State of Mind: Classification through Self-reported Affect and Word Use in "
        "Speech; Schuller et al. (2018), The INTERSPEECH 2018 Computational Paralinguistics Challenge",
        licence="not public: by agreement with its authors",
        url=None,
    )
    layout = (
        "a table with a row for each participant and question (0 to 4) and the columns participant, question, "
        "partition, text, valence and arousal; transcripts/<participant>_<question>.txt beside it can stand in for "
        "the text. The corpus is not public: ask its authors at Ulm University"
    )
    choices: ClassVar[Choices] = {"target": ("sentiment", "valence", "arousal")} | column_options(
        "text", "person", "position", "split"
    )

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {MAIN: Column(Head(labels=list(SENTIMENTS if self.options["target"] == "sentiment" else RATINGS)))}

    def files(self, split: str) -> list[Path]:
        (table,) = super().files(split)
        records = self.read_records(table)
        self.split_records(table, records)
        return [table, *(self._transcript(row) for row in records if row.split == split and _needs_transcript(row))]

    def read(self, split: str) -> list[Narrative]:
        for record in filter(_needs_transcript, super().records(split)):
            text = read_text(self._transcript(record), self.options["encoding"]).strip()
            record.text = checked_text(text, record.place, MAX_NARRATIVE_CHARACTERS)
        narratives = super().read(split)
        if self.options["target"] != "sentiment":  # the sequence layer has weights for each question
            for narrative in narratives:
                if narrative["id"] != f"{narrative['person']}_{narrative['position']}":
                    person, position = narrative["person"], narrative["position"]
                    raise ValueError(
                        f"{self.root}: participant {person} lacks question {position}, but has a later one."
                    )
        return narratives

    def records(self, split: str) -> list[Record]:
        return [record for record in super().records(split) if record.position != 0]

    def read_records(self, path: Path, to_split: bool = True) -> list[Record]:
        target = self.options["target"]
        answers: dict[tuple[str | None, int], Record] = {}
        for record in super().read_records(path, to_split):
            question = look_up(cell_text(record.position), QUESTIONS, "question", record.place)
            if answers.setdefault((record.group, question), record) is not record:
                raise ValueError(f"{record.place}: {record.group} already has a question {question}.")
            record.id = f"{record.group}_{question}"
            record.cells[MAIN] = QUESTION_SENTIMENTS.get(question) if target == "sentiment" else _rating(record, target)
        if target != "sentiment":
            for (person, _), record in answers.items():
                if (person, 0) not in answers:
                    raise ValueError(
                        f"{path}: participant {person} has no row for question 0, which gives the baseline."
                    )
                record.baseline = cast(str | None, answers[person, 0].cells[MAIN])
        return list(answers.values())

    def grouping(self, table: Table, options: Options) -> Grouping:
        roles, target = {"text": False, "person": True, "position": True, "split": False}, self.options["target"]
        if target != "sentiment":
            if target not in map(str.lower, table.columns):
                raise self.not_found(f"the table has no column {target}")
            roles, options = roles | {"label": True}, {**options, "label_column": target}
        return Grouping(table, self.task, options, roles)

    def _transcript(self, record: Record) -> Path:
        folder = (self.root if self.root.is_dir() else self.root.parent) / "transcripts"
        path = folder / f"{record.id}.txt"
        if path.parent != folder or not path.is_file():
            raise FileNotFoundError(f"{record.place} has no text, and there is no {record.id}.txt in {folder}.")
        return path


def _needs_transcript(record: Record) -> bool:
    return not record.text.strip() and record.position != 0


def _rating(record: Record, target: str) -> str | None:
    if (rating := record.cells[MAIN]) is None:
        return None
    if str(rating) not in RATING_CLASSES:
        raise ValueError(f"{record.place}: the {target} {rating!r} is not a whole number from 0 to 10.")
    return RATING_CLASSES[str(rating)]
