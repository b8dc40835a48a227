"""`predict --summary` and `--worst`: a row for each speaker, person's week, or dialog that needs attention."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from typing import Any

from hf_sern.files.columns import result_columns
from hf_sern.files.grouping import Group
from hf_sern.files.labelling import Labeller
from hf_sern.files.prediction import File, Prediction
from hf_sern.files.spool import Spool
from hf_sern.models.engine_heads import Result
from hf_sern.report.shapes import is_read
from hf_sern.report.triage import speaker_concerns, worst
from hf_sern.report.valence import valence_of

from .output import Output

Row = dict[str, Any]
_NO_VALENCE = "This model has no valence, and no label that is known to be pleasant or not, so nothing can be ranked."


class _Tally:
    """Sums up results, whatever heads they have: a number by its mean, and labels by their shares."""

    def __init__(self, engine: Labeller) -> None:
        self.engine, self.main = engine, engine.result_keys[0]
        self.size = self.read = 0
        self.first = self.last = None
        self.keys = ["labels" if "labels" in engine.result_keys else self.main, *engine.heads]
        self.sums: dict[str, float] = defaultdict(float)
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, result: Result) -> None:
        self.size += 1
        if not is_read(result):
            return
        self.first, self.last = self.first if self.read else result[self.main], result[self.main]
        self.read += 1
        for key in self.keys:
            if isinstance(value := result[key], float):
                self.sums[key] += value
            else:
                for label in [value] if isinstance(value, str) else value:
                    self.counts[key][label] += 1

    def averages(self) -> Row:
        """Under the names of `_average_columns`."""
        row: Row = {key: total / self.read for key, total in self.sums.items()}
        row |= {key: {label: n / self.read for label, n in counts.most_common()} for key, counts in self.counts.items()}
        if self.main == "label" and self.read:
            shares = row.pop(self.keys[0], {})
            row["shares"] = {label: shares.get(label, 0.0) for label in self.engine.labels}
        return row


def speakers_summary(prediction: Prediction) -> Output:
    """The dialog most in need of attention comes first."""
    dialogs: Spool[list[Row]] = Spool()
    moods = []
    for file, group in prediction.groups():
        rows = _speakers(prediction, file, group)
        moods.append(min((row["mood"] for row in rows if "mood" in row), default=math.inf))
        dialogs.append(rows)
    ranked = sorted(range(len(moods)), key=moods.__getitem__)
    own = ["dialog", "speaker", "turns", "unread", "mood", "first", "last", "most_negative", "most_negative_text"]
    return _output(
        prediction, own, _average_columns(prediction.engine), lambda: (row for at in ranked for row in dialogs[at])
    )


def weeks_summary(prediction: Prediction) -> Output:
    prediction.tell_date_doubts()
    engine, rows = prediction.engine, []
    for file in prediction.files:
        # Narratives of nobody in particular are summed up together.
        groups = [Group("", range(len(file.grouping)))] if file.grouping.stand_alone else file.grouping.groups
        rows += [row for group in groups for row in _weeks(prediction, file, group)]
    own = ["person", "week", "entries", "unread", "lowest_time", "lowest_valence", "lowest_text"]
    return _output(prediction, own, list(dict.fromkeys(["valence", *_average_columns(engine)])), lambda: rows)


def worst_dialogs(prediction: Prediction, count: int) -> Output:
    prediction.tell_date_doubts()
    ranked = worst(((pair, prediction.results(*pair)) for pair in prediction.groups()), count)
    if not ranked:
        raise ValueError(f"No turn could be ranked. Either all carry a warning, or: {_NO_VALENCE}")
    rows = [
        {
            **_named(file, dialog=group.name),
            "speaker": concern.speaker,
            "mood": concern.mood,
            "place": file.grouping.item(group.rows[concern.turn]).place,
            "time": concern.result.get("time"),
            "text": concern.result["text"],
            "heads": concern.result,
        }
        for (file, group), concern in ranked
    ]
    own = ["dialog", "speaker", "mood", "place", "time", "text"]
    return _output(prediction, own, list(prediction.engine.result_keys[:-1]), lambda: rows)


def _speakers(prediction: Prediction, file: File, group: Group) -> list[Row]:
    engine, main = prediction.engine, prediction.engine.result_keys[0]
    tallies: dict[str, _Tally] = defaultdict(lambda: _Tally(engine))

    def counted() -> Iterator[Result]:
        for result in prediction.results(file, group):
            if result[main] is not None:
                tallies[result["speaker"]].add(result)
            yield result

    concerns = {concern.speaker: concern for concern in speaker_concerns(counted())}
    rows = []
    for speaker, tally in tallies.items():
        row = _named(file, dialog=group.name) | {"speaker": speaker, "turns": tally.size, "first": tally.first}
        row |= {"unread": tally.size - tally.read, "last": tally.last, "heads": tally.averages()}
        if concern := concerns.get(speaker):
            lowest = concern.result
            row |= {"mood": concern.mood, "most_negative": lowest[main], "most_negative_text": lowest["text"]}
        rows.append(row)
    return rows


def _weeks(prediction: Prediction, file: File, group: Group) -> Iterator[Row]:
    engine = prediction.engine
    tallies: dict[str, _Tally] = defaultdict(lambda: _Tally(engine))
    valences: dict[str, list[float]] = defaultdict(list)
    lowest: dict[str, Row] = {}
    for result in prediction.results(file, group):
        if result[engine.result_keys[0]] is None:
            continue
        tallies[week := _monday(result.get("time"))].add(result)
        if (valence := valence_of(result)) is not None:
            valences[week].append(valence)
            if week not in lowest or valence < lowest[week]["lowest_valence"]:
                lowest[week] = {
                    "lowest_time": result.get("time"),
                    "lowest_valence": valence,
                    "lowest_text": result["text"],
                }
    for week, tally in sorted(tallies.items()):
        mean = {"valence": sum(valences[week]) / len(valences[week])} if valences[week] else {}
        counts = {"entries": tally.size, "unread": tally.size - tally.read, "heads": tally.averages() | mean}
        yield _named(file, person=group.name, week=week) | counts | lowest.get(week, {})


def _monday(time: str | None) -> str:
    """Of the week in which a time lies, where it was written. Empty for what has no date."""
    if not time or "-" not in time:
        return ""
    day = date.fromisoformat(time[:10])
    return (day - timedelta(days=day.weekday())).isoformat()


def _named(file: File, **names: str) -> Row:
    return {"file": file.grouping.name} | {key: name or None for key, name in names.items()}


def _average_columns(engine: Labeller) -> list[str]:
    return [*engine.heads, "shares"] if "label" in engine.result_keys else ["value", *engine.heads]


def _output(prediction: Prediction, own: list[str], keys: list[str], rows: Callable[[], Iterable[Row]]) -> Output:
    """Each row has the columns `own`, and under "heads" the model's `keys`, which may have the same names."""
    own = ["file"] * (len(prediction.files) > 1) + own
    names = result_columns(own, keys)

    def flat() -> Iterable[Row]:
        for row in rows():
            yield {column: row.get(column) for column in own} | {names[key]: row["heads"].get(key) for key in keys}

    spread = {names[key]: prediction.engine.labels for key in ("shares", "scores") if key in names}
    return Output([*own, *names.values()], flat, spread)
