"""An engine's results for grouped rows, and how they stand in a table."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby, islice, tee
from typing import TYPE_CHECKING, Any, Protocol

from hf_sern.models.engine_heads import NUMBER, ONE_LABEL, Head, Result
from hf_sern.tasks import TASKS

from .grouping import Group, Grouping
from .items import Item

if TYPE_CHECKING:
    import pyarrow as pa

LONG_DIALOG = 4096  # turns, past which a dialog is read in parts so that memory stays flat
NO_TEXT = "There is no text here, so the label is a guess."


class Labeller(Protocol):
    """An engine, or the pipeline round it."""

    @property
    def task_name(self) -> str: ...
    @property
    def labels(self) -> list[str]: ...
    @property
    def main_head(self) -> Head: ...
    @property
    def heads(self) -> Mapping[str, Head]: ...
    @property
    def result_keys(self) -> tuple[str, ...]: ...
    def __call__(self, inputs: Any, **options: Any) -> Any: ...


def label(engine: Labeller, groupings: Iterable[Grouping], explain: bool = False) -> Iterator[Result]:
    """A result for each row, lazily: one group after another, each in reading order."""
    task = TASKS[engine.task_name]
    groups = ((grouping, group) for grouping in groupings for group in grouping.groups)
    if task.reads_dialogs:
        return (finished(engine, result) for result in _turns(engine, groups, explain))
    if task.reads_people:
        people, again = tee(list(grouping.items(group)) for grouping, group in groups)
        results = chain.from_iterable(engine((as_person(items, engine.labels) for items in people), explain=explain))
        return _with_silent(engine, chain.from_iterable(again), results)
    items, same = tee(item for grouping, group in groups for item in grouping.items(group))
    return _with_silent(engine, same, iter(engine((item.text for item in items if not item.silent), explain=explain)))


def finished(engine: Labeller, result: Result) -> Result:
    """A turn's result without a second copy of its text. In a table, an empty one is likelier a gap than a silence."""
    if not result.pop("text").strip() and result[engine.result_keys[0]] is not None:
        result.setdefault("warning", NO_TEXT)
    return result


def as_person(items: list[Item], labels: list[str] | None = None) -> dict[str, Any]:
    """What the state-of-mind task takes. The baseline may stand on one of a person's rows, on all or on none."""
    baselines = {item.baseline: item.place for item in items if item.baseline}
    if len(baselines) > 1:
        found = " and ".join(f"{name!r} ({place})" for name, place in islice(baselines.items(), 2))
        raise ValueError(f"A person has more than one baseline: {found}. --person_column names the people's column.")
    person: dict[str, Any] = {"narratives": [item.text for item in items if not item.silent]}
    for baseline, place in baselines.items():
        if labels is not None and baseline not in map(str.casefold, labels):
            raise ValueError(
                f"{place}: the baseline {baseline!r} is none of {labels}. --baseline_column '' ignores it."
            )
        person["baseline"] = baseline
    return person


def arrow_types(engine: Labeller) -> dict[str, pa.DataType]:
    """The type of each key of a result, which no sample of results could tell."""
    import pyarrow as pa

    def probabilities(head: Head) -> pa.DataType:
        return pa.struct(dict.fromkeys(head.labels, pa.float64()))

    types = {"score": pa.float64(), "value": pa.float64(), "scores": probabilities(engine.main_head)}
    types["labels"] = pa.list_(pa.string())
    for name, head in engine.heads.items():
        types[name] = {ONE_LABEL: pa.string(), NUMBER: pa.float64()}.get(head.problem_type, probabilities(head))
    return {key: types.get(key, pa.string()) for key in engine.result_keys}


def _turns(engine: Any, groups: Iterable[tuple[Grouping, Group]], explain: bool) -> Iterator[Result]:
    for is_long, run in groupby(groups, lambda pair: len(pair[1].rows) > LONG_DIALOG):
        dialogs = (map(Item.as_message, grouping.items(group)) for grouping, group in run)
        if not is_long:
            yield from chain.from_iterable(engine((list(dialog) for dialog in dialogs), explain=explain))
            continue
        for dialog in dialogs:
            chat = engine.conversation()
            while part := list(islice(dialog, LONG_DIALOG)):
                yield from engine.advance([(chat, part)], explain=explain)[0]


def _with_silent(engine: Labeller, items: Iterable[Item], results: Iterator[Result]) -> Iterator[Result]:
    """An entry of only a photo was not read, and gets no label."""
    for item in items:
        result = dict.fromkeys(engine.result_keys[:-1]) if item.silent else next(results)
        result.pop("text", None)
        yield result
