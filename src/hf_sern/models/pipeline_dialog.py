"""`pipeline("dialog-emotion")`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import Any

from .engine_dialog import Conversation, DialogEngine, Results
from .engine_turns import is_sequence
from .pipeline_base import TextPipeline


class DialogEmotionPipeline(TextPipeline):
    """An emotion for each turn of a dialog, from that turn and the ones before it.

    A list of turns is one dialog, and a list of such lists is many. A turn is a string, `{"speaker", "text"}`,
    `{"role", "content"}` or `{"from", "value"}`. A generator or `Dataset` column of dialogs is answered lazily, as is
    a `KeyDataset` of unrelated texts.

    Args:
        explain: Add the attention paid to each earlier turn.
        top_k: Keep only this many of the likeliest labels in `scores`.
        batch_size: The most dialogs to read at once.

    Returns:
        A result for each turn: `speaker`, `text`, and what the model's heads give.

    >>> [turn["label"] for turn in pipeline("dialog-emotion")(["I got the job!", "No way, really?"])]
    ['joy', 'surprise']
    """

    engine_class = DialogEngine
    task_name = DialogEngine.task_name
    auto_class = "AutoModelForTokenClassification"

    def conversation(self, saved: bytes | None = None) -> Conversation:
        """Follow a dialog as it happens.

        Args:
            saved: What `to_bytes` gave, to go on from there.

        Returns:
            A `Conversation`, to `add` turns to.

        >>> saved = emotions.conversation().to_bytes()
        >>> emotions.conversation(saved).add("I got the job!")["label"]
        'joy'
        """
        return self.engine.conversation(saved, **self._options({}))

    def advance(self, additions: Iterable[tuple[Conversation, Sequence[Any]]], **options: Any) -> list[Results]:
        """Continue many conversations as one batch. If it raises, none of them has changed.

        Args:
            additions: Each conversation with its new turns: `[(chat, ["Hi"]), (other_chat, [turn, turn])]`.
            options: `explain` and `top_k`.

        Returns:
            The results of each conversation's new turns.

        >>> first, second = emotions.conversation(), emotions.conversation()
        >>> [len(results) for results in emotions.advance([(first, ["Hi!", "Hello."]), (second, ["Oh no."])])]
        [2, 1]
        """
        return self.engine.advance(additions, **self._options(options))

    def _read_column(self, items: Iterator[Any], options: dict[str, Any]) -> Iterator[Any]:
        """As in text classification, a bare text gets its result, not a list of one."""
        given, read = tee(items)
        answers = self.engine((item if is_sequence(item) else [item] for item in read), **options)
        return (results if is_sequence(item) else results[0] for item, results in zip(given, answers, strict=True))
