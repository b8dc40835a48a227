"""BRIGHTER's German comments as a sentiment corpus: a label worked out from the emotions, then a plain table."""

from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from hf_sern.files import Row, Table, cell_key

from .builder import Choices, Source
from .reading import look_up
from .tables import NarrativeTable

NEGATIVE_EMOTIONS = ("anger", "disgust", "fear", "sadness")
FLAGS = {"0": False, "1": True}


class BrighterDe(NarrativeTable):
    source = Source(
        title="BRIGHTER (German)",
        credit="Muhammad et al. (2025), BRIGHTER: BRIdging the Gap in Human-Annotated Textual Emotion Recognition "
        "Datasets for 28 Languages",
        licence="CC BY 4.0",
        url="https://github.com/emotion-analysis-project/SemEval2025-Task11",
    )
    layout = "a folder with the German files of track A, named train.csv, dev.csv and test.csv"
    choices: ClassVar[Choices] = {}

    def files(self, split: str) -> list[Path]:
        return [self.find("dev.csv" if split == "validation" else f"{split}.csv")]

    def open(self, path: Path) -> Table:
        table = super().open(path)
        if missing := {"joy", *NEGATIVE_EMOTIONS} - set(table.columns):
            raise self.not_found(f"{path.name} has no column {min(missing)}")

        def rows() -> Iterator[Row]:
            unclear = 0
            for row in table:
                joy, *negative = (
                    look_up(cell_key(row.values[name]), FLAGS, f"{name} flag", row.place)
                    for name in ("joy", *NEGATIVE_EMOTIONS)
                )
                if joy == any(negative):
                    unclear += 1
                else:
                    yield row._replace(values=row.values | {"label": "positive" if joy else "negative"})
            self.note(unclear, f"comments in {path.name} with both sentiments or neither, left out")

        return Table(table.name, [*table.columns, "label"], rows, table.notes)
