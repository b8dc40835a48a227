"""`pipeline("dialog-emotion")`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any

from .conversation import Conversation, History, history_from_bytes
from .dialog_batching import Reading, Stretch, read_stretches
from .pipeline_base import TextPipeline, batches, is_lazy
from .turns import Turn, is_sequence, read_turns

TURNS_IN_BATCH = 4096  # enough to find turns of equal length, few enough for memory to stay flat
CHARACTERS_IN_TURN = 500  # a longer turn counts as several

Results = list[dict[str, Any]]


class DialogEmotionPipeline(TextPipeline):
    """An emotion for each turn of a dialog, from that turn and the ones before it.

    A list of turns is one dialog, and a list of such lists is many. A turn is a string, `{"speaker", "text"}` or
    `{"role", "content"}`. A generator or `Dataset` column of dialogs is answered lazily.
    """

    task_name = "dialog-emotion"
    auto_class = "AutoModelForTokenClassification"

    def __call__(
        self, inputs: Any, *, explain: bool | None = None, batch_size: int | None = None, **kwargs: Any
    ) -> Any:
        """`explain` adds the attention paid to each earlier turn. `batch_size` caps the dialogs read at once."""
        explain, batch_size = self._call_options(explain, batch_size, kwargs)
        if isinstance(inputs, str | Mapping):
            inputs = [inputs]
        if hasattr(inputs, "columns") or hasattr(inputs, "column_names"):
            raise TypeError("Pass a table of turns to annotate(table), or pass one of its columns that holds dialogs.")
        if not is_sequence(inputs) or isinstance(inputs, set | frozenset):
            raise TypeError(f"Expected a dialog (a list of turns) or a list of dialogs, not {type(inputs).__name__}.")
        if is_lazy(inputs):
            dialogs = _dialogs(inputs)
            first = list(islice(dialogs, 1))  # a stream of the wrong kind is refused at the call
            return self._read_dialogs(chain(first, dialogs), explain, batch_size)
        inputs = list(inputs)
        if inputs and is_sequence(inputs[0]):
            return list(self._read_dialogs(list(_dialogs(inputs)), explain, batch_size))
        return self._continue([Stretch(History(), read_turns(inputs))], explain)[1][0]

    def conversation(self, saved: bytes | None = None) -> Conversation:
        """A new live conversation, or the one that `to_bytes` saved."""
        if saved is None:
            return Conversation(self, History(salt=os.urandom(16)))
        return Conversation(self, history_from_bytes(saved, self.model.fingerprint()))

    def advance(
        self, additions: Iterable[tuple[Conversation, Sequence[Any]]], *, explain: bool | None = None
    ) -> list[Results]:
        """Continue many conversations as one batch: `advance([(chat, ["Hi"]), (other_chat, [turn, turn])])`.

        Returns the results of each conversation's new turns. If it raises, no conversation has changed.
        """
        additions = list(additions)
        chats = {id(chat): chat for chat, _ in additions}
        if len(chats) < len(additions):
            raise ValueError("A conversation is given twice; put all of its new turns in one list.")
        with ExitStack() as locks:
            for key in sorted(chats):  # one order for all threads, so that none can deadlock
                locks.enter_context(chats[key].lock)
            stretches = []
            for index, (chat, turns) in enumerate(additions):
                where = f" of conversation {index}" if len(additions) > 1 else ""
                if chat.pipeline.model is not self.model:
                    raise ValueError(f"Conversation {index} belongs to another model.")
                turns = turns if is_sequence(turns) else [turns]
                history = chat.history
                stretches.append(Stretch(history, read_turns(turns, where, history.messages, history.spoken)))
            histories, results = self._continue(stretches, self._call_options(explain, None, {})[0])
            for (chat, _), history in zip(additions, histories, strict=True):
                chat.history = history
        return results

    def annotate(
        self,
        table: Any,
        *,
        text_column: str | None = None,
        dialog_column: str | None = None,
        speaker_column: str | None = None,
    ) -> Any:
        """A copy of a `Dataset` or `DataFrame`, one row a turn, with `label`, `score`, `scores` and `warning` added.

        Rows are grouped by the dialog column and read in the table's order. Columns with usual names need no argument.
        """
        try:  # inside a `try`, transformers does not require the package of a checkpoint's remote code
            from hf_sern.files.annotation import annotate
        except ImportError as error:
            raise ImportError("annotate needs the hf_sern package to be installed.") from error
        return annotate(
            self, table, text_column=text_column, dialog_column=dialog_column, speaker_column=speaker_column
        )

    def _read_dialogs(self, dialogs: Iterable[list[Turn]], explain: bool, batch_size: int | None) -> Iterator[Results]:
        for batch in batches(dialogs, _cost, TURNS_IN_BATCH, batch_size):
            yield from self._continue([Stretch(History(), turns) for turns in batch], explain)[1]

    def _continue(self, stretches: list[Stretch], explain: bool) -> tuple[list[History], list[Results]]:
        histories = [stretch.history for stretch in stretches]
        results: list[Results] = [[] for _ in stretches]
        # Only a dialog's last part can be short of the budget, so no batch holds two parts of one dialog.
        parts = (
            (index, part)
            for index, stretch in enumerate(stretches)
            for part in batches(stretch.turns, lambda turn: _cost([turn]), TURNS_IN_BATCH, None)
        )
        for batch in batches(parts, lambda part: _cost(part[1]), TURNS_IN_BATCH, None):
            outputs = self._run([Stretch(histories[index], turns) for index, turns in batch], explain)
            for (index, _), (history, part_results) in zip(batch, outputs, strict=True):
                histories[index] = history
                results[index] += part_results
        return histories, results

    def preprocess(self, stretches: list[Stretch], **_: Any) -> tuple[list[Stretch], list[list[int]]]:
        texts = [turn.text for stretch in stretches for turn in stretch.turns if turn.identity is not None]
        return stretches, [encoding.ids for encoding in self.tokenizer.encode_texts(texts)]

    def _forward(self, inputs: tuple[list[Stretch], list[list[int]]], explain: bool) -> tuple[Any, ...]:
        return *inputs, read_stretches(self.running_model(), *inputs, explain), explain

    def postprocess(
        self, outputs: tuple[list[Stretch], list[list[int]], list[Reading], bool]
    ) -> list[tuple[History, Results]]:
        stretches, token_lists, readings, explain = outputs
        tokens, answers = iter(token_lists), []
        for stretch, reading in zip(stretches, readings, strict=True):
            probabilities, attention, results = iter(reading.probabilities), iter(reading.attention or []), []
            for turn in stretch.turns:
                result = {"speaker": turn.speaker, "text": turn.text, "label": None, "score": None, "scores": None}
                if turn.identity is not None:
                    result |= self._verdict(next(probabilities), turn.text, next(tokens))
                if explain:
                    result["attention"] = [] if turn.identity is None else next(attention)
                results.append(result)
            answers.append((reading.history, results))
        return answers


def _cost(turns: list[Turn]) -> int:
    return sum(1 + len(turn.text) // CHARACTERS_IN_TURN for turn in turns) or 1


def _dialogs(inputs: Iterable[Any]) -> Iterator[list[Turn]]:
    for index, dialog in enumerate(inputs):
        if isinstance(dialog, str | Mapping):
            raise TypeError(
                f"Item {index} is a single turn where a dialog is expected, which is ambiguous. Pass one dialog as a "
                "list of turns, unrelated texts as [[text], [text]], and a table of turns to annotate(table)."
            )
        if not is_sequence(dialog):
            raise TypeError(f"Dialog {index} is {type(dialog).__name__}; it must be a list of turns.")
        yield read_turns(dialog, f" of dialog {index}")
