"""A user's own table of turns or of narratives."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from hf_sern.files import Row, Table
from hf_sern.files.messages import MessageReader, speaker_identity
from hf_sern.models.engine_turns import MAX_NARRATIVE_CHARACTERS, MAX_TURN_CHARACTERS

from .builder import Choices, DialogBuilder, NarrativeBuilder
from .schema import Dialog, Narrative, Turn, alternating_speaker
from .table_builder import Record, TableBuilder, column_options

FILES = "a table, or a folder with one table or with one each named train, validation and test"


class DialogTable(TableBuilder, DialogBuilder):
    layout = f"{FILES}; one row is a turn, with its dialog, text and label"
    group = "dialog"
    roles: ClassVar[dict[str, bool]] = {"text": True, "label": True, "dialog": True} | dict.fromkeys(
        ("speaker", "position", "id", "split"), False
    )
    choices: ClassVar[Choices] = DialogBuilder.choices | column_options(*roles)
    max_characters = MAX_TURN_CHARACTERS

    def read_records(self, path: Path) -> Iterator[Record]:
        """A file that is only scored needs no dialog column, and is then one dialog."""
        table = self.open(path)
        columns = table.find_columns(self.roles | {"dialog": "train" in self.tables}, self.options)
        records = self.records_of(table, path, columns)
        return records if columns["dialog"] else (replace(record, group=path.stem) for record in records)

    def rows_of(self, table: Table, columns: dict[str, Any]) -> Iterator[Row]:
        reader = MessageReader(table, columns["text"], columns["speaker"], bool(self.options["speaker_column"]))
        spellings: dict[str, str] = {}
        unspoken = 0
        for row in table:
            text, speaker, silent = reader.read(row)
            unspoken += silent
            if not silent:
                speaker = speaker and spellings.setdefault(speaker_identity(speaker), speaker)
                yield row._replace(values=row.values | {columns["text"]: text, columns["speaker"]: speaker})
        self.note(unspoken, f"system and tool messages in {Path(table.name).name}, left out")

    def read(self, split: str) -> list[Dialog]:
        records = self.records(split)
        self.note(sum(not record.label for record in records), f"{split} turns with no label")
        if records and not any(record.text for record in records):
            raise ValueError(f"{self.root}: no {split} turn has any text. Name the right column with text_column.")
        if split != "train":
            shared = {record.group for record in records} & {record.group for record in self.records("train")}
            self.note(len(shared), f"{split} dialogs whose id the train file also uses, read as different dialogs")
        own_ids = _have_ids(records)
        return [
            Dialog(
                id=name,
                turns=[
                    Turn(
                        id=record.id if own_ids and record.id else f"{name}_{index}",
                        speaker=record.speaker or alternating_speaker(index),
                        text=record.text,
                        label=record.label,
                    )
                    for index, record in enumerate(turns)
                ],
            )
            for name, turns in self.in_order(records).items()
        ]


class NarrativeTable(TableBuilder, NarrativeBuilder):
    layout = f"{FILES}; one row is a narrative, with its text and label"
    group = "person"
    roles: ClassVar[dict[str, bool]] = {"text": True, "label": True} | dict.fromkeys(
        ("person", "position", "baseline", "id", "split"), False
    )
    choices: ClassVar[Choices] = column_options(*roles)
    max_characters = MAX_NARRATIVE_CHARACTERS

    def read(self, split: str) -> list[Narrative]:
        self.check_apart(self._all_records)  # unlike dialog numbers, people do not start afresh in each file
        records = self.records(split)
        own_ids = _have_ids(records)
        narratives = []
        for person, told in self.in_order(records).items():
            baselines = {record.baseline: record.place for record in told if record.baseline}
            if len(baselines) > 1:
                found = " and ".join(f"{name} ({place})" for name, place in baselines.items())
                raise ValueError(f"The person {person!r} has more than one baseline: {found}.")
            for position, record in enumerate(told, 1):
                if not record.text:
                    raise ValueError(f"{record.place}: the narrative has no text.")
                narratives.append(
                    Narrative(
                        id=record.id if own_ids and record.id else f"{person}_{position}" if record.group else person,
                        person=person,
                        position=position,
                        text=record.text,
                        label=record.label,
                        baseline=next(iter(baselines), None),
                    )
                )
        return narratives


def _have_ids(records: list[Record]) -> bool:
    """Whether the id column tells every row apart."""
    return len({record.id for record in records if record.id}) == len(records)
