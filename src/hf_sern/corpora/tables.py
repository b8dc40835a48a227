"""A user's own table of turns or of narratives."""

from typing import ClassVar

from hf_sern.files import Table
from hf_sern.files.cells import speaker_identity
from hf_sern.files.grouping import Grouping
from hf_sern.files.items import roles_of
from hf_sern.files.table import Options
from hf_sern.models.engine_heads import ONE_LABEL
from hf_sern.tasks import DIALOG_EMOTION, STATE_OF_MIND

from .builder import Choices, DialogBuilder, NarrativeBuilder
from .schema import MAIN, Dialog, Narrative, Turn, alternating_speaker
from .table_builder import TARGET_OPTIONS, Record, TableBuilder, column_options

FILES = "a table, or a folder with one table or with one each named train, validation and test"


class DialogTable(TableBuilder, DialogBuilder):
    layout = f"{FILES}; one row is a turn, with its dialog, text and label"
    task, group = DIALOG_EMOTION, "dialog"
    choices: ClassVar[Choices] = (
        DialogBuilder.choices | column_options(*roles_of(task), *TableBuilder.roles) | TARGET_OPTIONS
    )

    def read(self, split: str) -> list[Dialog]:
        records = self.records(split)
        self.note(sum(self.targets(record)["label"] is None for record in records), f"{split} turns with no label")
        if records and not any(record.text.strip() for record in records):
            raise ValueError(f"{self.root}: no {split} turn has any text. Name the right column with text_column.")
        if split != "train":
            shared = {record.group for record in records if record.group} & {row.group for row in self.records("train")}
            self.note(len(shared), f"{split} dialogs whose id the train file also uses, read as different dialogs")
        own_ids = _have_ids(records)
        return [
            Dialog(
                id=name,
                turns=[
                    Turn(
                        id=record.id if own_ids and record.id else f"{name}_{index}",
                        speaker=speaker,
                        text=record.text,
                        **self.targets(record),  # type: ignore[typeddict-item]
                    )
                    for index, (record, speaker) in enumerate(zip(turns, _speakers(turns), strict=True))
                ],
            )
            for name, turns in self.by_group(records).items()
        ]


class NarrativeTable(TableBuilder, NarrativeBuilder):
    layout = f"{FILES}; one row is a narrative, with its text and label"
    task, group = STATE_OF_MIND, "person"
    choices: ClassVar[Choices] = column_options(*roles_of(task), *TableBuilder.roles) | TARGET_OPTIONS

    def grouping(self, table: Table, options: Options) -> Grouping:
        """No person may be in two splits, so where a table to be split names none, each row is one."""
        grouping = super().grouping(table, options)
        if grouping.reader.group_column or "train" not in self.tables:
            return grouping
        return Grouping(table, self.task, {**options, "position_column": ""}, self.roles, alone=True)

    def read(self, split: str) -> list[Narrative]:
        self.check_apart(self._all_records)  # unlike dialog numbers, people do not start afresh in each file
        records = self.records(split)
        own_ids = _have_ids(records)
        narratives = []
        for person, told in self.by_group(records).items():
            baselines = {record.baseline: record.place for record in told if record.baseline}
            if len(baselines) > 1:
                found = " and ".join(f"{name} ({place})" for name, place in baselines.items())
                raise ValueError(f"The person {person!r} has more than one baseline: {found}.")
            for position, record in enumerate(told, 1):
                if not record.text.strip():
                    raise ValueError(f"{record.place}: the narrative has no text.")
                narratives.append(
                    Narrative(
                        id=record.id if own_ids and record.id else f"{person}_{position}" if record.group else person,
                        person=person,
                        position=position,
                        text=record.text,
                        baseline=next(iter(baselines), None) if self.heads[MAIN].problem_type == ONE_LABEL else None,
                        **self.targets(record),  # type: ignore[typeddict-item]
                    )
                )
        return narratives


def _speakers(turns: list[Record]) -> list[str]:
    """One spelling for each. As in the pipeline, turns without a name alternate between two strangers."""
    spellings: dict[str, str] = {}
    stranger = "unnamed {}" if any(turn.speaker for turn in turns) else "{}"
    return [
        spellings.setdefault(speaker_identity(name), name) if name else stranger.format(alternating_speaker(index))
        for index, name in enumerate(turn.speaker for turn in turns)
    ]


def _have_ids(records: list[Record]) -> bool:
    """Whether the id column tells every row apart."""
    return len({record.id for record in records if record.id}) == len(records)
