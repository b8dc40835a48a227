"""What the page says about a dialog: its turns, each speaker's timeline and the turning points."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from heapq import nlargest
from math import ceil
from operator import attrgetter, itemgetter
from statistics import fmean
from typing import NamedTuple

from hf_sern.report.shapes import Result, is_read
from hf_sern.report.valence import negativity

# A model without a window attends to every earlier turn: embedding all of that would grow quadratically.
ATTENDED_TURNS = 5
LIKELIEST_LABELS = 3
TIMELINE_STEPS = 32
SHARPEST_TURNING_POINTS = 4
# A new label is a turning point when this much probability moved; less is a near tie that tipped over.
TURNING_SHIFT = 0.25


@dataclass
class Turn:
    index: int
    result: Result
    negativity: float = 0.0
    attended: list[tuple[int, float]] = field(default_factory=list)
    turned_from: str | None = None
    shift: float = 0.0

    @property
    def likeliest(self) -> list[tuple[str, float]]:
        scores = nlargest(LIKELIEST_LABELS, self.result["scores"].items(), key=itemgetter(1))
        return [(label, round(float(score), 3)) for label, score in scores]


class Mark(NamedTuple):
    turn: Turn
    x: float  # from 0 to 1, as is y
    y: float
    turning: bool


class Dialog:
    def __init__(self, number: int, name: str, results: list[Result]) -> None:
        self.number, self.name = number, name
        self.turns = [Turn(index, result) for index, result in enumerate(results)]
        self.read = [turn for turn in self.turns if is_read(turn.result)]
        self.speakers: dict[str, list[Turn]] = defaultdict(list)
        for turn in self.read:
            turn.negativity = negativity(turn.result["scores"])
            own_turns = self.speakers[str(turn.result["speaker"])]
            if own_turns:
                _mark_turning_point(own_turns[-1], turn)
            own_turns.append(turn)
        _link_attention(self.turns)

        self.longest_name = max((len(str(result["speaker"])) for result in results), default=0)
        self.speaker_count = len({str(result["speaker"]) for result in results if result["label"] is not None})
        self.negativity = fmean([turn.negativity for turn in self.read] or [0])
        self.most_negative = max(self.read, key=attrgetter("negativity"), default=None)
        self.label_counts = Counter(turn.result["label"] for turn in self.read).most_common()
        self.turning_points = [turn for turn in self.read if turn.turned_from is not None]
        sharpest = nlargest(SHARPEST_TURNING_POINTS, self.turning_points, key=attrgetter("shift"))
        self.sharpest = sorted(sharpest, key=attrgetter("index"))
        self.turns_per_step = max(1, ceil(len(self.turns) / TIMELINE_STEPS))
        self.steps = ceil(len(self.turns) / self.turns_per_step)

    def timelines(self) -> list[tuple[str, list[Mark]]]:
        """Each speaker's marks, the most talkative speaker first."""
        by_talk = sorted(self.speakers.items(), key=lambda entry: -len(entry[1]))
        return [(speaker, self._marks(turns)) for speaker, turns in by_talk]

    def _marks(self, turns: list[Turn]) -> list[Mark]:
        steps = defaultdict(list)
        for turn in turns:
            steps[turn.index // self.turns_per_step].append(turn)
        sharpest = {turn.index: turn.shift for turn in self.sharpest}
        marks = []
        for step, stretch in steps.items():
            counts = Counter(turn.result["label"] for turn in stretch)
            shown = max(stretch, key=lambda turn: (sharpest.get(turn.index, 0), counts[turn.result["label"]]))
            height = fmean(turn.negativity for turn in stretch)
            marks.append(Mark(shown, (step + 0.5) / self.steps, height, shown.index in sharpest))
        return marks


def _mark_turning_point(before: Turn, turn: Turn) -> None:
    old, new = before.result["scores"], turn.result["scores"]
    turn.shift = sum(max(0, score - old.get(label, 0)) for label, score in new.items())
    if before.result["label"] != turn.result["label"] and turn.shift >= TURNING_SHIFT:
        turn.turned_from = before.result["label"]


def _link_attention(turns: list[Turn]) -> None:
    # The results may be a slice of a dialog. A turn's attention ends with itself, which gives its original index.
    index_on_page = {}
    for turn in turns:
        if attention := turn.result.get("attention"):
            *earlier, own = attention
            index_on_page[own["turn"]] = turn.index
            on_page = (entry for entry in earlier if entry["turn"] in index_on_page)
            strongest = [*nlargest(ATTENDED_TURNS, on_page, key=itemgetter("weight")), own]
            turn.attended = [(index_on_page[entry["turn"]], round(float(entry["weight"]), 3)) for entry in strongest]
