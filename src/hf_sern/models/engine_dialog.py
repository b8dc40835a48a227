"""The engine of `dialog-emotion`, and its live conversations."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple, Self

import numpy as np

from .engine_base import Engine, Options, encode_texts, is_lazy, is_table, read_options
from .engine_batching import batches
from .engine_context import read_context, step_context
from .engine_conversation import History, Migration, history_from_bytes, history_to_bytes
from .engine_heads import Result
from .engine_turns import Turn, is_sequence, read_turns, speaker_id

TURNS_IN_BATCH = 4096  # enough to find turns of equal length, few enough for memory to stay flat
CHARACTERS_IN_TURN = 500  # a longer turn counts as several

Results = list[Result]


class Dialog(NamedTuple):
    """New messages, and what is kept of those before them."""

    history: History
    turns: list[Turn]


class Conversation:
    """Follows one dialog as it happens. Get one from a pipeline's `conversation()`.

    A copy goes its own way from there. A pickle holds the model too; `to_bytes` does not.

    Args:
        engine, history, options: `conversation()` gives these.

    >>> chat = emotions.conversation()
    >>> chat.add("I got the job!", speaker="Ana")["label"]
    'joy'
    """

    def __init__(self, engine: "DialogEngine", history: History, options: Options) -> None:
        self.engine, self.history, self.options = engine, history, options
        self.lock = threading.Lock()

    def add(self, text: Any, speaker: Any = None, **options: Any) -> Result:
        """Read one more turn. If it raises, the conversation is as it was.

        Args:
            text: A string, or a message in any form that the pipeline reads.
            speaker: Who said it. Without speakers, two people alternate.
            options: `explain` and `top_k`, as for the pipeline.

        Returns:
            The turn's result.
        """
        if speaker is not None:
            text = {**text, "speaker": speaker} if isinstance(text, Mapping) else {"speaker": speaker, "text": text}
        given = {name: value for name, value in options.items() if value is not None or name == "top_k"}
        chosen = read_options(**self.options._asdict() | given) if options else self.options
        with self.lock:
            self.history, results = self.engine.read_batch([_continued(self.history, [text])], chosen)[0]
        return results[0]

    def to_bytes(self) -> bytes:
        """Save the conversation, without its text or its speakers' names.

        Returns:
            All that `conversation(saved)` needs to go on, as safetensors.
        """
        return history_to_bytes(self.history, self.engine.fingerprint())

    def __reduce__(self) -> tuple[Any, ...]:
        return Conversation, (self.engine, self.history, self.options)

    def __deepcopy__(self, memo: object) -> Self:
        return type(self)(self.engine, self.history, self.options)


@dataclass(eq=False)
class DialogEngine(Engine):
    """A result for each turn of a dialog, from that turn and the ones before it."""

    task_name = "dialog-emotion"

    migrations: Callable[[], Iterable[Migration]] = tuple  # of conversations that earlier models saved

    def __call__(self, inputs: Any, **arguments: Any) -> Any:
        options = read_options(**arguments)
        if isinstance(inputs, str | Mapping):
            inputs = [inputs]
        if is_table(inputs):
            raise TypeError("Pass a table of turns to annotate(table), or pass one of its columns that holds dialogs.")
        if not is_sequence(inputs) or isinstance(inputs, set | frozenset):
            raise TypeError(f"Expected a dialog (a list of turns) or a list of dialogs, not {type(inputs).__name__}.")
        if is_lazy(inputs):
            dialogs = _dialogs(inputs)
            first = list(islice(dialogs, 1))  # a stream of the wrong kind is refused at the call
            return self.read_dialogs(chain(first, dialogs), options)
        inputs = list(inputs)
        if inputs and is_sequence(inputs[0]):
            return list(self.read_dialogs(list(_dialogs(inputs)), options))
        return self.continue_dialogs([Dialog(History(), read_turns(inputs))], options)[1][0]

    def fingerprint(self) -> bytes:
        return self.backend.current().fingerprint()

    def conversation(self, saved: bytes | None = None, **options: Any) -> Conversation:
        if saved is None:
            return Conversation(self, History(salt=os.urandom(16)), read_options(**options))
        backend = self.backend.current()
        history = history_from_bytes(saved, backend.fingerprint(), self.migrations(), len(backend.initial_hidden()))
        return Conversation(self, history, read_options(**options))

    def advance(self, additions: Iterable[tuple[Conversation, Sequence[Any]]], **options: Any) -> list[Results]:
        additions = list(additions)
        chats = {id(chat): chat for chat, _ in additions}
        if len(chats) < len(additions):
            raise ValueError("A conversation is given twice; put all of its new turns in one list.")
        with ExitStack() as locks:
            for key in sorted(chats):  # one order for all threads, so that none can deadlock
                locks.enter_context(chats[key].lock)
            dialogs = []
            for index, (chat, turns) in enumerate(additions):
                if chat.engine is not self and chat.engine.fingerprint() != self.fingerprint():
                    raise ValueError(f"Conversation {index} belongs to another model.")
                where = f" of conversation {index}" if len(additions) > 1 else ""
                dialogs.append(_continued(chat.history, turns if is_sequence(turns) else [turns], where))
            histories, results = self.continue_dialogs(dialogs, read_options(**options))
            for (chat, _), history in zip(additions, histories, strict=True):
                chat.history = history
        return results

    def read_dialogs(self, dialogs: Iterable[list[Turn]], options: Options) -> Iterator[Results]:
        """Whole dialogs, lazily."""
        for batch in batches(dialogs, _cost, TURNS_IN_BATCH, options.batch_size):
            yield from self.continue_dialogs([Dialog(History(), turns) for turns in batch], options)[1]

    def continue_dialogs(self, dialogs: list[Dialog], options: Options) -> tuple[list[History], list[Results]]:
        """Dialogs of any length, a bounded batch at a time."""
        histories = [dialog.history for dialog in dialogs]
        results: list[Results] = [[] for _ in dialogs]
        # Only a dialog's last part can be short of the budget, so no batch holds two parts of one dialog.
        parts = (
            (index, part)
            for index, dialog in enumerate(dialogs)
            for part in batches(dialog.turns, _turn_cost, TURNS_IN_BATCH, None)
        )
        for batch in batches(parts, lambda part: _cost(part[1]), TURNS_IN_BATCH, None):
            outputs = self.read_batch([Dialog(histories[index], turns) for index, turns in batch], options)
            for (index, _), (history, part_results) in zip(batch, outputs, strict=True):
                histories[index] = history
                results[index] += part_results
        return histories, results

    def read_batch(self, dialogs: list[Dialog], options: Options) -> list[tuple[History, Results]]:
        if len(dialogs) == len(dialogs[0].turns) == 1 and dialogs[0].turns[0].identity and not options.explain:
            return [self._read_live(dialogs[0].history, dialogs[0].turns[0], options.top_k)]
        texts, speakers, numbers = [], [], []
        for history, turns in dialogs:
            numbers.append([number for number, turn in enumerate(turns, history.messages) if turn.identity is not None])
            for turn in turns:
                if turn.identity is not None:
                    texts.append(turn.text)
                    speakers.append(self._speaker_id(turn, history))

        results: Results = []
        histories: list[History] = []
        if texts:
            backend, tokens = self.backend.current(), [each.ids for each in encode_texts(self.tokenizer, texts)]
            histories, logits, attention = read_context(
                backend,
                [dialog.history for dialog, new in zip(dialogs, numbers, strict=True) if new],
                [new for new in numbers if new],
                np.array(speakers, np.int64),
                self.text_vectors(backend, tokens)[0],
                options.explain,
            )
            results = self.results(logits, list(map(self.legibility.doubt, texts, tokens)), options.top_k)
            for result, weights in zip(results, attention, strict=False):
                result["attention"] = weights

        answers, spoken, continued = [], iter(results), iter(histories)
        for (history, turns), new in zip(dialogs, numbers, strict=True):
            history = (next(continued) if new else history)._replace(messages=history.messages + len(turns))
            rows = [
                {"speaker": speaker, "text": text, **(self._unread(options) if identity is None else next(spoken))}
                for speaker, text, identity in turns
            ]
            answers.append((history, rows))
        return answers

    def _read_live(self, history: History, turn: Turn, top_k: int | None) -> tuple[History, Results]:
        """The encoder leaves the processor's caches cold, so every step that a lone turn can skip counts."""
        backend, tokens = self.backend.current(), encode_texts(self.tokenizer, [turn.text])[0].ids
        speaker, doubt = self._speaker_id(turn, history), self.legibility.doubt(turn.text, tokens)
        vector = self.text_vectors(backend, [tokens])[0]
        history, logits = step_context(backend, history, speaker, vector, self.settings.remembered_turns)
        return history, [{"speaker": turn.speaker, "text": turn.text, **self.results(logits, [doubt], top_k)[0]}]

    def _speaker_id(self, turn: Turn, history: History) -> int:
        return speaker_id(turn.identity, history.salt) if turn.identity and self.settings.speaker_aware else 0

    def _unread(self, options: Options) -> Result:
        """For a message that is no part of the dialog."""
        result: Result = dict.fromkeys(self.result_keys[:-1])
        return result | {"attention": []} if options.explain else result


def _continued(history: History, messages: Iterable[Any], where: str = "") -> Dialog:
    return Dialog(history, read_turns(messages, where, history.messages, history.spoken))


def _turn_cost(turn: Turn) -> int:
    return 1 + len(turn.text) // CHARACTERS_IN_TURN


def _cost(turns: list[Turn]) -> int:
    return sum(map(_turn_cost, turns)) or 1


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
