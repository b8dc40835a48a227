"""Five self-rated essays a person, as a stand-in for the state-of-mind task."""

from collections import defaultdict
from pathlib import Path
from typing import ClassVar

from .builder import Choices, NarrativeBuilder, Source
from .reading import look_up, published_rows, whole_number
from .schema import Narrative

FOLDS = 5
CODES = {"0": "low", "1": "high"}


class EmpathicReactions(NarrativeBuilder):
    source = Source(
        title="Empathic Reactions",
        credit="Buechel et al. (2018), Modeling Empathy and Distress in Reaction to News Stories",
        licence="CC BY 4.0",
        url="https://github.com/wwbp/empathic_reactions",
    )
    layout = "messages.csv, or a folder with that file"
    labels = tuple(CODES.values())
    choices: ClassVar[Choices] = {"target": ("empathy", "distress"), "fold": tuple(range(FOLDS))}

    def files(self, split: str) -> list[Path]:
        return [self.root if self.root.is_file() else self.find("messages.csv")]

    def read(self, split: str) -> list[Narrative]:
        path, rating = self.files(split)[0], f"{self.options['target']}_bin"
        people: dict[str, dict[int, tuple[str, str, str]]] = defaultdict(dict)
        for place, (name, person, text, code) in published_rows(path, ("message_id", "response_id", "essay", rating)):
            order = whole_number(name.rpartition("_")[2], "end of the message_id", place)
            if order in people[person]:
                raise ValueError(f"{place}: {person} already has an essay {order}.")
            people[person][order] = name, text, look_up(code, CODES, rating, place)

        test = self.options["fold"]
        held_out = {test: "test", (test + 1) % FOLDS: "validation"}
        narratives = []
        for index, person in enumerate(sorted(people)):
            if held_out.get(index % FOLDS, "train") == split:
                # The first rating stands in for y0, so its essay is no part of the sequence.
                (_, _, baseline), *essays = (people[person][order] for order in sorted(people[person]))
                narratives += [
                    Narrative(id=name, person=person, position=position, text=text, label=label, baseline=baseline)
                    for position, (name, text, label) in enumerate(essays, 1)
                ]
        return narratives
